"""The README's Python lines run."""

import os
import re

from conftest import PROJECT, sample, write


def test_the_readme():
    os.mkdir("novels")
    write("novels/a.txt", [*sample(40, 0), *["the mother sees a fox".split()] * 5])
    (block,) = re.findall("```python\n(.*?)```", (PROJECT / "README.md").read_text(), re.DOTALL)
    names = {}
    exec(block, names)
    assert len(names["run"][2].similar("mother", n=3)) == 3
