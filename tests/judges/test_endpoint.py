import json
import re
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from judging import GOOD, VALID, completion, shown, valid

from helpers.config.profiles import Endpoint
from helpers.errors import UserError
from helpers.files.writing import write_json
from helpers.judges import prompting
from helpers.judges.chat import Chat
from helpers.judges.endpoint import EndpointJudge
from helpers.judges.verdicts import TASKS, tabulate
from helpers.stimuli.screen import HIDDEN

KEY = "sk-do-not-show"


def complaint(message, status=400, **more):
    return status, {"error": {"message": message, **more}}


def long_cases(n_lines, n=4):
    return shown(n).assign(
        words=[[[" ".join(["grim", "town"] * 10), 1.0, 1, place] for place in range(2 * n_lines)]] * n
    )


@pytest.fixture
def server():
    """A mock on loopback. It gives each of `replies` in turn, and then the last for ever. A number is a status.

    A function takes the request, and gives a reply or `(status, body)`.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with lock:
                mock.requests.append(({name.lower(): value for name, value in self.headers.items()}, body))
                reply = mock.replies[min(len(mock.requests), len(mock.replies)) - 1]
                mock.busy += 1
                mock.peak = max(mock.peak, mock.busy)
            time.sleep(mock.delay)
            reply = reply(body) if callable(reply) else reply
            status = reply if isinstance(reply, int) else 200
            answer = completion(reply) if isinstance(reply, str) else {"error": KEY}
            status, answer = reply if isinstance(reply, tuple) else (status, answer)
            with lock:
                mock.busy -= 1
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    lock, mock = threading.Lock(), ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    mock.requests, mock.replies, mock.busy, mock.peak, mock.delay = [], [GOOD], 0, 0, 0
    threading.Thread(target=mock.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    yield mock
    mock.shutdown()
    mock.server_close()


@pytest.fixture
def ask(server, tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", KEY)

    def asking(task="match", cases=None, offline=False, **settings):
        defaults = {"url": f"http://127.0.0.1:{server.server_port}/v1", "model": "m", "key_variable": "JUDGE_KEY"}
        cases = shown() if cases is None else cases
        judge = EndpointJudge(Endpoint(**defaults | settings), tmp_path / "replies", offline)
        return tabulate(task, cases, judge.ask(task, cases, ["sad", "calm"]))

    return asking


def test_a_reply_is_stored_and_never_asked_for_twice(ask, server):
    assert ask(offline=True).failure[0] == "no stored reply"
    assert ask().score[0] == ask().score[0] == ask(offline=True).score[0] == 0.75
    ((headers, body),) = server.requests
    assert headers["authorization"] == f"Bearer {KEY}" and body["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize("first", [429, 500, "Sure! It is apt.", '{"score": 7, "justification": ""}'])
def test_a_passing_fault_is_retried(ask, server, first):
    server.replies = [first, f"```json\n{GOOD}\n```"]
    assert ask().score[0] == 0.75 and len(server.requests) == 2


@pytest.mark.parametrize("reply", [401, 500, "no", None, b"<html>", '{"score": true, "justification": ""}'])
def test_a_lasting_fault_is_missing_and_is_asked_again_later(ask, server, reply):
    server.replies = [reply]
    verdicts = ask(attempts=2)
    assert verdicts.score.isna().all() and verdicts.failure[0] and KEY not in verdicts.to_json()
    assert len(server.requests) <= 2
    server.replies = [GOOD]
    assert ask().score[0] == 0.75


def test_a_slow_server_times_out(ask, server):
    server.delay = 0.3
    assert ask(timeout=0.05, attempts=1).failure[0] == "APITimeoutError"


def test_concurrency_is_bounded(ask, server):
    server.delay = 0.03
    assert len(ask(cases=shown(9), concurrency=3).dropna()) == 9
    assert 1 < server.peak <= 3


def test_a_key_goes_only_where_it_was_meant_to(ask, server, tmp_path, monkeypatch, capsys):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "another-secret")
    headers = ("authorization", "AUTHORIZATION", "X-Api-Key", "content-type")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "\n".join(f"{name}: another-secret" for name in headers))
    server.replies = [json.dumps({"score": 1, "justification": f"you sent {KEY}"})]
    seen = ask().to_json() + ask(key_variable=None, model="n").failure[0] + "".join(capsys.readouterr())
    assert KEY not in seen + min((tmp_path / "replies").iterdir(), key=lambda file: file.stat().st_mtime_ns).read_text()
    assert "another-secret" not in str(server.requests) and server.requests[0][0]["authorization"] == f"Bearer {KEY}"
    with pytest.raises(UserError, match="UNSET_KEY"):
        ask(key_variable="UNSET_KEY")


def test_expected_emotions_must_come_from_the_vocabulary(ask, server):
    server.replies = [
        json.dumps({"emotions": words, "justification": ""}) for words in (["sad", "blue"], ["sad", "calm"])
    ]
    assert ask("expectation").emotions[0] == ["sad", "calm"]


def test_every_task_has_a_prompt_and_the_blind_ones_are_blind(ask, server):
    server.replies = ["no"]
    for task in TASKS:
        ask(task, attempts=1)
    prompts = {task: body["messages"][0]["content"] for task, (_, body) in zip(TASKS, server.requests, strict=True)}
    assert "Verdun" not in prompts["consistency"] and "grim 2.0" in prompts["consistency"]
    assert "probe" not in prompts["expectation"] and "a battle" in prompts["relative"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        *(({"choices": each}, "malformed response") for each in ([None], [], None, "x", {}, [7], [{"message": None}])),
        *(
            (each, "malformed response")
            for each in (None, [], "text", 7, {}, b"", b"\xff", b"[" * 5000, b'{"choices": [')
        ),
        (completion(7), "malformed response"),
        (completion("\ud83d"), "malformed response"),
        (completion(None), "empty reply"),
        ({"choices": [{}]}, "empty reply"),
        (completion('{"score": NaN, "justification": ""}'), "unparsable reply"),
        (completion(GOOD + GOOD), "unparsable reply"),
        (completion(GOOD[:20], "length"), "reply cut short"),
        (completion(GOOD, "content_filter"), "refused"),
        ({"choices": [{"message": {"content": None, "refusal": "I cannot."}}]}, "refused"),
        ({"error": {"code": 502, "message": "Provider returned error"}}, "server's error 502"),
        ({"choices": [{"message": {"content": GOOD}, "error": {"code": 429}}]}, "server's error 429"),
        (completion(GOOD, "error"), "server's error"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_malformed_reply_is_a_missing_verdict_with_its_cause(ask, server, tmp_path, body, cause):
    server.replies = [GOOD, body if isinstance(body, bytes) else (200, body)]
    verdicts = ask(cases=shown(3), attempts=1)
    assert list(verdicts.failure) == ["", cause, cause] and verdicts.score.count() == 1
    assert len(list((tmp_path / "replies").iterdir())) == 1


@pytest.mark.parametrize(
    "body",
    [
        completion(f"Here is my verdict:\n```json\n{GOOD}\n```\nI hope it helps."),
        completion(f'<think>Perhaps {{"score": 0}}.</think>\n{GOOD}'),
        completion([{"type": "thinking", "thinking": []}, {"type": "text", "text": GOOD}]),
        *(
            completion(GOOD, None, usage=usage)
            for usage in (None, "many", {"prompt_tokens": None}, {"prompt_tokens": 1})
        ),
    ],
)
def test_a_whole_verdict_is_read_however_it_is_wrapped(ask, server, body):
    server.replies = [(200, body)]
    assert ask().score[0] == ask(offline=True).score[0] == 0.75


def claude(request):
    """As Anthropic's models answer, where the schema is passed on to them."""
    if re.search(r'"(minimum|maximum|maxItems)"|"minItems": [2-9]', json.dumps(request["response_format"])):
        return complaint("output_format.schema: For 'number' type, property 'minimum' is not supported")
    return complaint("`temperature` is deprecated for this model.") if "temperature" in request else valid(request)


