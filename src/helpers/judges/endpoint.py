"""Judges on an OpenAI-compatible server."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import jinja2
import openai
import pandas as pd
from pydantic import ValidationError

from helpers.config.profiles import Endpoint
from helpers.errors import UserError
from helpers.files.digests import digest
from helpers.files.writing import write_json
from helpers.judges.verdicts import TASKS, Verdict
from helpers.progress import progress

VERSION = 1
PROMPTS = jinja2.Environment(
    loader=jinja2.PackageLoader("helpers.judges", "prompts"), undefined=jinja2.StrictUndefined, trim_blocks=True
)


class EndpointJudge:
    """Valid replies are kept in the folder `replies`, and never asked for twice. If `offline`, nothing is sent."""

    def __init__(self, endpoint: Endpoint, replies: Path, offline: bool = False) -> None:
        self.endpoint, self.replies, self.offline = endpoint, replies, offline
        self._key = os.environ.get(endpoint.key_variable, "").strip() if endpoint.key_variable else ""
        if endpoint.key_variable and not self._key and not offline:
            raise UserError(
                f"The judge {endpoint.model} needs a key in the environment variable {endpoint.key_variable}."
            )

    def ask(self, task: str, cases: pd.DataFrame, vocabulary: list[str]) -> list[Verdict | str]:
        """A verdict for each case, or the reason why there is none."""
        template, schema = PROMPTS.get_template(f"{task}.txt"), TASKS[task]
        form = f"\n\nReply with one JSON object and nothing else. Its schema:\n{json.dumps(schema.model_json_schema())}"
        prompts = [template.render(**case, vocabulary=vocabulary) + form for case in cases.to_dict("records")]
        with self._client() as client, ThreadPoolExecutor(self.endpoint.concurrency) as pool:
            answers = pool.map(lambda prompt: self._verdict(client, prompt, schema, vocabulary), prompts)
            return list(progress(answers, f"Asking {self.endpoint.model}", len(prompts)))

    def _client(self) -> openai.OpenAI:
        # Left unset, these would be taken from OPENAI_* variables and sent to a server that they were not meant for.
        headers: dict[str, Any] = {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        return openai.OpenAI(
            base_url=self.endpoint.url,
            api_key=self._key or "none",
            default_headers=headers,
            timeout=self.endpoint.timeout,
            max_retries=self.endpoint.attempts - 1,
        )

    def _verdict(
        self, client: openai.OpenAI, prompt: str, schema: type[Verdict], vocabulary: list[str]
    ) -> Verdict | str:
        def parse(reply: str) -> Verdict | None:
            # Servers that cannot enforce a schema often put the object in a code fence.
            bare = reply.strip().removeprefix("```json").strip("`")
            try:
                return schema.model_validate_json(bare, strict=True, context={"vocabulary": vocabulary})
            except ValidationError:
                return None

        file = self.replies / f"{digest([self.endpoint.url, self.endpoint.model, prompt])}.json"
        if verdict := parse(_stored_reply(file)):
            return verdict
        if self.offline:
            return "no stored reply"
        for attempt in range(self.endpoint.attempts):
            try:
                reply = self._complete(client, prompt, schema, attempt)
            except (openai.OpenAIError, json.JSONDecodeError) as error:
                # Only the error's kind is kept: its text can quote the key.
                return f"{type(error).__name__} {getattr(error, 'status_code', '')}".strip()
            if verdict := parse(reply):
                write_json(file, {"version": VERSION, "model": self.endpoint.model, "prompt": prompt, "reply": reply})
                return verdict
        return "unparsable reply"

    def _complete(self, client: openai.OpenAI, prompt: str, schema: type[Verdict], attempt: int) -> str:
        completion = client.chat.completions.create(
            model=self.endpoint.model,
            messages=[{"role": "user", "content": prompt}],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": schema.__name__, "schema": schema.model_json_schema(), "strict": True},
            },
            temperature=0.7 if attempt else 0,  # at zero, a second try would only repeat the first
            max_tokens=self.endpoint.max_tokens,
        )
        choices = getattr(completion, "choices", None)
        reply = str(getattr(choices[0].message, "content", None) or "") if choices else ""
        return reply.replace(self._key, "[key]") if self._key else reply


def _stored_reply(file: Path) -> str:
    try:
        return str(json.loads(file.read_bytes())["reply"])
    except (FileNotFoundError, ValueError):
        return ""
