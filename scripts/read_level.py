"""Read a hololex level. As a program, print a word's vector: read_level.py LEVEL.h5 WORD"""

import sys

import h5py  # type: ignore[import-untyped]
import numpy as np
from numpy.typing import NDArray


def read_level(path: str) -> tuple[list[str], NDArray[np.float32]]:
    """Return the words, and their memory vectors as the rows of a matrix."""
    if h5py.version.version_tuple < (3, 5):
        raise RuntimeError("reading without file locks needs h5py 3.5 or later")
    with h5py.File(path, "r", locking=False) as level:
        return list(level["vocabulary/words"].asstr()[:]), level["memory"][:]


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    words, memory = read_level(sys.argv[1])
    print(*memory[words.index(sys.argv[2])])
