"""A small language, a run on it, and the program that comes with the package."""

import json
import os
import random
import signal
import subprocess
from pathlib import Path

import pytest

import hololex

PROJECT = Path(__file__).parents[2]
NOUNS = ["owl", "fox", "hare", "crow", "stoat", "vole"]
VERBS = ["sees", "hears", "follows", "fears"]

# A shell starts a background job with Ctrl-C ignored, and the tests that press it would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


def sample(count, seed):
    draw = random.Random(seed)
    return [["the", draw.choice(NOUNS), draw.choice(VERBS), "a", draw.choice(NOUNS)] for _ in range(count)]


def write(path, sentences):
    Path(path).write_text("".join(" ".join(sentence) + "\n" for sentence in sentences))
    return path


def program(*arguments):
    done = subprocess.run(["hololex", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) if "--json" in arguments else done.stdout


def skip(reason, kind="tools"):
    """As the Rust tests' `support::skip`: a failure, if the tests are required to have things of this kind."""
    assert kind not in os.environ.get("HOLOLEX_TESTS_REQUIRE", "").split(), reason
    pytest.skip(reason)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("run")


@pytest.fixture(scope="session")
def run(folder):
    return hololex.train(sample(60, 0), levels=2, dim=256, output=folder)


@pytest.fixture(scope="session")
def level(run):
    return run[1]
