"""Questions out to a file in OpenAI's batch layout, and the replies back into the store."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from helpers.config.profiles import Endpoint
from helpers.errors import UserError
from helpers.files.digests import digest
from helpers.files.records import from_json
from helpers.files.writing import write_json
from helpers.judges.completions import Completion, Fault, reported
from helpers.judges.questions import Question
from helpers.judges.replies import Replies

VERSION = 1
NEW, KNOWN, STRANGE = "stored", "already stored", "not from this store's batches"


class Batch(BaseModel):
    """What was asked, by `custom_id`. A file of replies does not repeat it."""

    version: int = VERSION
    url: str | None
    model: str
    questions: dict[str, Question]


class Response(BaseModel):
    status_code: int = 200
    body: Any = None


def write_batch(file: Path, endpoint: Endpoint, replies: Replies, asked: Iterable[Question]) -> Counter[str]:
    """Write the questions that have no reply yet, and count them by task.

    Neither a line's id nor its place tells the arm, the class of entity, or whether the case is a control.
    """
    due = {replies.name(each.prompt): each for each in asked if not replies.find(each)}
    due = dict(sorted(due.items(), key=lambda pair: (pair[1].task, pair[0])))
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
    return Counter(each.task for each in due.values())


def read_replies(files: Sequence[Path], folder: Path) -> Counter[str]:
    """Keep each valid reply in `folder`, unless one is there, and count the lines by what became of them."""
    lines = [line for file in files for line in _lines(file)]
    asked, outcomes = _asked(folder), Counter[str]()
    for line in lines:
        if line["custom_id"] not in asked:
            outcomes[STRANGE] += 1
            continue
        replies, question = asked[line["custom_id"]]
        if replies.find(question):
            outcomes[KNOWN] += 1
            continue
        try:
            replies.keep(question, _completion(line).text(question.prompt))
            outcomes[NEW] += 1
        except Fault as fault:
            outcomes[fault.cause] += 1
    return outcomes


def _lines(file: Path) -> list[dict[str, Any]]:
    rows = from_json(file)
    for number, line in rows:
        if "body" in line and "response" not in line:
            raise UserError(f"{file} holds requests. Import the file of replies that the service returned.")
        if not isinstance(line.get("custom_id"), str) or not {"response", "error"} & set(line):
            raise UserError(f"{file}, row {number}: a batch's reply has `custom_id`, and `response` or `error`.")
    return [dict(line) for _, line in rows]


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
