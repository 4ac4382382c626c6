"""The wheel, installed away from the checkout and used from another folder."""

import os
import subprocess
import sys
import zipfile

import books
import pandas as pd
import pytest

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, books.ROOT], check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


@pytest.fixture
def python(installed, tmp_path):
    """Run Python with the wheel's library first on its path. The test fails if anything is written into that."""
    settings = {key: value for key, value in os.environ.items() if key != "EMPTY_CHAIR_RESULTS"}
    settings |= {"PYTHONPATH": str(installed), "PYTHONDONTWRITEBYTECODE": "1"}

    def call(*arguments, cwd=tmp_path, **more):
        return subprocess.check_output([sys.executable, *arguments], cwd=cwd, env=settings | more, text=True)

    before = set(installed.rglob("*"))
    assert call("-c", "from helpers.project import root; print(root())").startswith(str(installed))
    yield call
    assert set(installed.rglob("*")) == before


def test_the_wheel_holds_the_library_and_the_book_and_no_working_files(installed):
    assert {path.name.split("-")[0] for path in installed.iterdir()} == {"helpers", "empty_chair_book", "empty_chair"}
    assert not list(installed.rglob("work"))


def test_a_shipped_twin_scores_from_any_folder(python, tmp_path, probes):
    probes.to_csv(tmp_path / "mine.csv", index=False)
    python("-m", "helpers", "score", "mine.csv", "--model", "twin-1918-1930-c", "--out", "scores.csv")
    assert pd.read_csv(tmp_path / "scores.csv").logprob.between(-100, 0).sum() == len(probes)


def test_a_new_book_builds_and_its_download_runs_outside_any_book(python, tmp_path):
    results = {"EMPTY_CHAIR_RESULTS": str(tmp_path / "results")}
    python("-m", "helpers", "new", "mine")
    python("-m", "helpers", "build", "scoring", "-p", "models", "gpt2", cwd=tmp_path / "mine", **results)
    download = tmp_path / "mine/_build/html/_sources/notebooks/scoring.ipynb"
    python("-m", "papermill", str(download), "out.ipynb", "-p", "models", "gpt2", "-p", "item", "bridge", **results)
    assert "bridge" in (tmp_path / "out.ipynb").read_text(encoding="utf-8").split('"injected-parameters"')[1]
    assert len(list((tmp_path / "results").glob("tokens-*"))) == 2


def test_a_question_goes_from_a_blank_workbook_to_a_figure_and_methods(python, tmp_path):
    python("-m", "helpers", "new", "mine", "--blank")
    book = tmp_path / "mine"
    python("-m", "helpers", "compare", "probes.xlsx", "--models", "distilgpt2", "--out", "results", cwd=book)
    assert (book / "results/figures/estimates.pdf").read_bytes().startswith(b"%PDF")
    methods = (book / "results/methods.txt").read_text(encoding="utf-8")
    assert "distilbert/distilgpt2, revision 2290a62682d06624634c1f46a6ad5be0f47f38aa" in methods
    code = "import helpers as ec; print(ec.compare('probes.xlsx', 'distilgpt2').methods)"
    assert python("-c", code, cwd=book, PYTHONUTF8="1") == methods
