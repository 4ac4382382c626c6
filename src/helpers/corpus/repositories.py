"""Some files of a git repository at one commit, without its history or its other files."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from helpers.errors import UserError

SETTINGS = {
    "GIT_ALLOW_PROTOCOL": "https:file",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",  # gives up on a server that is silent for a minute
    "GIT_HTTP_LOW_SPEED_TIME": "60",
    "LC_ALL": "C",
}
FETCH = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags", "--filter=blob:none")


@contextmanager
def fetched(repository: str, commit: str, paths: tuple[str, ...]) -> Iterator[Callable[[str], bytes]]:
    """A reader of the commit's files. All whose names start with one of `paths` come in one download."""
    with tempfile.TemporaryDirectory() as folder:

        def git(*arguments: str, given: bytes = b"") -> bytes:
            command = ["git", "--git-dir", folder, *arguments]
            done = subprocess.run(command, input=given, env=os.environ | SETTINGS, capture_output=True)
            if done.returncode:
                said = done.stderr.decode(errors="replace").strip()
                raise UserError(said.split("fatal: ", 1)[-1].split("\n")[0] or "git was stopped")
            return done.stdout

        def read(path: str) -> bytes:
            return git("cat-file", "blob", f"{commit}:{path}")

        git("init", "--quiet", "--bare")
        git("remote", "add", "--", "origin", repository)
        git(*FETCH, "--depth=1", "origin", commit)
        starts = tuple(path.encode() for path in paths)
        entries = (entry.partition(b"\t") for entry in git("ls-tree", "-rz", commit).split(b"\0"))
        if blobs := [about.split()[2] for about, _, name in entries if name.startswith(starts) and b" blob " in about]:
            git(*FETCH, "--stdin", "origin", given=b"\n".join(blobs))
        yield read