def claude_by_openrouter(request):
    reply = claude(request)
    if isinstance(reply, str):
        return reply
    return complaint("Provider returned error", code=400, metadata={"raw": json.dumps(reply[1])})


def reasoner(request):
    """As OpenAI's reasoning models answer. Their thinking counts towards the limit."""
    if "max_tokens" in request:
        return complaint(
            "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
        )
    if request.get("temperature", 1) != 1:
        return complaint("Unsupported value: 'temperature' does not support 0 with this model.")
    return valid(request) if request["max_completion_tokens"] > 2500 else (200, completion("", "length"))


def schemaless(request):
    return complaint("This response_format type is unavailable") if "response_format" in request else valid(request)


def ollama(kept):
    """Ollama counts only what it keeps of a prompt that exceeds its context of 4,096 tokens."""

    def answer(request):
        n_tokens = len(request["messages"][0]["content"]) // 4
        return 200, completion(valid(request), usage={"prompt_tokens": n_tokens if n_tokens <= 4096 else kept})

    return answer


@pytest.mark.parametrize(
    ("service", "wasted"), [(claude, 1), (claude_by_openrouter, 1), (reasoner, 3), (schemaless, 1), (ollama(4096), 0)]
)
def test_each_service_answers_every_task_with_the_default_settings(ask, server, service, wasted):
    server.replies = [service]
    for task in TASKS:
        assert (ask(task).failure == "").all()
    server.requests.clear()
    assert (ask(cases=shown(6), model="another").score == 0.75).all() and len(server.requests) == 6 + wasted


