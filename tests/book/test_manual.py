"""The manual's Python programs run as they stand, in a folder that is no book."""

import re

import books
import pytest

PROGRAMS = re.findall(r"```python\n(.*?)```", (books.ROOT / "book/manual/python.md").read_text(), re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize("program", PROGRAMS, ids=range(len(PROGRAMS)))
def test_a_program_prints_or_draws(program, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(program, {})
    assert capsys.readouterr().out.strip() or list(tmp_path.glob("*.pdf"))
