"""A program, BLAS included, starts the threads that it is allowed and no more."""

import os
import subprocess
from pathlib import Path

import pytest

from support import BIN, run

ONE_CPU = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]


@pytest.mark.parametrize(
    "launcher, options, threads",
    [
        ([], ["--threads", "1"], 1),
        (["env", "OMP_NUM_THREADS=1"], [], 1),
        (["env", "OPENBLAS_NUM_THREADS=8"], ["--threads", "1"], 1),
        (ONE_CPU, [], 1),
        (["env", "OMP_NUM_THREADS=1"], ["--threads", "3"], 3),
    ],
)
def test_threads_after_a_batch(launcher, options, threads):
    stream = run("simulate --batches 1 --cells 2000 --genes 500 | normalize | hvg").stdout
    command = ["env", "-u", "OMP_NUM_THREADS", *launcher, BIN / "pca", *options, "-o", "out.cells"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as pca:
        pca.stdin.write(stream)
        pca.stdin.flush()
        # It has done the batch, and now waits for more.
        assert b"components hold" in pca.stderr.readline()
        found = len(list(Path(f"/proc/{pca.pid}/task").iterdir()))
        pca.communicate()
    assert (found, pca.returncode) == (threads, 0)
