"""The examples of the help, the manual and examples/ run, and the program behaves as one."""

import doctest
import importlib.metadata
import os
import re
import shutil
import subprocess
import sys

import nbclient
import nbformat
import pytest
from conftest import PROJECT, program, sample, skip, write
from packaging.version import Version

import hololex


@pytest.mark.parametrize("name", ["_level", "_run", "_space", "_evaluation"])
def test_docstrings(name):
    shared = doctest.DocTestParser().get_doctest(hololex.__doc__, {}, "hololex", None, None)
    assert doctest.DocTestRunner().run(shared, clear_globs=False).failed == 0
    result = doctest.testmod(getattr(hololex, name), globs=shared.globs)
    assert result.attempted and not result.failed


@pytest.mark.filterwarnings("ignore:skipped")
def test_the_manual():
    os.mkdir("novels")
    os.mkdir("gold")
    write("novels/a.txt", [*sample(20, 0), "she walked home".split(), "she ran home".split()])
    write("emma.txt", sample(5, 1))
    blocks = re.findall("```python\n(.*?)```", (PROJECT / "docs/reference/python.md").read_text(), re.DOTALL)
    runnable = [block for block in blocks if "spacy" not in block]
    assert len(runnable) >= 3
    exec("\n".join(runnable), {})


def test_the_notebook():
    notebook = nbformat.read(PROJECT / "examples/priming.ipynb", as_version=4)
    check = "assert effect > 0 and chosen == read_by_participants, (effect, chosen)"
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    nbclient.NotebookClient(notebook, kernel_name="python3").execute()


def test_r():
    if not shutil.which("Rscript"):
        skip("R is missing")
    environment = {**os.environ, "RETICULATE_PYTHON": sys.executable}
    done = subprocess.run(["Rscript", PROJECT / "examples/priming.R"], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "unbound: soar" in done.stdout and re.search(r"eagles +birds +0\.\d", done.stdout)


def test_the_program():
    name, version = program("--version").split()
    # Cargo and Python spell a version such as 1.0-dev differently.
    assert (name, Version(version)) == ("hololex", Version(importlib.metadata.version("hololex")))
    for arguments, status, mention in [(["info", "none"], 1, "hololex: none"), (["--bad"], 2, "Usage: hololex")]:
        done = subprocess.run(["hololex", *arguments], capture_output=True, text=True)
        assert done.returncode == status and mention in done.stderr