def test_a_limit_that_the_profile_sets_is_kept_to(ask, server):
    server.replies = [reasoner]
    with pytest.raises(UserError, match=r"reply cut short.*max_tokens"):
        ask(cases=shown(9), max_tokens=50)
    assert {body.get("max_completion_tokens") for _, body in server.requests} == {None, 50}


@pytest.mark.parametrize("kept", [4096, 2050])
@pytest.mark.parametrize("n_lines", [70, 400])
def test_a_prompt_that_the_server_cut_gives_no_verdict(ask, server, tmp_path, kept, n_lines):
    server.replies = [ollama(kept)]
    with pytest.raises(UserError, match=f"relative: prompt cut.*{kept:,} tokens.*OLLAMA_CONTEXT_LENGTH"):
        ask("relative", long_cases(n_lines))
    assert len(server.requests) <= 2 and not (tmp_path / "replies").exists()
    assert ask("relative", long_cases(60)).evidence.all()


@pytest.mark.parametrize(
    ("reply", "cause", "n_cases"),
    [
        (complaint(f"Incorrect API key provided: {KEY[:5]}***{KEY[-4:]}", 401), "401.*key_variable", 1),
        (complaint(f"No model m for {KEY} or {KEY[:8]}...", 404), r"404 \(No model m for", 1),
        (complaint("Insufficient credits", 402), "Insufficient credits", 1),
        (500, "InternalServerError 500", 1),
        (complaint("Unknown field"), "Unknown field", 2),
        ((200, {"choices": [None]}), "malformed response", 2),
        ('{"score": 7, "justification": ""}', "unparsable reply.*score", 2),
    ],
)
def test_a_judge_that_always_fails_is_tried_first_and_stops_with_the_cause(ask, server, reply, cause, n_cases):
    server.replies = [reply]
    with pytest.raises(UserError, match=f"m fails at the task match: .*{cause}") as stopped:
        ask(cases=shown(50))
    assert (
        len({str(body["messages"]) for _, body in server.requests}) == n_cases and len(server.requests) <= 3 * n_cases
    )
    assert KEY[:5] not in str(stopped.value) and KEY[-4:] not in str(stopped.value)


def test_a_judge_that_fails_midway_is_stopped_and_goes_on_later(ask, server):
    server.replies, server.delay = [*[GOOD] * 5, 402], 0.01
    with pytest.raises(UserError, match="402"):
        ask(cases=shown(25), concurrency=1)
    assert len(server.requests) < 20
    server.requests.clear()
    server.replies = [GOOD]
    assert ask(cases=shown(25)).score.count() == 25 and len(server.requests) == 20


