"""The text in a chat completion, or the cause of there being none."""

import textwrap
from typing import Any

from pydantic import BaseModel, NonNegativeInt, ValidationError, ValidatorFunctionWrapHandler, field_validator

CUT_PROMPT = "prompt cut by the server"
CUT_REPLY = "reply cut short"
REFUSED = "refused"
# A count below this is a placeholder, or leaves out a cached part: no server's context is so small.
SMALLEST_CONTEXT = 256


class Fault(Exception):
    """Why a verdict is missing. `cause` is in our own words and is published. `detail` may be the server's."""

    def __init__(self, cause: str, detail: str = "", status: int | None = None) -> None:
        super().__init__(cause)
        self.cause, self.detail, self.status = cause, detail, status


class Part(BaseModel):
    type: str
    text: str = ""


class Message(BaseModel):
    content: str | list[Part] | None = None
    refusal: str | None = None


class Choice(BaseModel):
    message: Message = Message()
    finish_reason: str | None = None
    error: Any = None


class Usage(BaseModel):
    prompt_tokens: NonNegativeInt = 0


class Completion(BaseModel):
    model: str | None = None
    choices: list[Choice] = []
    usage: Usage = Usage()
    error: Any = None

    @field_validator("usage", "choices", mode="wrap")
    @classmethod
    def _or_absent(cls, value: Any, handler: ValidatorFunctionWrapHandler, info: Any) -> Any:
        try:
            return handler(value)
        except ValidationError:
            return cls.model_fields[info.field_name].default

    @classmethod
    def read(cls, body: Any) -> "Completion":
        """From a response's bytes, or from its parsed JSON."""
        try:
            return cls.model_validate_json(body) if isinstance(body, bytes) else cls.model_validate(body)
        except ValidationError:
            raise Fault("malformed response", "it is not a JSON object") from None

    def text(self, prompt: str) -> str:
        """The whole reply to the whole prompt."""
        # OpenRouter reports a provider's failure under the status 200.
        if error := self.error or next((choice.error for choice in self.choices), None):
            raise reported(error)
        if not self.choices:
            raise Fault("malformed response", "it has no well-formed `choices`")
        # Ollama drops what exceeds its context, and says so only by counting what is left. A word is a token or more.
        if SMALLEST_CONTEXT <= self.usage.prompt_tokens < len(prompt.split()):
            raise self.cut(prompt)
        message, finish = self.choices[0].message, self.choices[0].finish_reason
        if message.refusal or finish in ("content_filter", "refusal"):
            raise Fault(REFUSED, message.refusal or "")
        if finish == "length":
            raise Fault(CUT_REPLY)
        if finish == "error":
            raise reported("")
        content = message.content or ""
        text = content if isinstance(content, str) else "".join(part.text for part in content if part.type == "text")
        if not text.strip():
            raise Fault("empty reply")
        return text

    def cut(self, prompt: str) -> Fault:
        return Fault(CUT_PROMPT, f"it read {self.usage.prompt_tokens:,} tokens of {len(prompt.split()):,} words")


def reported(error: Any, status: int | None = None) -> Fault:
    """The fault in an `error` field, whose `code` may be an HTTP status."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    status = status or (int(code) if len(code) == 3 and code.isdecimal() else None)
    return Fault(f"server's error {status or ''}".strip(), wording(error), status)


def one_line(text: str) -> str:
    """The start of a server's words, with nothing that a terminal would act on."""
    return textwrap.shorten("".join(each if each.isprintable() else " " for each in text[:2000]), 400, placeholder=" …")


def wording(error: Any) -> str:
    """An error's message, and the provider's own if OpenRouter has wrapped one."""
    if isinstance(error, dict) and "error" in error:
        return wording(error["error"])
    if not isinstance(error, dict) or "message" not in error:
        return str(error or "")
    return f"{error['message']} {error.get('metadata') or ''}".strip()
