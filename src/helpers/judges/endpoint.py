"""Judges on an OpenAI-compatible server."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from helpers.config.profiles import Endpoint
from helpers.errors import UserError
from helpers.judges.chat import Chat, Unanswered, read_key
from helpers.judges.completions import CUT_PROMPT, CUT_REPLY, REFUSED, SMALLEST_CONTEXT, Completion, Fault
from helpers.judges.prompting import Question, questions
from helpers.judges.replies import Replies
from helpers.judges.verdicts import Verdict
from helpers.progress import progress

# So many failed requests in a row mean that the server or the account has gone.
PATIENCE = 8
# Words in a prompt that may be near a small context's end.
LONG = 1000
# One prompt can earn these by its length or its words, when the others would pass.
PERHAPS_THE_PROMPT = (400, 403, 413, 422)
ADVICE: dict[str | int | None, str] = {
    CUT_PROMPT: "Give the model a longer context. For Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768.",
    CUT_REPLY: "Raise the judge's `max_tokens`.",
    "APITimeoutError": "Raise the judge's `timeout`.",
    "APIConnectionError": "Check the judge's `url`, and that the server is running.",
    401: "Check the judge's `key_variable`, and the key in it.",
    404: "Check the judge's `model`, and its `url`, which usually ends in /v1.",
    429: "Check the account's quota, or lower the judge's `concurrency`.",
}


class EndpointJudge:
    """Valid replies are kept in the folder `replies`, and never asked for twice. If `offline`, nothing is sent."""

    def __init__(self, endpoint: Endpoint, replies: Path, offline: bool = False) -> None:
        self.endpoint, self.offline = endpoint, offline
        self.replies = Replies(replies, endpoint.url, endpoint.model)
        self._key = "" if offline else read_key(endpoint)

    def ask(self, task: str, cases: pd.DataFrame, vocabulary: list[str]) -> list[Verdict | str]:
        """A verdict for each case, or the reason why there is none.

        If the judge shows that it cannot do the task, the cases that remain are not sent, and a `UserError` says why.
        """
        asked = questions(task, cases, vocabulary)
        found: dict[Question, Verdict | str] = {each: verdict for each in asked if (verdict := self.replies.find(each))}
        due = sorted(dict.fromkeys(each for each in asked if each not in found), key=lambda each: -len(each.prompt))
        if due and not self.offline:
            with closing(Chat(self.endpoint, self._key)) as chat:
                for question, answer in self._answers(chat, due, proven=bool(found)):
                    found[question] = answer.cause if isinstance(answer, Fault) else answer
        return [found.get(each, "no stored reply") for each in asked]

    def _answers(self, chat: Chat, due: list[Question], proven: bool) -> Iterator[tuple[Question, Verdict | Fault]]:
        """The longest prompt goes first and alone. If its fault may be its own, the shortest has the second word."""
        longest, *rest = due
        yield longest, (answer := self._answer(chat, longest, longest=True))
        if rest and not proven and isinstance(answer, Fault) and not _is_general(answer):
            shortest = rest.pop()
            yield shortest, (answer := self._answer(chat, shortest))
        if rest and isinstance(answer, Fault) and (not proven or answer.cause == CUT_PROMPT):
            raise self._stop(chat, longest.task, answer)
        pool, in_a_row = ThreadPoolExecutor(self.endpoint.concurrency), 0
        try:
            answers = zip(rest, pool.map(lambda question: self._answer(chat, question), rest), strict=True)
            for question, answer in progress(answers, f"Asking {self.endpoint.model}", len(rest)):
                in_a_row = in_a_row + 1 if isinstance(answer, Fault) and _is_general(answer) else 0
                if isinstance(answer, Fault) and in_a_row == PATIENCE:
                    raise self._stop(chat, question.task, answer)
                yield question, answer
        finally:
            pool.shutdown(cancel_futures=True)

    def _answer(self, chat: Chat, question: Question, longest: bool = False) -> Verdict | Fault:
        for attempt in range(self.endpoint.attempts):
            try:
                # At zero, a second try would only repeat the first.
                reply, completion = chat.reply(question, temperature=0.7 if attempt else 0)
                if longest and _fills_the_context(chat, question, completion):
                    raise completion.cut(question.prompt)
                return self.replies.keep(question, reply)
            except Fault as fault:
                last = fault
                if isinstance(fault, Unanswered) or fault.cause in (CUT_PROMPT, CUT_REPLY, REFUSED):
                    break
        return last

    def _stop(self, chat: Chat, task: str, fault: Fault) -> UserError:
        detail = "" if fault.status == 401 else chat.quotable(fault.detail)
        advice = ADVICE.get(fault.cause) or ADVICE.get(fault.status, "")
        cause = f"{fault.cause} ({detail})" if detail else fault.cause
        rest = "The other cases were not sent, and the valid replies so far are kept."
        said = [f"The judge {self.endpoint.model} fails at the task {task}: {cause}.", advice, rest]
        return UserError(" ".join(filter(None, said)))


def _is_general(fault: Fault) -> bool:
    """Whether any other prompt would fare the same."""
    failed = isinstance(fault, Unanswered) or fault.status is not None
    return fault.cause == CUT_PROMPT or (failed and fault.status not in PERHAPS_THE_PROMPT)


def _fills_the_context(chat: Chat, question: Question, completion: Completion) -> bool:
    """A cut too slight to show against the count of words shows when a longer prompt is counted as no longer."""
    if completion.usage.prompt_tokens >= SMALLEST_CONTEXT and len(question.prompt.split()) > LONG:
        with suppress(Fault):
            _, longer = chat.reply(replace(question, prompt=question.prompt + "\n\nKeep to that schema."), 0)
            return longer.usage == completion.usage
    return False
