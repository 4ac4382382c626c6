"""Questions out to a file in OpenAI's batch layout, and the replies back into the store."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from helpers.config.profiles import Endpoint
from helpers.errors import UserError
from helpers.files.digests import digest
from helpers.files.sheets import MAX_BYTES
from helpers.files.text import read_text
from helpers.files.writing import write_json
from helpers.judges.completions import Completion, Fault, one_line, reported
from helpers.judges.prompting import Question
from helpers.judges.replies import Replies, fit_to_show

VERSION = 1
NEW, REPLACED, KNOWN = "stored", "replaced an earlier reply", "already stored"
STRANGE, CUT = "not from this store's batches", "not a whole line of JSON"
# English takes four or more. Counting fewer keeps a batch under its limit with any tokenizer that is likely.
BYTES_A_TOKEN = 3


class Batch(BaseModel):
    """What was asked, by `custom_id`. A file of replies does not repeat it."""

    version: int = VERSION
    url: str | None
    model: str
    questions: dict[str, Question]


class Response(BaseModel):
    status_code: int = 200
    body: Any = None


def write_batch(
    file: Path, endpoint: Endpoint, replies: Replies, asked: Iterable[Question], max_tokens: int | None = None
) -> tuple[Counter[str], int]:
    """Write the questions that have no reply yet, up to `max_tokens`. Returns their counts by task, and how many wait.

    Neither a line's id nor its place tells the arm, the class of entity, or whether the case is a control.
    """
    due = {replies.name(each.prompt): each for each in asked if not replies.find(each)}
    due = dict(sorted(due.items(), key=lambda pair: (pair[1].task, pair[0])))
    n_due = len(due)
    if max_tokens and due:
        sizes = accumulate(len(json.dumps(each.request(endpoint.model))) / BYTES_A_TOKEN for each in due.values())
        due = {name: each for (name, each), size in zip(due.items(), sizes, strict=True) if size <= max_tokens}
        if not due:
            raise UserError(f"The first prompt alone may take more than {max_tokens:,} tokens.")
    # A batch cannot be put again in another form, so it sets nothing that some model refuses.
    room = {"max_completion_tokens": endpoint.max_tokens} if endpoint.max_tokens else {}
    with file.open("w", encoding="utf-8", newline="\n") as lines:
        for name, question in due.items():
            body = question.request(endpoint.model) | room
            print(
                json.dumps({"custom_id": name, "method": "POST", "url": "/v1/chat/completions", "body": body}),
                file=lines,
            )
    if due:
        batch = Batch(url=replies.url, model=replies.model, questions=due)
        write_json(_batches(replies.folder) / f"{digest(list(due))}.json", batch.model_dump())
    return Counter(each.task for each in due.values()), n_due - len(due)


def read_replies(files: Sequence[Path], folder: Path) -> Counter[str]:
    """Keep each valid reply in `folder`, the later of two, and count the lines by what became of them."""
    lines = [line for file in files for line in _lines(file)]
    asked = _asked(folder)

    def outcome(line: dict[str, Any] | None) -> str:
        if line is None or line["custom_id"] not in asked:
            return STRANGE if line else CUT
        replies, question = asked[line["custom_id"]]
        earlier = replies.find(question)
        try:
            completion = _completion(line)
            if completion.model and _plain_name(completion.model) != _plain_name(replies.model):
                raise Fault(f"from another model than {replies.model}", completion.model)
            reply = completion.text(question.prompt)
            if fit_to_show(question, reply) == earlier:
                return KNOWN
        except Fault as fault:
            return f"{fault.cause} ({one_line(fault.detail)})" if fault.detail else fault.cause
        replies.keep(question, reply)
        return REPLACED if earlier else NEW

    return Counter(map(outcome, lines))


def _plain_name(model: str) -> str:
    """A service answers under a fuller name than it was asked by, with its maker or the date of its release."""
    return re.sub(r"^.*/|[-@:](latest|\d{4}-\d\d-\d\d|\d{8}|\d{3,4})$| \(second\)$", "", model.casefold())


def _lines(file: Path) -> Iterator[dict[str, Any] | None]:
    """None stands for a line that is cut or garbled, which costs no other."""
    for number, text in enumerate(read_text(file, MAX_BYTES).split("\n"), 1):
        if not text.strip():
            continue
        try:
            line = json.loads(text)
        except ValueError:
            yield None
            continue
        if isinstance(line, dict) and "body" in line and "response" not in line:
            raise UserError(f"{file} holds requests. Import the file of replies that the service returned.")
        if not (
            isinstance(line, dict) and isinstance(line.get("custom_id"), str) and {"response", "error"} & set(line)
        ):
            raise UserError(f"{file}, row {number}: a batch's reply has `custom_id`, and `response` or `error`.")
        yield line


def _completion(line: dict[str, Any]) -> Completion:
    if line.get("error"):
        raise reported(line["error"])
    try:
        response = Response.model_validate(line.get("response"))
    except ValidationError:
        raise Fault("malformed response") from None
    if response.status_code != 200:
        raise reported(response.body, response.status_code)
    return Completion.read(response.body)


def _asked(folder: Path) -> dict[str, tuple[Replies, Question]]:
    asked: dict[str, tuple[Replies, Question]] = {}
    for file in sorted(_batches(folder).glob("*.json")):
        try:
            batch = Batch.model_validate_json(file.read_bytes())
        except ValidationError:
            continue  # exporting again mends it
        if batch.version > VERSION:
            raise UserError(f"{file} was written by a later release of empty-chair. Upgrade to open it.")
        replies = Replies(folder, batch.url, batch.model)
        asked |= {name: (replies, question) for name, question in batch.questions.items()}
    return asked


def _batches(replies: Path) -> Path:
    return replies.with_name("batches")
