"""Train over TCP between hosts in network namespaces, kill one host's rank, and resume.

It needs root, iproute2 and MPICH's mpiexec. The namespaces have no way out, and are removed after.
"""

import argparse
import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from records import find_program
from tasks import google
from workloads import PAPER
from zipfvec import Word2Vec
from zipfvec.io.figures import to_json

HOSTS = {f"zipfvec-{os.getpid()}-{n}": f"10.77.0.{n}" for n in (1, 2)}


def ip(command: str) -> str:
    return subprocess.check_output([find_program("ip"), *command.split()], text=True)


@contextmanager
def network() -> Iterator[None]:
    with ExitStack() as removals:
        for host in HOSTS:
            ip(f"netns add {host}")
            removals.callback(ip, f"netns delete {host}")
        ip("link add eth0 netns {} type veth peer name eth0 netns {}".format(*HOSTS))
        for host, address in HOSTS.items():
            ip(f"-n {host} address add {address}/24 dev eth0")
            for device in ("lo", "eth0"):
                ip(f"-n {host} link set {device} up")
        while not all("state UP" in ip(f"-n {host} link show eth0") for host in HOSTS):
            time.sleep(0.1)
        yield


def megabytes_sent(host: str) -> float:
    return json.loads(ip(f"-n {host} -j -s link show eth0"))[0]["stats64"]["tx"]["bytes"] / 1e6


def launch(corpus: str, folder: Path) -> subprocess.Popen[bytes]:
    """mpiexec starts on the first host, and reaches both through a stand-in for rsh."""
    shell = folder / "rsh"
    cases = "".join(f"{address}) host={host};; " for host, address in HOSTS.items())
    enter = f'exec {find_program("ip")} netns exec $host sh -c "$*"'
    shell.write_text(f"#!/bin/sh\ncase $1 in {cases}esac\nshift\n{enter}\n")
    shell.chmod(0o755)
    first, addresses = next(iter(HOSTS)), list(HOSTS.values())
    return subprocess.Popen(
        [
            *(find_program("ip"), "netns", "exec", first, find_program("mpiexec"), "-n", "2"),
            *("-launcher", "rsh", "-launcher-exec", shell, "-hosts", ",".join(addresses)),
            *("-localhost", addresses[0], find_program("zipfvec"), "train", corpus, "--mpi"),
            *(f"--{name.replace('_', '-')}={value}" for name, value in PAPER.settings.items()),
            *("--workers=1", "--quiet", "--checkpoint", folder / "run", "--save", folder / "model"),
        ],
        env=os.environ | {"FI_PROVIDER": "tcp", "UCX_TLS": "tcp,self"},
        stdout=subprocess.DEVNULL,
    )


def kill_rank(host: str) -> None:
    for process in ip(f"netns pids {host}").split():
        if b"--mpi" in Path("/proc", process, "cmdline").read_bytes():
            os.kill(int(process), signal.SIGKILL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    corpus, second = parser.parse_args().corpus, list(HOSTS)[1]
    with network(), TemporaryDirectory() as whole, TemporaryDirectory() as killed:
        start = time.perf_counter()
        if launch(corpus, Path(whole)).wait():
            raise SystemExit("the job failed")
        figures: dict[str, object] = {"seconds": round(time.perf_counter() - start, 1)}
        figures["MB sent by a host"] = round(megabytes_sent(second))
        job = launch(corpus, Path(killed))
        while job.poll() is None and not Path(killed, "run").exists():
            time.sleep(0.02)
        time.sleep(0.5)
        kill_rank(second)
        start = time.perf_counter()
        figures["status when killed"] = job.wait()
        figures["seconds until it ended"] = round(time.perf_counter() - start, 1)
        figures["epochs kept"] = len(Word2Vec.load(Path(killed, "run")).losses)
        figures["status when resumed"] = launch(corpus, Path(killed)).wait()
        one, other = (Word2Vec.load(Path(folder, "model")).wv for folder in (whole, killed))
    figures["same vectors"] = bool((one.vectors == other.vectors).all())
    figures["analogy"] = round(google(other), 1)
    print(to_json(figures))


if __name__ == "__main__":
    main()
