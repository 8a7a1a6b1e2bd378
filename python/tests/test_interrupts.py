"""Ctrl-C stops any long call, leaves nothing behind, and spares the work of other threads."""

import gzip
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import sample

import hololex

NINE_WORDS = "the owl sees a fox hare hears crow vole"

# Left alone, each would keep a processor busy for a minute or more.
CALLS = [
    "many_words.measures()",
    "many_words.similar(many_words.words)",
    "hololex.combine([long_vectors], whiten=0.5)",
    "level.evaluate('order', [NINE_WORDS] * 2000, by='resonance', exhaustive=9)",
    "level.evaluate('order', [NINE_WORDS] * 2000, exemplars=[NINE_WORDS], exhaustive=8, beam=10_000)",
    "hololex.prepare(endless_text, 'out.corpus')",
    "hololex.train(endless_text)",
    "hololex.index(endless_text)",
]


def random_level(words, dim):
    vectors = np.random.default_rng(0).standard_normal((words, dim), np.float32)
    return hololex.Level.from_array(vectors, [f"w{number}" for number in range(words)])


@pytest.fixture(scope="module")
def inputs(level, tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "endless.txt.gz"
    path.write_bytes(gzip.compress(b"The owl sees a fox.\n" * 50_000) * 10_000)
    levels = {"level": level, "many_words": random_level(500_000, 32), "long_vectors": random_level(2, 8192)}
    return {**levels, "endless_text": path}


def interrupt(call):
    """Presses Ctrl-C once `call` is at work, and gives the processor time that was used from then on."""
    pressed = []
    ended = threading.Event()

    def press():
        started = time.process_time()
        while time.process_time() < started + 0.7:
            if ended.wait(0.01):
                return
        pressed.append(time.process_time())
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press, daemon=True).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        ended.set()
    return time.process_time() - pressed[0]


@pytest.mark.parametrize("call", CALLS)
def test_a_long_call_stops(inputs, level, call, capfd):
    before = level.similar("owl")
    assert interrupt(lambda: eval(call, globals(), inputs)) < 5 + os.cpu_count()
    assert not list(Path().iterdir()) and capfd.readouterr().err == ""
    assert level.similar("owl") == before


def test_other_threads_go_on(inputs, run):
    done = threading.Event()

    def keep_training():
        digests = set()
        while not done.is_set():
            digests.add(hololex.combine([hololex.train(sample(60, 0), levels=1, dim=256)[1]], reduce=2).digest)
        return digests

    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(keep_training)
        try:
            interrupt(inputs["many_words"].measures)
        finally:
            done.set()
        assert other.result() == {hololex.combine([run[1]], reduce=2).digest}
