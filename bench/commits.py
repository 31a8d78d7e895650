"""Any commit of this repository, built beside the installed zipfvec."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from records import RESULTS


def _git(*arguments: str) -> bytes:
    done = subprocess.run(["git", "-C", RESULTS.parent, *arguments], stdout=subprocess.PIPE)
    if done.returncode:
        raise SystemExit(done.returncode)
    return done.stdout


def installed(commit: str) -> Path:
    """A folder with the commit's package, and its programs in `bin`. It is built only once."""
    name = _git("rev-parse", "--verify", f"{commit}^{{commit}}").decode().strip()
    folder = RESULTS / "commits" / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        print(f"Building {commit}", file=sys.stderr)
        with TemporaryDirectory(dir=folder.parent) as source:
            subprocess.run(["tar", "-x", "-C", source], input=_git("archive", name), check=True)
            built = Path(source, "installed")
            pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps"]
            subprocess.run([*pip, "--target", built, source], check=True)
            built.rename(folder)
    return folder
