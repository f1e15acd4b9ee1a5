"""Times every program, alone and in the pipeline, on simulated cells.

Alone, a program reads a file and writes a file. "x cat" is its time over that of cat copying the
larger of the two, and "x scanpy" its time over that of the like step in scanpy, if the given
Python has scanpy. Memory is a program's peak, or the peak of a pipeline's processes together.
The large input needs about 20 GB under TMPDIR.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = {"small": (2, 1000), "large": (10, 10000)}  # batches, and cells in each
PREPARE = ["qc", "normalize", "hvg", "pca", "snn", "leiden", "confident"]
INTEGRATE = ["bipartite", "eigcorrect", "align"]
CLUSTER = ["snn", "leiden -r 0.5", "umap", "markers"]
PEAKS, PEAK_SPACING = 10000, 2000  # as simulate lays them out on chr1


def chain(first, commands, prefix=""):
    """Steps that each read what the one before wrote."""
    outputs = [prefix + command.split()[0] for command in commands]
    return list(zip(commands, [first] + outputs, outputs))


def steps(batches, cells):
    """Each step's command, input and output, after those that make its input."""
    simulate = f"simulate --batches {batches} --cells {cells} --types 12 --missing 2"
    return [
        (f"{simulate} --genes 16000 --depth 4000", None, "simulate"),
        ("save counts.h5ad", "simulate", "counts.h5ad"),
        ("save tenx/", "simulate", "tenx/matrix.mtx.gz"),
        ("load tenx/", None, "load-tenx"),
        ("load --batch batch counts.h5ad", None, "load"),
        *chain("load", PREPARE + INTEGRATE),
        *chain("align", CLUSTER, "joint-"),
        ("pool", "hvg", "pool"),
        ("unpool", "align", "unpool"),
        ("pick --where type!=type1", "align", "pick"),
        ("show embedding", "align", "show-embedding"),
        ("show cells", "align", "show-cells"),
        ("annotate --columns type show-cells", "align", "annotate"),
        *[(command, "joint-markers", command.split()[0]) for command in [
            "metrics --label type", "compare", "aggregate", "pseudotime --root 0",
            "plot --format png", "report"]],
        ("save result.h5ad", "joint-markers", "result.h5ad"),
        (f"simulate brem --batches 1 --cells {batches * cells}", None, "cite"),
        ("brem -k 4", "cite", "brem"),
        (f"{simulate} --modality peaks --genes {PEAKS}", None, "atac"),
        ("genescore --genes genes.bed", "atac", "genescore"),
        ("kmers --genome genome.fa", "atac", "kmers"),
    ]


def write_genome():
    """A random sequence under the simulated peaks, with a gene at every tenth peak."""
    length = (PEAKS + 2) * PEAK_SPACING
    bases = random.Random(0).randbytes(length).translate(b"ACGT" * 64)
    Path("genome.fa").write_bytes(b">chr1\n" + bases + b"\n")
    starts = range(0, length - PEAK_SPACING, 10 * PEAK_SPACING)
    Path("genes.bed").write_text("".join(f"chr1\t{at}\t{at + 900}\tg{at}\t0\t+\n" for at in starts))


def run_alone(command, source, product):
    """Seconds, and megabytes. GNU time measures the memory, since a child inherits our peak."""
    start = time.perf_counter()
    with open(source or os.devnull, "rb") as stdin, open(product, "wb") as stdout:
        subprocess.run(["time", "-f", "%M", "-o", "peak", *command.split()],
                       stdin=stdin, stdout=stdout, check=True)
    return time.perf_counter() - start, int(Path("peak").read_text()) / 1024


def resident_megabytes(shell):
    pages = 0
    try:
        for pid in Path(f"/proc/{shell}/task/{shell}/children").read_text().split():
            pages += int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    except OSError:  # one has just ended
        pass
    return pages * os.sysconf("SC_PAGESIZE") / 2**20


def run_pipeline(commands):
    line = " | ".join(f"{command} -q" for command in commands)
    start, peak = time.perf_counter(), 0
    job = subprocess.Popen(["bash", "-o", "pipefail", "-c", line], stdout=subprocess.DEVNULL)
    while job.poll() is None:
        peak = max(peak, resident_megabytes(job.pid))
        time.sleep(0.01)
    if job.returncode:
        sys.exit(f"failed: {line}")
    return time.perf_counter() - start, peak


def scanpy_seconds(python):
    """The time of each of scanpy's steps, by the name of our output."""
    probe = [python, "-c", "import scanpy"]
    if not python or subprocess.run(probe, capture_output=True).returncode:
        print("no scanpy to compare with: set SCANPY_PYTHON")
        return {}
    peer = Path(__file__).with_name("scanpy_steps.py")
    return json.loads(subprocess.check_output([python, "-Wignore", peer, "counts.h5ad"]))


def print_row(label, seconds, megabytes, *others):
    ratios = "".join(f"{seconds / other:10.2f}" if other else f"{'-':>10}" for other in others)
    print(f"{label[:44]:45}{seconds:8.3f}{megabytes:7.0f}{ratios}", flush=True)


def bench(size, options):
    batches, cells = SIZES[size]
    print(f"\n{size}: {batches * cells} cells in {batches} batches, best of {options.runs}")
    write_genome()
    rows = []
    for command, source, product in steps(batches, cells):
        stdout = "stdout" if command.startswith("save") else product
        best = min(run_alone(f"{command} -q", source, stdout) for _ in range(options.runs))
        larger = max(filter(None, [source, product]), key=os.path.getsize)
        copying = min(run_alone("cat", larger, "copy")[0] for _ in range(options.runs))
        rows.append((command + " (joint)" * product.startswith("joint-"), *best, copying, product))

    peer = scanpy_seconds(options.scanpy)
    print(f"{'':45}{'seconds':>8}{'MB':>7}{'x cat':>10}{'x scanpy':>10}")
    for *row, product in rows:
        print_row(*row, peer.get(product))
    embed = ["load --batch batch counts.h5ad"] + PREPARE + INTEGRATE
    for label, commands, alike in [
        ("to the embedding (scanpy: uncorrected)", embed + ["show embedding"], "to pca"),
        ("on through leiden and umap", embed + CLUSTER[:3] + ["show embedding"], "to umap"),
        ("on through markers and save", embed + CLUSTER + ["save result.h5ad"], None),
    ]:
        best = min(run_pipeline(commands) for _ in range(options.runs))
        print_row(label, *best, run_alone("cat", "counts.h5ad", "copy")[0], peer.get(alike))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default="bin")
    parser.add_argument("--scanpy", metavar="PYTHON", help="a Python that has scanpy")
    parser.add_argument("--size", choices=SIZES, help="only this input")
    parser.add_argument("--runs", type=int, default=1, help="report the best of this many")
    options = parser.parse_args()
    os.environ["PATH"] = f"{options.bin.resolve()}{os.pathsep}{os.environ['PATH']}"
    for size in [options.size] if options.size else SIZES:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            bench(size, options)
            os.chdir("/")


if __name__ == "__main__":
    main()
