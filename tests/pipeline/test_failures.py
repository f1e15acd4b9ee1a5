"""A run that is killed, or lacks disk or memory, fails and leaves the old output as it was."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path

import pytest

from support import BIN, attempt, run, skip_if_sanitised

PREPARING = ["load", "droplets", "hashtags", "qc", "normalize", "doublets", "pick", "hvg", "pca",
             "snn", "leiden", "confident"]
MERGING = ["bipartite", "eigcorrect", "align", "umap", "markers", "compare", "save"]
OLD = b"an earlier result"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def members(group):
    """The name of each living process in a group, by its id."""
    listing = subprocess.check_output(["ps", "-e", "-o", "pgid=,pid=,state=,comm="], text=True)
    rows = (line.split(maxsplit=3) for line in listing.splitlines())
    return {int(pid): name for pgid, pid, mode, name in rows if int(pgid) == group and mode != "Z"}


def heed_signals():
    """nohup and background jobs ignore these, and their children inherit that."""
    for number in [signal.SIGHUP, signal.SIGINT]:
        signal.signal(number, signal.SIG_DFL)


@contextmanager
def stalled_scmc(output, batches=None):
    """scmc with one of its halves running, whose first stage waits for input that never comes.

    That is the second half if there are batches."""
    Path(output).write_bytes(OLD)
    words = [*batches, "--matches", "/dev/stdin"] if batches else ["-"]
    stages = MERGING[:-1] if batches else PREPARING
    with subprocess.Popen([BIN / "scmc", "-q", "--force", *words, "-o", output],
                          stdin=subprocess.PIPE, text=True,
                          stderr=subprocess.PIPE, start_new_session=True,
                          preexec_fn=heed_signals) as job:
        try:
            wait_for(lambda: set(stages) < set(members(job.pid).values()))
            yield job
            assert job.wait(30) != 0
            wait_for(lambda: not members(job.pid))
            job.stderr_text = job.stderr.read()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(job.pid, signal.SIGKILL)
    assert Path(output).read_bytes() == OLD


@pytest.mark.parametrize("stage, number",
                         zip(PREPARING + MERGING, cycle([signal.SIGKILL, signal.SIGTERM])))
def test_killing_a_stage_ends_the_run(stage, number, base):
    with stalled_scmc("out.h5ad", base if stage in MERGING else None) as job:
        pids = wait_for(lambda: [pid for pid, name in members(job.pid).items() if name == stage])
        os.kill(pids[0], number)
    assert job.returncode == 128 + number
    assert os.listdir() == ["out.h5ad"]


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("merging", [False, True])
def test_a_signal_to_scmc_ends_every_stage(number, merging, base):
    with stalled_scmc("out.cells", base if merging else None) as job:
        wait_for(lambda: len(os.listdir()) == 1 + merging)
        job.send_signal(number)
    assert (job.returncode, job.stderr_text) == (-number, "")
    assert os.listdir() == ["out.cells"]


def test_a_signal_during_the_report_writes_no_output(base):
    os.mkfifo("page.html")  # with no reader, so report waits
    line = [BIN / "scmc", "-q", *base, "-o", "out.cells", "--report", "page.html"]
    with subprocess.Popen(line, start_new_session=True) as job:
        wait_for(lambda: "report" in members(job.pid).values())
        job.terminate()
    assert job.returncode == -signal.SIGTERM and not members(job.pid)
    assert os.listdir() == ["page.html"]


def on_small_disk(line, size="64k"):
    """Run a line with a small file system on the folder `disk`, and return what it printed."""
    Path("disk").mkdir()
    mounted = f"unshare --map-root-user --mount bash -c 'mount -t tmpfs -o size={size} none disk"
    if attempt(f"{mounted}'").returncode:
        pytest.skip("cannot mount a small file system")
    Path("line.sh").write_text(line)
    return run(f"{mounted} && bash -o pipefail line.sh'")


def test_full_disk(base):
    run("scmc {} {} -o result.cells", *base)
    commands = {
        "x.cells": "pick -o", "x.h5ad": "save --force", "x.tsv": "show matrix -o",
        "x.html": "report -o", "x.png": "plot --dpi 600 -o",
    }
    lines = [f"printf old > disk/{name}; {command} disk/{name} < result.cells; echo $?"
             for name, command in commands.items()]
    lines += ["save disk/folder/ < result.cells; echo $?", "ls -A disk", "cat disk/*"]
    done = on_small_disk("\n".join(lines))
    assert done.stdout.decode().split() == ["1"] * 6 + sorted(commands) + ["old" * 5]
    assert done.stderr.count("No space left on device") == 6


def test_a_stream_in_a_file_is_read_in_place():
    run("simulate --batches 3 --cells 5000 --genes 2000 --depth 200000 -o large.cells")
    run("TMPDIR=absent pool large.cells | cmp - <(cat large.cells | pool)")


def test_more_input_files_than_can_stay_open():
    run("simulate --batches 160 --cells 20 --genes 600 --depth 20000 -o all.cells")
    run("for b in {1..160}; do pick --where batch=batch$b all.cells -o $b.cells; done")
    run("cat {1..160}.cells | pool -o piped.cells")
    run("ulimit -n 150; pool {1..160}.cells | cmp - piped.cells")


def test_full_tmpdir():
    Path("out.cells").write_bytes(OLD)
    # 30 million entries: more than a program keeps in memory.
    source = "simulate -q --batches 3 --cells 5000 --genes 2000 --depth 200000"
    done = on_small_disk(f"{source} | TMPDIR=disk pool -o out.cells; echo $?; ls -A disk")
    assert done.stdout == b"1\n" and "set TMPDIR" in done.stderr
    assert Path("out.cells").read_bytes() == OLD
    assert sorted(os.listdir()) == ["disk", "line.sh", "out.cells"]


def test_full_tmpdir_under_a_report(base):
    line = "TMPDIR=disk scmc -q {} {} -o out.cells --report out.html; echo $?".format(*base)
    done = on_small_disk(line)
    assert done.stdout == b"1\n" and done.stderr.count("\n") == 1 and "set TMPDIR" in done.stderr
    assert sorted(os.listdir()) == ["disk", "line.sh"]


@pytest.mark.parametrize("limit", ["-v 100000", "-d 30000", "-f 64"])
def test_limits_on_memory_and_file_size(base, limit):
    skip_if_sanitised()
    Path("out.h5ad").write_bytes(OLD)
    done = attempt(f"ulimit {limit}; scmc -q --force --threads 16 {{}} {{}} -o out.h5ad", *base)
    assert done.returncode != 0 and done.stderr
    assert Path("out.h5ad").read_bytes() == OLD
    assert os.listdir() == ["out.h5ad"]
