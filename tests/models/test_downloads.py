"""Broken downloads, through the hub's real client, from a local server and a Xet store in a folder."""

import hashlib
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import huggingface_hub as hub
import pytest

from helpers.errors import UserError
from helpers.models import downloads, sources
from helpers.models.identity import cache_folder

COMMIT, NAME, FILE = "c" * 40, "maker/model", "final.ckpt"
CONTENT = random.Random(0).randbytes(300_000)
SHA = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    state = SimpleNamespace(sends=len(CONTENT), starts=[], xet={}, store=f"local://{tmp_path / 'xet'}")

    class Handler(BaseHTTPRequestHandler):
        def reply(self, status, body=b"", **headers):
            self.send_response(status)
            for name, value in ({"Content_Length": len(body)} | headers).items():
                self.send_header(name.replace("_", "-"), str(value))
            self.end_headers()
            self.wfile.write(body)

        def do_HEAD(self):
            self.reply(200, Content_Length=len(CONTENT), ETag=f'"{SHA}"', X_Repo_Commit=COMMIT, **state.xet)

        def do_GET(self):
            if self.path == "/token":
                return self.reply(200, json.dumps({"accessToken": "t", "exp": 2**33, "casUrl": state.store}).encode())
            if "/tree/" in self.path:
                entry = {"type": "file", "path": FILE, "size": len(CONTENT), "oid": "0" * 40}
                return self.reply(200, json.dumps([entry]).encode())
            if self.path.startswith("/api/"):
                return self.reply(200, json.dumps({"id": NAME, "sha": COMMIT}).encode())
            start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
            state.starts.append(start)
            if start >= state.sends:
                return self.reply(404)
            span = f"bytes {start}-{len(CONTENT) - 1}/{len(CONTENT)}"
            body = CONTENT[start : state.sends]
            return self.reply(206 if start else 200, body, Content_Length=len(CONTENT) - start, Content_Range=span)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        state.url = f"http://127.0.0.1:{httpd.server_port}"
        settings = {
            "ENDPOINT": state.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": state.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_XET": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "DOWNLOAD_CHUNK_SIZE": 1000,
        }
        for name, value in settings.items():
            monkeypatch.setattr(hub.constants, name, value)
        monkeypatch.setenv("HF_XET_CACHE", str(tmp_path / "xet-cache"))
        monkeypatch.setattr(sources, "LARGE_BYTES", 1000)
        yield state
        httpd.shutdown()


def fetch():
    source = sources.Source(NAME, cache_folder(NAME) / "snapshots" / COMMIT, {FILE: len(CONTENT)}, COMMIT, COMMIT)
    return sources.Part(source, "talkie", [FILE]).fetch()[0].read_bytes()


def begun(content):
    partial = downloads.partial_file(NAME, COMMIT, FILE)
    partial.parent.mkdir(parents=True)
    partial.write_bytes(content)
    return partial


def test_a_broken_download_goes_on_from_where_it_stopped(server):
    server.sends = 100_000
    with pytest.raises(UserError, match="could not be fetched"):
        fetch()
    server.sends, server.starts = len(CONTENT), []
    assert fetch() == CONTENT and server.starts == [100_000]


def test_pieces_that_do_not_add_up_are_thrown_away(server):
    begun(bytes(100_000))
    with pytest.raises(UserError, match="arrived damaged"):
        fetch()
    assert fetch() == CONTENT


def test_a_xet_download_goes_on_too(server):
    hf_xet = pytest.importorskip("hf_xet")
    with hf_xet.XetSession().new_upload_commit(endpoint=server.store) as commit:
        upload = commit.start_upload_bytes(CONTENT)
    server.xet = {"X_Xet_Hash": upload.result().xet_info.hash, "X_Xet_Refresh_Route": f"{server.url}/token"}
    partial = begun(CONTENT[:100_001])
    assert fetch() == CONTENT and not server.starts and not partial.exists()


def test_a_file_over_50_gb_needs_xet(monkeypatch):
    monkeypatch.setattr(hub.constants, "HF_HUB_DISABLE_XET", True)
    downloads.require_xet(NAME, 49 * 10**9)
    with pytest.raises(UserError, match=r"53 GB.*Unset HF_HUB_DISABLE_XET"):
        downloads.require_xet(NAME, 53 * 10**9)
