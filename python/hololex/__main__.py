"""The `hololex` program, without MPI."""

import signal
import sys

from . import _native


def main() -> int:
    # The program has its own way to end on Ctrl-C. It stays ignored if it was, as after a shell's `&`.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.program(["hololex", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
