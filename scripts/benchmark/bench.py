"""The inputs of the benchmarks, and how a command is timed."""

import os
import subprocess
import sys
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]

# The bytes of text in each size: about 100,000, 5 million and 50 million words.
SIZES = {"small": 0.5e6, "usual": 30e6, "tenfold": 280e6}


def shell(line: str) -> str:
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", line], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{line}\n{done.stderr}")
    return done.stdout


def hololex(*arguments: object) -> str:
    return subprocess.run(["hololex", *map(str, arguments)], stdout=subprocess.PIPE, text=True, check=True).stdout


def seconds(line: str, before: str = "") -> float:
    """The wall time of a command: the best of three if it is quick. `before` runs untimed, ahead of each."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 1:
        shell(before)
        start = time.perf_counter()
        shell(f"{line} >/dev/null")
        times.append(time.perf_counter() - start)
    return min(times)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")


class Bench:
    """Builds the program, enters the working folder, and gives each size a folder with its text and corpus."""

    def __init__(self, novels: Path, work: Path, gold: Path, treebank: Path, yardstick: Path | None) -> None:
        books = sorted(novels.resolve().iterdir())
        self.has_yardstick = yardstick is not None
        paths = {"PROJECT": PROJECT, "GOLD": gold, "TREEBANK": treebank, "YARDSTICK": yardstick or PROJECT}
        os.environ.update({name: str(path.resolve()) for name, path in paths.items()})
        os.environ["PATH"] = f"{PROJECT}/target/release:{os.environ['PATH']}"
        shell('cargo build --release --locked --bins --benches --manifest-path "$PROJECT/Cargo.toml"')
        work.mkdir(parents=True, exist_ok=True)
        os.chdir(work)
        for size, wanted in SIZES.items():
            if not Path(size, "lines.txt").exists():
                Path(size, "books").mkdir(parents=True, exist_ok=True)
                # Books from all over the folder, not the works of its first authors.
                for book in sorted(books, key=lambda book: book.stem[::-1]):
                    wanted -= Path(size, "books", book.name).write_bytes(book.read_bytes())
                    if wanted <= 0:
                        break
                shell(f"cd {size}; hololex prepare books -o x.corpus; hololex dump x.corpus >lines.txt")

    @staticmethod
    def cargo_bench(name: str, arguments: str) -> str:
        return f'cargo bench -q --manifest-path "$PROJECT/Cargo.toml" --bench {name} -- {arguments}'
