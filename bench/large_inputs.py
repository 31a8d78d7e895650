"""Time and memory on a table of 10 million rows, and on a fastText file of 7 GB."""

import struct
import sys
from pathlib import Path

from measure import run_process
from records import folder
from zipfvec.io.figures import table

READ_TEXT = "import zipfvec; zipfvec.Corpus.from_text({path!r}, 'body', memory_mb=100)"
READ_EVENTS = "import zipfvec; zipfvec.Corpus.from_events({path!r}, 'item', 'user', 'time')"
LOOK_UP = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (1_500_000_000, -1))
from zipfvec.models.fasttext import load_facebook_vectors
assert load_facebook_vectors({path!r})[["w7", "unseen"]].shape == (2, 300)
"""


def write_table(path: Path, rows: int) -> None:
    with path.open("w") as file:
        file.write("user,item,time,body\n")
        file.writelines(
            f'{n % 99_991},{n * n % 9973},{n ^ 77},"Text {n % 5000}, and more"\n'
            for n in range(rows)
        )


def write_bin(
    path: Path, words: int = 2_000_000, buckets: int = 2_000_000, size: int = 300
) -> None:
    """Of the shape of fastText's published models. Its rows are holes in the file, so zeros."""
    with path.open("wb") as file:
        file.write(
            struct.pack(
                "<14id", 793_712_314, 12, size, 5, 5, 5, 5, 1, 2, 1, buckets, 3, 6, 100, 1e-4
            )
        )
        file.write(struct.pack("<3i2q", words, words, 0, words, -1))
        file.writelines(b"w%d\0" % n + struct.pack("<qb", words - n, 0) for n in range(words))
        for rows in (words + buckets, words):
            file.write(struct.pack("<?2q", False, rows, size))
            file.seek(4 * rows * size, 1)
        file.truncate()


def main() -> None:
    work, jobs = folder("", build="large-inputs"), {}
    for rows in (1_000_000, 10_000_000):
        write_table(path := work / f"{rows}.csv", rows)
        jobs[f"from_text, {rows:,} rows"] = READ_TEXT.format(path=str(path))
        jobs[f"from_events, {rows:,} rows"] = READ_EVENTS.format(path=str(path))
    write_bin(path := work / "large.bin")
    jobs[f"Open a .bin of {path.stat().st_size / 1e9:.1f} GB"] = LOOK_UP.format(path=str(path))
    measured = {name: run_process([sys.executable, "-c", job]) for name, job in jobs.items()}
    rows = [(name, f"{seconds:.1f}", f"{peak:.0f}") for name, (seconds, peak) in measured.items()]
    print(table(("job", "seconds", "peak MB"), rows))


if __name__ == "__main__":
    main()
