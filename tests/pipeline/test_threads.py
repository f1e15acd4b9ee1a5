"""A program, BLAS included, starts the threads that it is allowed and no more."""

import os
import subprocess
from pathlib import Path

import pytest

from support import BIN, attempt, run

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


def test_a_program_runs_on_every_cpu_that_it_is_allowed():
    stream = run("simulate --batches 1 --cells 2000 --genes 500 | normalize | hvg").stdout
    command = [BIN / "pca", "--threads", "2", "-o", "out.cells"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as pca:
        pca.stdin.write(stream)
        pca.stdin.flush()
        assert b"components hold" in pca.stderr.readline()
        masks = [os.sched_getaffinity(int(task)) for task in os.listdir(f"/proc/{pca.pid}/task")]
        pca.communicate()
    assert masks == [os.sched_getaffinity(0)] * 2


STAGES = "qc normalize hvg pca snn leiden confident umap bipartite".split()


@pytest.mark.parametrize("cells, threads", [("300,900,200,700,400", 2), ("500,600,550", 8)])
def test_batches_side_by_side_give_the_bytes_and_messages_of_a_pipe(cells, threads):
    run(f"simulate --cells {cells} --genes 1000 -o 0.cells")
    for step, stage in enumerate(STAGES):
        piped = run(f"cat {step}.cells | {stage} --threads 1")
        apart = run(f"{stage} --threads {threads} {step}.cells -o {step + 1}.cells")
        assert Path(f"{step + 1}.cells").read_bytes() == piped.stdout, stage
        assert apart.stderr == piped.stderr, stage


def test_of_batches_side_by_side_the_first_to_fail_is_named():
    run("simulate --cells 300,300,300,300,300,300 --genes 500 -o all.cells")
    run("pick --where batch=batch1 all.cells | normalize | hvg > ready.cells")
    run("pick --where batch!=batch1 all.cells | normalize > bare.cells")
    done = attempt("pca --threads 6 ready.cells bare.cells -o out.cells")
    assert done.returncode == 1 and not Path("out.cells").exists()
    first, second = done.stderr.splitlines()
    assert first.startswith("pca: batch1: 40 components")
    assert second == 'pca: no variable features in batch "batch2": run hvg first'


def test_a_matrix_that_is_passed_on_as_it_is_read_arrives_whole():
    run("simulate --cells 1500,900 --genes 3000 -o in.cells")
    run("normalize --threads 1 in.cells -o file.cells")
    assert run("cat in.cells | normalize | cat").stdout == Path("file.cells").read_bytes()
    run("cat in.cells | normalize > piped.cells")
    assert Path("piped.cells").read_bytes() == Path("file.cells").read_bytes()
    assert run("show matrix --counts file.cells").stdout == run("show matrix in.cells").stdout
