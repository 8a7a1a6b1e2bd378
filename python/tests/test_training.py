import multiprocessing
import os
import signal
import threading
from pathlib import Path

import numpy as np
import pytest
from conftest import program, sample, write

import hololex


@pytest.mark.parametrize(
    "options",
    [
        {"levels": 2, "dim": 256, "seed": 3},
        {"levels": 2, "dim": 30, "window": 2, "max_n": 3, "online": True, "max_words": 8},
        {"levels": 1, "dim": 32, "window": "sentence", "spelling": 0.5, "frequency_weight": 0.5, "min_n": 3},
        {"model": "beagle", "dim": 64, "stop_top": 1, "open": True, "window": 2},
        {"model": "ri", "dim": 100, "information": "order", "nonzeros": 4, "distance_weight": 1},
    ],
)
def test_token_lists_and_paths_give_the_programs_bits(options):
    sentences = sample(30, 1)
    flags = [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}") for name, value in options.items()]
    program("train", write("text.txt", sentences), "-o", "run", "--tokenized", *flags)
    expected = hololex.load("run")
    from_tokens = hololex.train((iter(sentence) for sentence in sentences), **options)
    from_path = hololex.train([Path("text.txt")], tokenized=True, **options)
    for run in (from_tokens, from_path):
        assert run.levels == expected.levels
        assert run[-1].words == expected[-1].words
        assert run[-1].settings == expected[-1].settings
        assert np.array_equal(run[-1].memory, expected[-1].memory)


def test_adding_and_forgetting_are_joint_training():
    first, second = sample(20, 1), [*sample(20, 2), ["New York", "sleeps"]]
    alone = hololex.train(first, levels=1, dim=64)
    grown = alone.add(second)
    joint = hololex.train(first + second, levels=1, dim=64)[1]
    assert np.allclose(grown[1][joint.words], joint.memory, atol=1e-3)
    assert "2 new words" in grown.notes[0]
    shrunk = grown.forget(second)[1]
    assert "New York" in grown[1] and "New York" not in shrunk
    assert np.allclose(shrunk[alone[1].words], alone[1].memory, atol=1e-3)
    assert [text["forgotten"] for text in shrunk.history] == [False, False, True]


def test_stacking_and_combining_give_the_programs_bits(run, folder):
    assert hololex.train(sample(60, 0), from_=run[1])[2].digest == run[2].digest
    program("combine", folder / "level-1.h5", folder / "level-2.h5", "-o", "both.h5", "--weights=2,1", "--centre")
    assert hololex.combine([run[1], run[2]], weights=np.array([2, 1]), centre=True).digest == (
        hololex.load("both.h5").digest
    )


def test_ctrl_c_stops_training_and_a_folder_resumes():
    sentences = sample(300_000, 1)
    seen = []

    def interrupt(stage, done, total):
        seen.append((done, total))
        if len(seen) == 1:
            # The thread runs only if training lets go of the interpreter.
            threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGINT)).start()

    with pytest.raises(KeyboardInterrupt):
        hololex.train(sentences, levels=50, dim=256, output="run", progress=interrupt)
    assert not Path("run/level-50.h5").exists()
    reached = sum(done for done, _ in seen)
    assert reached < 10 * seen[0][1]

    def stop_once_resumed(stage, done, total):
        raise ZeroDivisionError(stage, done)

    with pytest.raises(ZeroDivisionError) as stopped:
        hololex.train(sentences, levels=50, dim=256, output="run", progress=stop_once_resumed)
    assert stopped.value.args != ("level 1", 0)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_is_refused_and_does_not_hang(level):
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(RuntimeError, match="spawn"):
        pool.apply_async(hololex.train, ([["a", "b"]],)).get(60)
