"""Runs commands and pipelines, and measures their time, memory and use of TMPDIR."""

import math
import os
import resource
import signal
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float  # the peak of all its processes together
    temporary: float = 0  # the same, of their files under TMPDIR
    stages: tuple = ()  # a Cost for each process
    stopped: bool = False  # at its limit, so the times are less than it needs


class Failure(Exception):
    """A command failed. The text is what it said."""


def descendants(pid):
    with suppress(OSError):  # it has just ended
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            yield child
            yield from descendants(child)


def holdings(processes):
    """The bytes that their descendants hold in memory, and in unnamed files."""
    resident, stored = 0, {}
    for child in (child for process in processes for child in descendants(process.pid)):
        with suppress(OSError):
            pages = int(Path(f"/proc/{child}/statm").read_text().split()[1])
            resident += pages * os.sysconf("SC_PAGESIZE")
            files = map(os.stat, Path(f"/proc/{child}/fd").iterdir())
            stored |= {file.st_ino: 512 * file.st_blocks for file in files if not file.st_nlink}
    return resident, sum(stored.values())


def watch(processes, done, samples):
    while not done.wait(0.05):
        samples.append(holdings(processes))


def run(commands, source=None, product=None):
    """The cost of a pipeline. GNU time finds each peak, since a child would inherit ours."""
    processes, samples, done = [], [], threading.Event()
    with open(source or os.devnull, "rb") as stdin, open(product or os.devnull, "wb") as stdout:
        start = time.perf_counter()
        for i, command in enumerate(commands):
            timer = ["time", "-f", "%e %M", "-o", f"cost{i}"]
            sink = stdout if i == len(commands) - 1 else subprocess.PIPE
            with open(f"log{i}", "wb") as log:
                processes.append(subprocess.Popen(timer + command, 0, None, stdin, sink, log))
            stdin.close()
            stdin = processes[-1].stdout
    watcher = threading.Thread(target=watch, args=(processes, done, samples), daemon=True)
    watcher.start()
    ends = [os.wait4(process.pid, 0) for process in processes]
    seconds = time.perf_counter() - start
    done.set()
    watcher.join()

    if any(status for _, status, _ in ends):
        said = "".join(Path(f"log{i}").read_text() for i in range(len(ends)))
        raise Failure(f"{said}{commands}")
    stages = []
    for i, (_, _, usage) in enumerate(ends):
        elapsed, kilobytes = map(float, Path(f"cost{i}").read_text().split())
        stages.append(Cost(elapsed, usage.ru_utime + usage.ru_stime, kilobytes * 1024 / 1e6))
    resident, stored = (max(column) / 1e6 for column in zip((0, 0), *samples))
    megabytes = max(resident, *(stage.megabytes for stage in stages))
    return Cost(seconds, sum(stage.cpu for stage in stages), megabytes, stored, tuple(stages))


def run_peer(command, limit):
    """The cost of a peer's step, which is stopped after `limit` seconds of CPU time. The peer
    prints its CPU time so far when it has prepared, and then the step's wall and CPU time."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as peer:
        if prepared := peer.stdout.readline():
            start, most = time.perf_counter(), math.ceil(float(prepared) + limit)
            resource.prlimit(peer.pid, resource.RLIMIT_CORE, (0, 0))
            resource.prlimit(peer.pid, resource.RLIMIT_CPU, (most, most + 5))
        times = peer.stdout.read().split()
    if peer.returncode == -signal.SIGXCPU:
        return Cost(time.perf_counter() - start, limit, 0, stopped=True)
    if peer.returncode:
        raise Failure(command)
    return Cost(*map(float, times), 0)
