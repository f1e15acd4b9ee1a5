"""Times every program, alone and in the pipeline, on simulated cells.

Alone, a program reads a file, and its output is thrown away. "x cat" is its time over that of cat
reading the larger of its input and output, "x peer" its time over that of the like step in scanpy
or R, and "threads" the median of its time on one thread over its time on all.
The large input needs about 20 GB under TMPDIR, and the shape million 35 GB.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

import measure

HERE = Path(__file__).resolve().parent
SIZES = {"small": (2, 1000), "large": (10, 10000)}  # batches, and cells in each
SIMULATE, DROPLETS = "simulate --types 12 --missing 2", "--genes 16000 --depth 2700"
SHAPES = {
    "tenth": f"--batches 10 --cells 10000 {DROPLETS}",
    "million": f"--batches 100 --cells 10000 {DROPLETS}",
    "lopsided": f"--cells 200000,2000 {DROPLETS}",
    "many": f"--batches 500 --cells 200 {DROPLETS}",
    "deep": "--batches 4 --cells 2500 --genes 16000 --depth 100000",
    "peaks": "--batches 2 --cells 5000 --modality peaks --genes 200000 --depth 10000",
}
PREPARE = ["qc", "normalize", "hvg", "pca", "snn", "leiden", "confident"]
INTEGRATE = ["bipartite", "eigcorrect", "align"]
CLUSTER = ["snn", "leiden -r 0.5", "umap", "markers"]
TO_THE_END = PREPARE + INTEGRATE + CLUSTER + ["save result.h5ad"]
PEAKS, PEAK_SPACING = 10000, 2000  # as simulate lays them out on chr1


def chain(first, commands, prefix=""):
    """Steps that each read what the one before wrote."""
    outputs = [prefix + command.split()[0] for command in commands]
    return list(zip(commands, [first] + outputs, outputs))


def steps(batches, cells):
    """Each step's command, input and output, after those that make its input."""
    simulate = f"{SIMULATE} --batches {batches} --cells {cells}"
    return [
        (f"{simulate} {DROPLETS}", None, "simulate"),
        ("save counts.h5ad", "simulate", "counts.h5ad"),
        ("save tenx/", "simulate", "tenx/matrix.mtx.gz"),
        ("sheet samples.csv", None, "sheet"),
        ("load tenx/", None, "load-tenx"),
        ("load --batch batch counts.h5ad", None, "load"),
        *chain("load", PREPARE + INTEGRATE),
        ("load raw/", None, "load-raw"),
        ("droplets", "load-raw", "droplets"),
        ("load tags/", None, "load-tags"),
        ("hashtags", "load-tags", "hashtags"),
        ("doublets", "qc", "doublets"),
        ("score --sets sets.gmt", "hvg", "score"),
        ("ignore --columns set0", "score", "ignore"),
        *chain("align", CLUSTER, "joint-"),
        ("place --onto align --label type", "normalize", "place"),
        ("corrected --genes gene1,gene2", "align", "corrected"),
        ("pool", "hvg", "pool"),
        ("unpool", "align", "unpool"),
        ("pick --where type!=type1", "align", "pick"),
        ("show embedding", "align", "show-embedding"),
        ("show cells", "align", "show-cells"),
        ("annotate --columns type show-cells", "align", "annotate"),
        *[(command, "joint-markers", command.split()[0]) for command in [
            "metrics --label type", "aggregate", "pseudotime --min-density 0 --root 0",
            "label --markers sets.gmt --as name", "plot --format png", "report"]],
        ("annotate --on batch sides.csv", "joint-markers", "sides"),
        ("compare --by condition", "sides", "compare"),
        ("enrich --sets sets.gmt", "compare", "enrich"),
        ("save result.h5ad", "joint-markers", "result.h5ad"),
        (f"simulate brem --batches 1 --cells {batches * cells}", None, "cite"),
        ("brem -k 4", "cite", "brem"),
        (f"{simulate} --modality peaks --genes {PEAKS}", None, "atac"),
        ("genescore --genes genes.bed", "atac", "genescore"),
        ("kmers --genome genome.fa", "atac", "kmers"),
    ]


