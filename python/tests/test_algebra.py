"""The algebra against its definition, in NumPy."""

import h5py
import numpy as np
import pytest

import hololex

SENTENCE = "a b c d e f".split()


def convolve(a, b):
    return np.fft.irfft(np.fft.rfft(a) * np.fft.rfft(b), np.shape(a)[-1])


def assert_close(found, expected):
    assert found.shape == expected.shape
    assert np.all(np.linalg.norm(found - expected, axis=-1) <= 1e-5 * np.linalg.norm(expected, axis=-1))


@pytest.fixture(scope="module", params=[7, 16, 100, 256, 512, 2048])
def level(request):
    dim = request.param
    return hololex.train([SENTENCE], levels=1, dim=dim, window=2, max_n=4, boundaries=dim in (16, 512))[1]


def test_permutations_are_those_of_the_file(level):
    level.save("level.h5")
    with h5py.File("level.h5") as file:
        for name in ("before", "group"):
            indices = file["permutations"][name][:]
            assert np.array_equal(level.permute(level.memory, name), level.memory[:, indices])
            assert np.array_equal(level.permute(level.memory[:, indices], name, inverse=True), level.memory)


def test_binding_and_unbinding(level):
    draw = np.random.default_rng(0)
    a, b = draw.normal(size=(2, 35, level.dim)) * 10.0 ** draw.integers(-4, 5, (2, 35, 1))
    involution = -np.arange(level.dim)
    assert_close(level.bind(a, b), convolve(level.permute(a), b))
    assert_close(level.bind(a[0], b), convolve(level.permute(a[0]), b))
    assert_close(level.bind(a, b[1]), convolve(level.permute(a), b[1]))
    assert_close(level.unbind(b, a), convolve(level.permute(a)[:, involution], b))
    assert_close(level.unbind(a, b, wanted="left"), level.permute(convolve(a, b[:, involution]), inverse=True))
    assert np.array_equal(level.bind(a[20], b[20]), level.bind(a, b)[20])
    assert level.bind(a[:0], b[0]).shape == (0, level.dim)


def fold(level, places):
    vectors = [level.placeholder if word is None else level.environment[level.index(word)] for word in places]
    gram = vectors[0]
    for vector in vectors[1:]:
        gram = convolve(level.permute(gram), vector)
    return gram


def test_an_ngram_is_the_fold(level):
    sequences = [["a", "b"], [None, "c", "a"], ["f", "e", None, "e"], ["c", "d"], SENTENCE]
    assert_close(level.ngram(sequences), np.array([fold(level, places) for places in sequences]))
    assert_close(level.ngram("f e _ e"), fold(level, sequences[2]))


def test_a_sequence_is_the_sum_of_its_ngrams(level):
    runs = [SENTENCE[start : start + n] for n in (2, 3, 4) for start in range(7 - n)]
    assert_close(level.encode(" ".join(SENTENCE)), sum(fold(level, run) for run in runs))


def test_a_blank_is_what_training_adds(level):
    blanked = [[None if word == blank else word for word in SENTENCE] for blank in level.words]
    assert_close(level.encode(blanked), level.memory - level.environment)
