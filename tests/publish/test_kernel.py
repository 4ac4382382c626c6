import nbformat

from helpers.publish.execute import environment, run_notebook
from helpers.publish.kernel import shared_kernel

CELLS = [
    "import os, sys; sys.visits = getattr(sys, 'visits', 0) + 1",
    "print(sys.visits, 'mine' in dir(), len(In), os.environ['CHAPTER'], os.getcwd()); mine = 1; os.chdir('/')",
]


def test_chapters_share_a_process_and_nothing_that_they_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    notebook.metadata.kernelspec = {"name": "python3", "language": "python", "display_name": "Python 3"}
    with shared_kernel() as kernel:
        for visit, name in enumerate("abc", 1):
            with environment(CHAPTER=name):
                last = run_notebook(notebook, name, {}, kernel).cells[-1]
            assert last.outputs[0].text == f"{visit} False 3 {name} {tmp_path}\n" and last.execution_count == 2
        manager = kernel()
    assert not manager.has_kernel
