"""One exchange with an OpenAI-compatible server, in whichever form of request it takes."""

import os
from dataclasses import dataclass, replace
from typing import Any

import openai

from helpers.config.profiles import Endpoint
from helpers.errors import UserError
from helpers.judges.completions import CUT_REPLY, Completion, Fault, one_line, wording
from helpers.judges.prompting import Question

# Tokens for a reply, unless the profile sets them. A reasoning model spends most of them before it answers.
FIRST_ROOM, MOST_ROOM = 1000, 16000
JSON = "application/json"
SCHEMA_WORDS = ("response_format", "json_schema", "output_config", "output_format", "structured output")


@dataclass(frozen=True)
class Form:
    """Services differ, and a model's name does not tell how. Their complaints do."""

    room: int
    limit: str = "max_tokens"  # Ollama knows only this name, and OpenAI's reasoning models only the other
    temperature: bool = True
    schema: bool = True

    def after(self, fault: Fault, may_grow: bool) -> "Form":
        """The form to try next, or this one if no other would help."""
        if fault.cause == CUT_REPLY and may_grow:
            return replace(self, room=min(4 * self.room, MOST_ROOM))
        complaint = fault.detail.lower() if fault.status in (400, 422) else ""
        return replace(
            self,
            limit="max_completion_tokens" if "max_tokens" in complaint else self.limit,
            temperature=self.temperature and "temperature" not in complaint,
            schema=self.schema and not any(word in complaint for word in SCHEMA_WORDS),
        )


class Chat:
    def __init__(self, endpoint: Endpoint, key: str) -> None:
        self.endpoint, self.form = endpoint, Form(endpoint.max_tokens or FIRST_ROOM)
        self._key = key
        # Left unset, these would be taken from OPENAI_* variables and sent to a server that they were not meant for.
        ambient = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")]
        headers: dict[str, Any] = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *ambient], openai.omit)
        own = {"Authorization": f"Bearer {key or 'none'}", "Content-Type": JSON, "Accept": JSON}
        headers = {name: value for name, value in headers.items() if name and name.title() not in own}
        headers |= own | {name: own[name.title()] for name in ambient if name.title() in own}
        assert endpoint.url, "without a url, the client would choose a server of its own"
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key=self._key or "none",
            default_headers=headers,
            timeout=endpoint.timeout,
            max_retries=endpoint.attempts - 1,
        )

    def close(self) -> None:
        self._client.close()

    def reply(self, question: Question, temperature: float) -> tuple[str, Completion]:
        """The reply's text, and the completion that it came in. A form that works is kept for the next question."""
        form = self.form
        while True:
            try:
                completion = self._send(question, form, temperature)
                text = completion.text(question.prompt)
            except Fault as fault:
                form, tried = form.after(fault, may_grow=not self.endpoint.max_tokens), form
                if form == tried:
                    raise
            else:
                self.form = form
                return text.replace(self._key, "[key]") if self._key else text, completion

    def quotable(self, detail: str) -> str:
        """A server's words on one line, less any that holds a part of the key, as one with its middle starred does."""
        parts = {self._key[start : start + 6] for start in range(len(self._key) - 5)} | {self._key[-4:], "***"}
        return " ".join(
            "[key]" if any(part and part in word for part in parts) else word for word in one_line(detail).split()
        )

    def _send(self, question: Question, form: Form, temperature: float) -> Completion:
        request = question.request(self.endpoint.model)
        request[form.limit] = form.room
        if form.temperature:
            request["temperature"] = temperature
        if not form.schema:
            del request["response_format"]
        try:
            return Completion.read(self._client.chat.completions.with_raw_response.create(**request).content)
        except openai.APIStatusError as error:
            raise Unanswered(
                f"{type(error).__name__} {error.status_code}", wording(error.body), error.status_code
            ) from None
        except openai.OpenAIError as error:
            raise Unanswered(type(error).__name__, str(error.__cause__ or "")) from None


class Unanswered(Fault):
    """The request failed, after the client's own retries."""


def read_key(endpoint: Endpoint) -> str:
    if not endpoint.key_variable:
        return ""
    key = os.environ.get(endpoint.key_variable, "").strip()
    if not key:
        raise UserError(f"The judge {endpoint.model} needs a key in the environment variable {endpoint.key_variable}.")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise UserError(f"{endpoint.key_variable} holds a space or a character that no key has. Copy the key again.")
    return key
