"""Read YAML within limits, and refuse what it would silently lose."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from helpers.errors import UserError
from helpers.files.text import read_text

MAX_BYTES = 4 * 2**20
MAX_DEPTH = 20
CUT_SHORT = re.compile(r"[ \t]+#[^\s#]")


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise _Loss(key.start_mark.line, f"{key.value!r} is given twice. Is a dash missing before a row?")
                seen.add(key.value)
        return node


class _TextLoader(_Loader):
    yaml_implicit_resolvers: ClassVar = {"<": yaml.SafeLoader.yaml_implicit_resolvers["<"]}  # type: ignore[misc]

    def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
        node = super().compose_scalar_node(anchor)
        end: Any = node.end_mark
        if node.style in ("|", ">"):
            node.value = node.value.removesuffix("\n")  # it closes the block, and is no part of the text
        elif not node.style and CUT_SHORT.match(end.buffer, end.pointer):
            raise _Loss(
                end.line, "YAML drops the text from # on. Put the text in quotes, or a space after a comment's #."
            )
        return node


class _Loss(Exception):
    """A line, counted from 0, and what would be lost there."""


def read_yaml(path: Path, typed: bool = True) -> Any:
    """The file's contents. Unless `typed`, every scalar stays text, so that `no` and `007` survive."""
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path}: more than {MAX_BYTES // 2**20} MB of YAML. Use CSV or JSON Lines.")
    text = read_text(path, MAX_BYTES)
    try:
        _check_depth(path, text)
        return yaml.load(text, _Loader if typed else _TextLoader)
    except _Loss as loss:
        raise UserError(f"{path}, line {loss.args[0] + 1}: {loss.args[1]}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{path}: not valid YAML. {' '.join(str(error).split())}") from None


def _check_depth(path: Path, text: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise UserError(f"{path}: nested more than {MAX_DEPTH} deep.")
