"""The first call of every chapter."""

import ast
from itertools import pairwise

from IPython import get_ipython

from helpers.errors import unknown
from helpers.lab.lab import Lab


def begin(profile: str = "laptop") -> Lab:
    """A lab for the profile. Papermill only warns of a parameter that the notebook lacks, so this refuses one."""
    shell = get_ipython()
    cells = shell.history_manager.input_hist_raw if shell else []
    for declared, injected in pairwise(cells):
        if injected.startswith("# Parameters\n"):
            for name in sorted(assigned(injected) - assigned(declared)):
                raise unknown("parameter", name, assigned(declared))
    return Lab(profile)


def assigned(source: str) -> set[str]:
    nodes = ast.walk(ast.parse(source))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
