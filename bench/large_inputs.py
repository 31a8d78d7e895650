"""Time and memory to open a fastText file of 7 GB."""

import struct
import sys
from pathlib import Path

from measure import run_process
from records import folder

LOOK_UP = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (1_500_000_000, -1))
from zipfvec.models.fasttext import load_facebook_vectors
assert load_facebook_vectors({path!r})[["w7", "unseen"]].shape == (2, 300)
"""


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
    write_bin(path := folder("", build="large-inputs") / "large.bin")
    seconds, peak = run_process([sys.executable, "-c", LOOK_UP.format(path=str(path))])
    print(f"A .bin of {path.stat().st_size / 1e9:.1f} GB: {seconds:.1f} s, and {peak:.0f} MB")


if __name__ == "__main__":
    main()