def write_tags(cells, tags=8):
    """A pool of hashed cells, of which a twentieth has a second tag."""
    rng = np.random.default_rng(0)
    mean = np.full((tags, cells), 10.0)
    mean[rng.integers(0, tags, cells), np.arange(cells)] = 300
    mean[rng.integers(0, tags, cells // 20), np.arange(cells // 20)] = 300
    counts = rng.poisson(mean * rng.lognormal(0, 0.4, mean.shape))
    Path("tags").mkdir()
    scipy.io.mmwrite("tags/matrix.mtx", scipy.sparse.coo_matrix(counts))
    Path("tags/barcodes.tsv").write_text("".join(f"c{i}\n" for i in range(cells)))
    Path("tags/features.tsv").write_text(
        "".join(f"t{t}\tt{t}\tMultiplexing Capture\n" for t in range(tags)))


def write_side_files(batches, cells):
    """What the programs read besides the stream. The raw matrix has one batch's cells among 20
    times as many empty droplets, and the random genome a gene at every tenth peak."""
    write_tags(batches * cells)
    raw = f"simulate --cells {cells},{10 * cells},{10 * cells} --genes 16000 --depth 2700,20,120"
    measure.run([raw.split(), ["save", "raw/"]])
    Path("sets.gmt").write_text("".join(
        f"set{s}\t-\t" + "\t".join(f"gene{g}" for g in range(s + 1, 16000, 100)) + "\n"
        for s in range(50)))
    Path("sides.csv").write_text(
        "batch,condition\n" + "".join(f"batch{b + 1},{'ab'[b % 2]}\n" for b in range(batches)))
    Path("samples.csv").write_text("sample,path\nall,tenx\n")
    length = (PEAKS + 2) * PEAK_SPACING
    bases = random.Random(0).randbytes(length).translate(b"ACGT" * 64)
    Path("genome.fa").write_bytes(b">chr1\n" + bases + b"\n")
    starts = range(0, length - PEAK_SPACING, 10 * PEAK_SPACING)
    Path("genes.bed").write_text("".join(f"chr1\t{at}\t{at + 900}\tg{at}\t0\t+\n" for at in starts))


def best(options, commands, source=None):
    words = [f"{command} -q".split() for command in commands]
    return min(measure.run(words, source) for _ in range(options.runs))


def cat_seconds(path):
    return min(measure.run([["cat"]], path).seconds for _ in range(2))


def scanpy_seconds(python):
    """The time of each of scanpy's steps, by the name of our output."""
    probe = [python, "-c", "import scanpy"]
    if not python or subprocess.run(probe, capture_output=True).returncode:
        print("no scanpy to compare with: set SCANPY_PYTHON")
        return {}
    peer = [python, "-Wignore", HERE / "scanpy_steps.py", "counts.h5ad"]
    return json.loads(subprocess.check_output(peer))


def r_seconds(rscripts):
    """The same for the peers in R."""
    seconds = {}
    for rscript in rscripts:
        seconds |= json.loads(subprocess.check_output([rscript, HERE / "r_steps.R"]))
    return seconds


def print_heading(title, *ratios):
    columns = "".join(f"{name:>9}" for name in ("seconds", "CPU", "MB", *ratios))
    print(f"\n{title:45}{columns}")


def print_row(label, cost, *ratios):
    shown = "".join(f"{ratio:9.2f}" if ratio else f"{'-':>9}" for ratio in ratios)
    figures = f"{cost.seconds:9.3f}{cost.cpu:9.3f}{cost.megabytes:9.0f}"
    print(f"{label[:44]:45}{figures}{shown}", flush=True)


def over(cost, seconds):
    return seconds and cost.seconds / seconds


def print_stages(title, commands, cost):
    print_heading(title, "% of CPU")
    for command, stage in zip(commands, cost.stages):
        print_row(command, stage, 100 * stage.cpu / cost.cpu)
    print_row(f"together, with {cost.temporary:.0f} MB under TMPDIR", cost, 100)


def time_alone(options, command, source, product):
    """Its cost, cat's time, and the gain from threads. Runs take turns, as the machine drifts."""
    measure.run([command.split()], source, None if command.startswith("save") else product)
    larger = max(filter(None, [source, product]), key=os.path.getsize)
    pairs = [
        [measure.run([f"{command} -q {flag}".split()], source) for flag in ("--threads 1", "")]
        for _ in range(options.runs)
    ]
    gain = statistics.median(single.seconds / every.seconds for single, every in pairs)
    return min(every for _, every in pairs), cat_seconds(larger), gain


def time_pipelines(options, peer):
    embed = ["load --batch batch counts.h5ad"] + PREPARE + INTEGRATE
    copying = cat_seconds("counts.h5ad")
    lines = [
        ("to the embedding (scanpy: uncorrected)", embed + ["show embedding"], peer.get("to pca")),
        ("on to umap", embed + CLUSTER[:3] + ["show embedding"], peer.get("to umap")),
    ]
    print_heading("pipelines", "x cat", "x peer")
    if options.rscript:
        cells = Path("show-cells").read_text().splitlines()[1:]
        Path("batches").write_text("".join(line.split("\t")[0] + "\n" for line in cells))
        other = measure.run([[options.rscript, HERE / "bpcells.R", "counts.h5ad", "batches"]])
        print_row("BPCells with Harmony", other, over(other, copying), None)
        lines.append(("to the embedding (BPCells with Harmony)", lines[0][1], other.seconds))
    for label, commands, seconds in lines:
        cost = best(options, commands)
        print_row(label, cost, over(cost, copying), over(cost, seconds))
    print_stages("in one pipeline", embed[:1] + TO_THE_END, best(options, embed[:1] + TO_THE_END))


def bench_size(name, options):
    batches, cells = SIZES[name]
    print(f"\n{name}: {batches * cells} cells in {batches} batches, best of {options.runs}")
    write_side_files(batches, cells)
    wanted = [step for step in steps(batches, cells) if options.slow or "kmers" not in step[0]]
    rows = [(step, time_alone(options, *step)) for step in wanted]
    peer = scanpy_seconds(options.scanpy) | r_seconds(options.r_peers)
    print_heading("alone", "x cat", "x peer", "threads")
    for (command, _, product), (cost, copying, gain) in rows:
        label = command + " (joint)" * product.startswith("joint-")
        ratios = over(cost, copying), over(cost, peer.get(product)), gain
        print_row(label, cost, *ratios)
    timed = {command.split()[0] for (command, _, _), _ in rows} | {"scmc", "cellpipe"}
    for program in sorted(set(os.listdir(options.bin)) - timed):
        print(f"{program} is not timed")
    time_pipelines(options, peer)


def bench_shape(name, options):
    measure.run([f"{SIMULATE} {SHAPES[name]}".split()], product="simulate")
    title = f"{name}, a stream of {os.path.getsize('simulate') / 1e6:.0f} MB"
    print_stages(title, TO_THE_END, best(options, TO_THE_END, "simulate"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=lambda path: Path(path).resolve(), default="bin")
    parser.add_argument("--scanpy", metavar="PYTHON", help="a Python that has scanpy")
    parser.add_argument("--rscript", metavar="PATH", help="an Rscript that has BPCells and harmony")
    parser.add_argument("--r-peers", metavar="PATH", action="append", default=[],
                        help="an Rscript that has DropletUtils, Seurat or limma; may be repeated")
    parser.add_argument("--runs", type=int, default=1, help="report the best of this many")
    parser.add_argument("--no-kmers", dest="slow", action="store_false",
                        help="leave out the slowest program")
    parser.add_argument("inputs", nargs="*", metavar="INPUT", default=list(SIZES),
                        help=f"{', '.join(SIZES)} (the default), or for the whole pipeline alone "
                        f"one of the shapes {', '.join(SHAPES)}")
    options = parser.parse_args()
    for name in set(options.inputs) - {*SIZES, *SHAPES}:
        parser.error(f"no input is named {name}")
    os.environ["PATH"] = f"{options.bin}{os.pathsep}{os.environ['PATH']}"
    for name in options.inputs:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            (bench_size if name in SIZES else bench_shape)(name, options)
            os.chdir("/")


if __name__ == "__main__":
    main()
