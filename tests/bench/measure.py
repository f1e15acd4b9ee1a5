"""Runs commands and pipelines, and measures their time, memory and use of TMPDIR."""

import os
import subprocess
import sys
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


def holdings(pid):
    """The bytes that the children of a process hold in memory, and in unnamed files."""
    resident = stored = 0
    with suppress(OSError):  # one has just ended
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            pages = int(Path(f"/proc/{child}/statm").read_text().split()[1])
            resident += pages * os.sysconf("SC_PAGESIZE")
            files = map(os.stat, Path(f"/proc/{child}/fd").iterdir())
            stored += sum(512 * file.st_blocks for file in files if not file.st_nlink)
    return resident, stored


def watch(processes, done, samples):
    while not done.wait(0.05):
        samples.append([sum(column) for column in zip(*(holdings(p.pid) for p in processes))])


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
        sys.exit("".join(Path(f"log{i}").read_text() for i in range(len(ends))) + f"{commands}")
    stages = []
    for i, (_, _, usage) in enumerate(ends):
        elapsed, kilobytes = map(float, Path(f"cost{i}").read_text().split())
        stages.append(Cost(elapsed, usage.ru_utime + usage.ru_stime, kilobytes * 1024 / 1e6))
    resident, stored = (max(column) / 1e6 for column in zip((0, 0), *samples))
    megabytes = max(resident, *(stage.megabytes for stage in stages))
    return Cost(seconds, sum(stage.cpu for stage in stages), megabytes, stored, tuple(stages))
