"""Reading tables: event logs beside pandas' read and sort, and texts beside an earlier commit."""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from commits import installed
from records import folder
from zipfvec.io.figures import table

# The peak is VmHWM, since a child's ru_maxrss starts from its parent's.
TIMED = """
import re, time
{prepare}
start = time.process_time()
{job}
seconds, status = time.process_time() - start, open("/proc/self/status").read()
print([seconds, int(re.search(r"VmHWM:\\s*(\\d+)", status)[1]) * 1024 / 1e6, {check}])
"""
OURS = "import zipfvec; found = zipfvec.Corpus.from_events({}, 'item', 'user', 'time')"
PANDAS = "import pandas as pd; found = {}.sort_values(['user', 'time'], kind='stable')"
TEXTS = "import zipfvec; found = zipfvec.Corpus.from_text({!r}, 'body', memory_mb=100)"
CHECKS = {
    OURS: "[int(str(item).lstrip('p')) for item in next(iter(found))]",
    PANDAS: "[int(str(item).lstrip('p')) for item in found.item[found.user == found.user[0]]]",
}


def events(rows: int, users: int, are_strings: bool) -> pd.DataFrame:
    """Shuffled, with a Zipf curve over 100,000 items, and times to the second within a year."""
    random = np.random.default_rng(1)
    log = pd.DataFrame(
        {
            "user": random.integers(users, size=rows),
            "item": random.zipf(1.1, rows) % 100_000,
            "time": np.datetime64("2025-01-01", "s") + random.integers(365 * 86_400, size=rows),
        }
    )
    if are_strings:
        return log.assign(user="c" + log.user.astype(str), item="p" + log.item.astype(str))
    return log


def texts(rows: int, words: list[str]) -> pd.DataFrame:
    random = np.random.default_rng(1)
    drawn = np.array(words)[random.zipf(1.2, (100_000, 12)) % len(words)]
    some = np.array([" ".join(row).capitalize() + ", and more." for row in drawn], object)
    return pd.DataFrame({"id": range(rows), "body": random.choice(some, rows)})


def race(name: str, jobs: list[str], rounds: int) -> list[str]:
    """The two scripts must agree on their check."""
    runs = [
        [json.loads(subprocess.check_output([sys.executable, "-c", job])) for job in jobs]
        for _ in range(rounds)
    ]
    if any(ours[2] != theirs[2] for ours, theirs in runs):
        raise SystemExit(f"{name}: the results differ")
    seconds = [statistics.median(run[side][0] for run in runs) for side in (0, 1)]
    peaks = [max(run[side][1] for run in runs) for side in (0, 1)]
    ratio = statistics.median(ours[0] / theirs[0] for ours, theirs in runs)
    print(
        row := [name, *(f"{s:.1f}" for s in seconds), f"{ratio:.2f}", *(f"{p:.0f}" for p in peaks)],
        file=sys.stderr,
    )
    return row


def event_races(work: Path, rows: int, users: int, rounds: int) -> list[list[str]]:
    found = []
    for kind in ("integers", "strings"):
        csv, parquet = (str(work / f"{kind}-{rows}-{users}.{end}") for end in ("csv", "parquet"))
        if not Path(parquet).exists():
            (log := events(rows, users, kind == "strings")).to_csv(csv, index=False)
            log.to_parquet(parquet)
        loaded = f"import pandas as pd; log = pd.read_parquet({parquet!r})"
        for name, prepare, *sources in (
            ("CSV", "", repr(csv), f"pd.read_csv({csv!r}, parse_dates=['time'])"),
            ("Parquet", "", repr(parquet), f"pd.read_parquet({parquet!r})"),
            ("a frame", loaded, "log", "log"),
        ):
            scripts = (
                TIMED.format(prepare=prepare, job=job.format(source), check=CHECKS[job])
                for job, source in zip(CHECKS, sources, strict=True)
            )
            found.append(race(f"Events from {name}, with {kind} as ids", list(scripts), rounds))
    return found


def text_races(work: Path, rows: int, commit: str, rounds: int) -> list[list[str]]:
    found = []
    for name, stems in (
        ("ASCII", ["tree", "house", "river"]),
        ("accented", ["größe", "baum", "été"]),
    ):
        if not (path := work / f"{name}-{rows}.csv").exists():
            texts(rows, [f"{stem}{n}" for n in range(20_000) for stem in stems]).to_csv(
                path, index=False
            )
        job, check = TEXTS.format(str(path)), "found.counts[:99].tolist()"
        starts = "", f"import sys; sys.path.insert(0, {str(installed(commit))!r})"
        jobs = [TIMED.format(prepare=start, job=job, check=check) for start in starts]
        found.append(race(f"Texts from CSV, {name}", jobs, rounds))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--users", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--texts", metavar="COMMIT", help="Read texts, beside this commit")
    arguments, work = parser.parse_args(), folder("", build="large-inputs")
    if arguments.texts:
        rows = text_races(work, arguments.rows, arguments.texts, arguments.rounds)
    else:
        rows = event_races(work, arguments.rows, arguments.users, arguments.rounds)
    print(table(("job", "CPU seconds", "the other's", "ratio", "peak MB", "the other's"), rows))


if __name__ == "__main__":
    main()
