import json
from pathlib import Path

import pytest

from helpers.errors import UserError
from helpers.files.outputs import MARK, claim


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(text, command="make"):
    with claim("out.txt", command).writing() as scratch:
        scratch.write_text(text)


def fill(files, out="out"):
    with claim(out, "make", folder=True).writing() as scratch:
        for name, text in files.items():
            (scratch / name).parent.mkdir(exist_ok=True)
            (scratch / name).write_text(text)


def contents(folder="out"):
    files = [file for file in Path(folder).rglob("*") if file.is_file() and file.name != MARK]
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def test_a_file_is_replaced_only_by_its_own_command_and_only_as_it_was_left():
    write("one")
    write("two")
    with pytest.raises(UserError, match="from `make`"):
        write("three", "other")
    for edit in ("two, with a note", "one"):
        Path("out.txt").write_text(edit)
        with pytest.raises(UserError, match="has changed"):
            write("three")
        assert Path("out.txt").read_text() == edit
    Path("out.txt").unlink()
    write("four", "other")
    assert Path("out.txt").read_text() == "four"


def test_a_strangers_file_is_kept_even_if_it_comes_during_the_work():
    with pytest.raises(UserError, match="already exists"), claim("out.txt", "make").writing() as scratch:
        scratch.write_text("ours")
        Path("out.txt").write_text("theirs")
    Path("link").symlink_to("out.txt")
    for path, folder in [("out.txt", False), ("link", False), ("out.txt", True), (".", False), (".", True)]:
        with pytest.raises(UserError):
            claim(path, "make", folder=folder)
    assert contents(".") == {"out.txt": "theirs", "link": "theirs"}


def test_a_folder_loses_our_old_files_and_keeps_the_users():
    fill({"a": "1", "sub/b": "1"})
    Path("out/notes").write_text("mine")
    fill({"a": "2", "c": "2"})
    with pytest.raises(UserError, match="notes already exists"):
        fill({"a": "3", "notes": "3"})
    with pytest.raises(UserError, match="overwrite the input"):
        claim("out", "make", ["out/a"], folder=True)
    Path("out/c").write_text("edited")
    with pytest.raises(UserError, match="c has changed"):
        fill({"a": "3"})
    assert contents() == {"a": "2", "c": "edited", "notes": "mine"}


def test_a_folder_that_was_half_replaced_or_moved_is_still_ours(monkeypatch):
    fill({"a": "1", "b": "1"})
    replace, moved = Path.replace, []

    def stop_at_the_second(path, target):
        moved.append(path.name)
        if {"a", "b"} <= set(moved):
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", stop_at_the_second)
        fill({"a": "2", "b": "2"})
    assert sorted(contents().values()) == ["1", "2"]
    Path("out").rename("moved")
    fill({"a": "3"}, "moved")
    assert contents("moved") == {"a": "3"}


def test_a_later_releases_output_is_left_alone():
    fill({"a": "1"})
    mark = Path("out", MARK)
    mark.write_text(json.dumps(json.loads(mark.read_text()) | {"version": 2}))
    with pytest.raises(UserError, match="later release"):
        fill({"a": "2"})


def test_a_folder_with_only_a_file_managers_litter_is_empty():
    Path("out").mkdir()
    Path("out/.DS_Store").write_text("icons")
    fill({"a": "one"})
    assert contents() == {".DS_Store": "icons", "a": "one"}
