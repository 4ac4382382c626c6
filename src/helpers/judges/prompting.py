"""A case as a language model is asked it, and the verdict in its reply."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import jinja2
import pandas as pd
from pydantic import ValidationError

from helpers.judges.completions import Fault
from helpers.judges.verdicts import TASKS, Verdict
from helpers.stimuli.screen import HIDDEN, masked, patterns

PROMPTS = jinja2.Environment(
    loader=jinja2.PackageLoader("helpers.judges", "prompts"), undefined=jinja2.StrictUndefined, trim_blocks=True
)
# Replies are stored under their prompts, so the schemas are written out. pydantic's own differ between its releases.
SCHEMAS = json.loads(files("helpers.judges").joinpath("prompts/schemas.json").read_bytes())
BEFORE_SCHEMA = "\n\nReply with one JSON object and nothing else. Its schema:\n"
LENS_TASKS = {"consistency", "relative"}
# Anthropic's models refuse a schema that has these. The prompt states them, and the reply is held to them.
BOUNDS = {"minimum", "maximum", "minItems", "maxItems"}


@dataclass(frozen=True)
class Question:
    """A reply is stored under its prompt, so a change of wording loses every reply to it."""

    task: str
    prompt: str
    vocabulary: tuple[str, ...]

    def request(self, model: str) -> dict[str, Any]:
        """The part of a chat request that every service takes."""
        schema = dict(SCHEMAS[self.task])
        schema["properties"] = {
            name: {key: value for key, value in field.items() if key not in BOUNDS}
            for name, field in schema["properties"].items()
        }
        form = {"name": TASKS[self.task].__name__, "schema": schema, "strict": True}
        return {
            "model": model,
            "messages": [{"role": "user", "content": self.prompt}],
            "response_format": {"type": "json_schema", "json_schema": form},
        }

    def verdict(self, reply: str) -> Verdict:
        """Where no schema is enforced, the object may follow a model's thinking, or stand in prose or a code fence."""
        # Some chat templates open the thinking themselves, so that a reply holds only its end.
        after = reply.partition("</think>")[2]
        said = after if "{" in after or reply.lstrip().startswith("<think>") else reply
        bare = said[said.find("{") : said.rfind("}") + 1]
        try:
            return TASKS[self.task].model_validate_json(bare, strict=True, context={"vocabulary": self.vocabulary})
        except ValidationError as error:
            first = error.errors()[0]
            misfit = f"{first['loc'][0]}: {first['msg']}" if first["loc"] else "it holds no whole JSON object"
            raise Fault("unparsable reply", misfit) from None


def questions(task: str, cases: pd.DataFrame, vocabulary: list[str]) -> list[Question]:
    """One for each case. A lens's words are a model's own writing, so those prompts pass the screen."""
    template, words = PROMPTS.get_template(f"{task}.txt"), tuple(vocabulary)
    form = BEFORE_SCHEMA + json.dumps(SCHEMAS[task])
    prompts = [template.render(**case, vocabulary=vocabulary) for case in cases.to_dict("records")]
    return [Question(task, prompt + form, words) for prompt in (blotted(prompts) if task in LENS_TASKS else prompts)]


def blotted(texts: list[str]) -> list[str]:
    """The texts with `HIDDEN` for the whole of each word that the screen touches, as a stored grid has it."""
    blot = _blotter(tuple(patterns()))
    return ["\n".join(map(blot, text.split("\n"))) for text in texts]


@lru_cache(maxsize=1)
def _blotter(matchers: tuple[re.Pattern[str], ...]) -> Callable[[str], str]:
    """Each line is screened once, since a grid comes in several prompts."""

    @cache
    def blot(line: str) -> str:
        line = masked(line, list(matchers))
        return re.sub(rf"\S*{HIDDEN}\S*", HIDDEN, line) if HIDDEN in line else line

    return blot