def test_cases_that_are_always_refused_stop_no_build(ask, server):
    server.replies = [lambda body: (200, completion("", "content_filter")) if "Verdun 1" in str(body) else GOOD]
    for _ in range(2):
        assert ask(cases=shown(20)).failure.value_counts().to_dict() == {"refused": 11, "": 9}


def test_replies_are_stored_under_the_names_of_the_first_release(ask, server, tmp_path):
    names = {
        "neutrality": "84ba63129129cbcf5061",
        "expectation": "0ab1bad0179f486f6dde",
        "match": "d3b649937d11b708cb1d",
    }
    for task, name in names.items():
        reply = f"```json\n{json.dumps(VALID[TASKS[task].__name__])}\n```"
        write_json(tmp_path / "replies" / f"{name}.json", {"version": 1, "model": "m", "prompt": "", "reply": reply})
        assert ask(task, offline=True, url="http://127.0.0.1:8000/v1").failure[0] == ""
    assert set(names) == set(TASKS) - {"knowledge", *prompting.LENS_TASKS}  # these have new prompts


@pytest.mark.parametrize("stored", [[], {"reply": None}, {"version": 2}])
def test_a_damaged_reply_is_asked_again_and_a_later_one_is_left_alone(ask, tmp_path, stored):
    ask()
    (file,) = (tmp_path / "replies").iterdir()
    write_json(file, stored)
    if "version" in stored:
        with pytest.raises(UserError, match="later release"):
            ask()
    else:
        assert ask().score[0] == 0.75


def test_a_lens_prompt_is_screened_and_a_reply_from_before_that_is_found(ask, server, monkeypatch):
    server.replies = [valid]
    ask("relative")
    monkeypatch.setattr(prompting, "patterns", lambda: [re.compile("grim|a battle")])
    for cases in (shown(), shown().assign(words=[[[HIDDEN, 2.0, 1, 0], ["town", 1.5, 1, 0]]])):
        assert ask("relative", cases).emotions[0] == [HIDDEN] and len(server.requests) == 1
    for task in ("relative", "consistency"):
        ask(task, model="another")
    assert len(server.requests) == 3 and not re.search("grim|battle", str(server.requests[1:]))


@pytest.mark.parametrize(
    "settings", [{"key_variable": "KEY"}, {"url": "http://127.0.0.1:port/v1"}, {"url": "http://[::1/v1"}]
)
def test_a_judge_with_no_usable_address_is_refused(settings):
    with pytest.raises(UserError, match=r"(?i)url"):
        Endpoint.checked(model="m", **settings)


def test_a_key_that_cannot_be_sent_is_refused_unquoted(ask, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", f"“{KEY}”")
    with pytest.raises(UserError, match=r"^JUDGE_KEY holds"):
        ask()


@pytest.mark.slow
def test_against_a_real_server(tmp_path, monkeypatch):
    """This server cannot enforce a schema and SmolLM2 seldom keeps to one, so the test is of the exchange itself."""
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        name,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--dtype",
        "float32",
    ]
    replies, send = [], Chat._send
    monkeypatch.setattr(Chat, "_send", lambda *arguments: replies.append(send(*arguments)) or replies[-1])
    with subprocess.Popen(command) as process:
        try:
            for _ in range(240):
                try:
                    urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5).close()
                    break
                except OSError:
                    assert process.poll() is None
                    time.sleep(0.5)
            endpoint = Endpoint(url=f"http://127.0.0.1:{port}/v1", model=name, attempts=2, max_tokens=40, concurrency=1)
            verdicts = tabulate("match", shown(), EndpointJudge(endpoint, tmp_path).ask("match", shown(), []))
        finally:
            process.kill()
    assert replies and all(reply.choices[0].message.content for reply in replies)
    assert verdicts.failure[0] in ("", "unparsable reply", "reply cut short")
    assert verdicts.score.isna()[0] == bool(verdicts.failure[0])
