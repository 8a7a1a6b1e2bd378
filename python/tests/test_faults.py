"""Bad input raises one of Python's own errors, with a message that names the cause."""

from pathlib import Path

import numpy as np  # noqa: F401 (the cases use it)
import pandas as pd  # noqa: F401
import pytest
from conftest import PROJECT

import hololex

CASES = [
    ("hololex.load('none.h5')", FileNotFoundError, "none.h5"),
    ("hololex.load('junk')", ValueError, "junk"),
    ("hololex.load('.')", ValueError, "no levels"),
    ("hololex.Space.load('junk')", ValueError, "junk"),
    ("hololex.Level('junk')", TypeError, "load"),
    ("hololex.train(['the owl sleeps'])", FileNotFoundError, "the owl sleeps"),
    ("hololex.train([])", ValueError, "no"),
    ("hololex.train([[]])", ValueError, "no"),
    ("hololex.train([['a'], 'b c'])", TypeError, "sentence 2"),
    ("hololex.train([['a', None]])", TypeError, "sentence 1"),
    ("hololex.train([['a', ' ']])", ValueError, "sentence 1"),
    ("hololex.train([['a', '\\ud800']])", TypeError, "sentence 1"),
    ("hololex.train([['a', 'b\\0']], dim=8)", ValueError, "NUL"),
    ("hololex.train([['a']] * int(1 / n) for n in [0])", ZeroDivisionError, "zero"),
    ("hololex.train([['a']], dim=-1)", ValueError, "`dim`"),
    ("hololex.train([['a']], dim=10**9)", ValueError, "dimension"),
    ("hololex.train([['a']], dim='8')", TypeError, "`dim`"),
    ("hololex.train([['a']], dims=8)", TypeError, "dims"),
    ("hololex.train([['a']], model='glove')", ValueError, "beagle"),
    ("hololex.train([['a']], model='ri', min_n=3)", ValueError, "`min_n` does not apply"),
    ("hololex.train([['a']], window='all')", ValueError, "`window`"),
    ("hololex.train([['a']], model='beagle', stop_words='the')", TypeError, "`stop_words`"),
    ("hololex.train([['a']], checkpoint_every=-1)", ValueError, "negative"),
    ("run.forget([['yak']], levels=1)", ValueError, "cannot be forgotten"),
    ("run[3]", IndexError, "levels"),
    ("level['owll']", KeyError, "near spellings: owl"),
    ("level.similar('owll')", KeyError, "near spellings: owl"),
    ("level.similar('owl', n=0)", ValueError, "`n`"),
    ("level.similar('owl', table='context')", ValueError, "no context"),
    ("level.similar(['owl', float('nan')])", TypeError, "float"),
    ("level.similar(pd.DataFrame({'owl': ['fox']}))", TypeError, "one column"),
    ("level.cosine(['owl'], ['fox', 'a'])", ValueError, "lengths"),
    ("level.cloze('no blank')", ValueError, "blanks"),
    ("level.matrix([])", ValueError, "word"),
    ("level.nearest(np.full(256, np.nan))", ValueError, "finite"),
    ("level.bind(np.ones(255), np.ones(256))", ValueError, "255"),
    ("level.bind(np.ones((2, 256)), np.ones((3, 256)))", ValueError, "paired"),
    ("level.bind(np.ones((2, 2, 256)), 1)", ValueError, "shape"),
    ("level.permute(np.ones(257))", ValueError, "257"),
    ("level.encode(['owl', 'fox'])", ValueError, "places"),
    ("level.encode('_ owl _')", ValueError, "blanks"),
    ("level.encode('owl yak')", KeyError, "yak"),
    ("level.save('junk')", ValueError, "`overwrite`"),
    ("level.evaluate('pos', {'owl': 'N'}, min_count=-1)", ValueError, "`min_count`"),
    ("level.evaluate('pos', {})", ValueError, "left out"),
    ("level.evaluate('nothing')", ValueError, "nothing"),
    ("hololex.evaluate('run', 'pos')", TypeError, "load"),
    ("run.evaluate_all(only='nothing')", ValueError, "nothing"),
    ("run.evaluate_all('none')", ValueError, "no such folder"),
    ("run.report('junk')", ValueError, "earlier report"),
    ("hololex.train([['a']], dim=8).report()", ValueError, "folders"),
    ("hololex.combine([])", ValueError, "no level"),
    ("hololex.Level.from_array(np.ones((2, 3)), ['a'])", ValueError, "1 words and 2 vectors"),
    ("hololex.Level.from_array(np.ones((1, 0)), ['a'])", ValueError, "dimension"),
    ("hololex.Level.from_array(np.eye(2), ['a', 'a'])", ValueError, "`keep_first`"),
    ("hololex.Level.from_array([[1, np.inf]], ['a'])", ValueError, "finite"),
    ("hololex.index([['a']])", TypeError, "spaCy"),
    ("hololex.index([])", ValueError, "no"),
]


@pytest.mark.parametrize("call, kind, mention", CASES)
def test_bad_input(run, level, call, kind, mention, capfd):
    Path("junk").write_text("junk")
    with pytest.raises(kind, match=mention):
        eval(call)
    assert Path("junk").read_text() == "junk" and capfd.readouterr().err == ""


def test_a_damaged_file_does_not_crash_the_interpreter():
    cases = PROJECT / "tests/it/survival/cases"
    for name in ["huge-labels.h5", "edited.h5"]:
        with pytest.raises(ValueError, match=name):
            hololex.load(cases / name)
    # These are damaged only in the copy of the words that other programs read.
    for name in ["info-segv.h5", "info-abort.h5", "info-hang.h5"]:
        assert hololex.load(cases / name).words == hololex.load(cases / "good.h5").words


def test_a_list_may_be_as_long_as_one_likes(level):
    assert len(level.similar("owl", n=2**62)) == len(level) - 1
    assert len(level.similar(["owl"] * 9, n=2**62)) == 9 * (len(level) - 1)
    assert level.similar([]) == level.cosine([], "owl") == level.measures([]) == level.cloze([]) == []
    assert level.encode([]).shape == (0, 256)
