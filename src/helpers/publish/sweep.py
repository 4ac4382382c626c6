"""`empty-chair sweep`: a notebook for each model and probe file, and their scores in one table."""

import re
import sys
import tempfile
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from filelock import FileLock
from nbformat.v4 import new_code_cell, new_notebook

from helpers.errors import UserError
from helpers.files.digests import digest
from helpers.files.spreadsheets import write_csv
from helpers.files.writing import atomic, write_json
from helpers.project import root
from helpers.publish.chapters import Chapter, book_chapters, select
from helpers.publish.execute import environment, run_notebook
from helpers.stimuli.probes import SCORE_COLUMNS

MARK = ".sweep.json"
PARAMETERS = 'profile = "laptop"\nprobes = ""\nmodels = ""'
GATHER = """import os

from helpers.lab.notebook import begin
from helpers.lab.probes import scores
from helpers.stimuli.probes import read_probes

swept = scores(begin(profile), read_probes(probes), models)
if "EMPTY_CHAIR_SWEPT" in os.environ:
    swept.to_parquet(os.environ["EMPTY_CHAIR_SWEPT"])
swept"""


def sweep(
    models: Sequence[str], files: Sequence[str], out: Path, profile: str = "laptop", chapter: str | None = None
) -> pd.DataFrame:
    """Write `scores.csv`, `runs.csv` and the executed notebooks into `out`, and return the runs.

    A run that fails has its `error` in the table, and the rest go on. `chapter` is run before each gathering of scores.
    """
    template = _template(chapter)
    if out.exists() and any(out.iterdir()) and not (out / MARK).exists():
        raise UserError(f"{out} holds other files. Choose another --out.")
    write_json(out / MARK, {"version": 1})
    grid, runs, tables = list(product(dict.fromkeys(models), dict.fromkeys(files))), [], []
    with FileLock(out / ".lock"), tempfile.TemporaryDirectory() as scratch:
        for number, (model, file) in enumerate(grid, 1):
            print(f"[{number}/{len(grid)}] {model} on {file}", file=sys.stderr)
            run, swept = {"model": model, "probes": file, "notebook": "", "error": ""}, Path(scratch, f"{number}")
            try:
                with environment(EMPTY_CHAIR_SWEPT=str(swept), EMPTY_CHAIR_COMMAND="empty-chair sweep"):
                    done = run_notebook(template, "The notebook", {"profile": profile, "probes": file, "models": model})
            except UserError as error:
                run["error"] = str(error)
            else:
                run["notebook"] = _keep(done, out, model, file)
                tables.append(pd.read_parquet(swept).assign(model=model, probes=file))
            runs.append(run)
        first = ["probes", *SCORE_COLUMNS, "origin"]
        scores = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=first)
        write_csv(scores[[*first, *scores.columns.drop(first)]], out / "scores.csv")
        write_csv(pd.DataFrame(runs), out / "runs.csv")
    return pd.DataFrame(runs)


def _template(name: str | None) -> Any:
    cells = [new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]})]
    if name:
        (chapter,) = [Chapter(Path(name))] if Path(name).is_file() else select(book_chapters(root()), [name], {})
        if missing := [each for each in ("profile", "probes", "models") if each not in chapter.defaults]:
            raise UserError(f"A sweep sets the parameter {missing[0]!r}, which {chapter.name} does not have.")
        cells = list(chapter.notebook.cells)
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return new_notebook(cells=[*cells, new_code_cell(GATHER)], metadata={"kernelspec": kernel})


def _keep(notebook: Any, out: Path, model: str, file: str) -> str:
    readable = re.sub(r"[^\w-]+", "-", f"{Path(model).name}-{Path(file).stem}")[:80]
    name = f"notebooks/{readable}-{digest([model, file])[:6]}.ipynb"
    with atomic(out / name) as scratch:
        nbformat.write(notebook, scratch)
    return name
