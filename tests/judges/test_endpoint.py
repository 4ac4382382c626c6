import json
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest

from helpers.config.profiles import Endpoint
from helpers.errors import UserError
from helpers.judges.endpoint import EndpointJudge
from helpers.judges.verdicts import TASKS, tabulate

KEY = "sk-do-not-show"
GOOD = json.dumps({"score": 0.75, "justification": "apt"})


def shown(n=1):
    lists = dict.fromkeys(["expected", "probe", "report", "base_probe", "base_report"], [["sad"]] * n)
    grids = dict.fromkeys(["grid", "base_grid"], [[[1, 0, "Verdun", [" grim", " town"]]]] * n)
    return pd.DataFrame(
        {
            "entity_id": range(n),
            "entity": [f"Verdun {i}" for i in range(n)],
            "known_for": "a battle.",
            "carrier": "A town.",
        }
        | lists
        | grids
    )


@pytest.fixture
def server():
    """A mock on loopback. It gives each of `replies` in turn, and then the last for ever. A number is a status."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with lock:
                mock.requests.append(({name.lower(): value for name, value in self.headers.items()}, body))
                reply = mock.replies[min(len(mock.requests), len(mock.replies)) - 1]
                mock.busy += 1
                mock.peak = max(mock.peak, mock.busy)
            time.sleep(mock.delay)
            status = reply if isinstance(reply, int) else 200
            answer = {"choices": [{"message": {"content": reply}}]} if isinstance(reply, str) else {"error": KEY}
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
    server.replies = [json.dumps({"score": 1, "justification": f"you sent {KEY}"})]
    seen = ask().to_json() + ask(key_variable=None, model="n").failure[0] + "".join(capsys.readouterr())
    assert KEY not in seen + min((tmp_path / "replies").iterdir(), key=lambda file: file.stat().st_mtime_ns).read_text()
    assert "another-secret" not in str(server.requests)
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
    assert "Verdun" not in prompts["consistency"] and "grim town" in prompts["consistency"]
    assert "probe" not in prompts["expectation"] and "a battle" in prompts["relative"]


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
    replies, complete = [], EndpointJudge._complete
    monkeypatch.setattr(
        EndpointJudge, "_complete", lambda *arguments: replies.append(complete(*arguments)) or replies[-1]
    )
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
    assert replies and all(replies)
    assert verdicts.failure[0] in ("", "unparsable reply")
    assert verdicts.score.isna()[0] == bool(verdicts.failure[0])
