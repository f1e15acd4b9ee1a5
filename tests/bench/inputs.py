"""What the benchmark runs, and the files that it runs on."""

import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.io
import scipy.sparse

import measure

SIZES = {"small": (4, 500), "large": (10, 10000)}  # batches, and cells in each
SIMULATE, DROPLETS = "simulate --types 12 --missing 2", "--genes 16000 --depth 2700"
PREPARE = ["qc", "normalize", "hvg", "pca", "snn", "leiden", "confident"]
INTEGRATE = ["bipartite", "eigcorrect", "align"]
CLUSTER = ["snn", "leiden -r 0.5", "umap", "markers"]
THROUGH_MARKERS = PREPARE + INTEGRATE + CLUSTER
PEAKS, PEAK_SPACING = 10000, 2000  # as simulate lays them out on chr1


class Shape(NamedTuple):
    """An input for the pipeline through markers."""

    flags: str  # of simulate
    then: tuple = ("save result.h5ad",)  # timed on the result; with none, simulate is piped in
    smaller: str = ""  # the shape whose times it is set against


GROWING = "metrics --label type", "compare", "compare --by condition"
SHALLOW = "--genes 16000 --depth 590"  # 500 entries a cell
SHAPES = {
    "tenth": Shape(f"--batches 10 --cells 10000 {DROPLETS}", GROWING),
    "million": Shape(f"--batches 100 --cells 10000 {DROPLETS}", GROWING, "tenth"),
    "fifth": Shape(f"--batches 100 --cells 10000 {SHALLOW}", ()),
    "five-million": Shape(f"--batches 500 --cells 10000 {SHALLOW}", (), "fifth"),
    "lopsided": Shape(f"--cells 200000,2000 {DROPLETS}"),
    "many": Shape(f"--batches 500 --cells 200 {DROPLETS}"),
    "deep": Shape("--batches 4 --cells 2500 --genes 16000 --depth 100000"),
    "peaks": Shape("--batches 2 --cells 5000 --modality peaks --genes 200000 --depth 10000"),
}


def chain(first, commands, prefix=""):
    """Steps that each read what the one before wrote."""
    outputs = [prefix + command.split()[0] for command in commands]
    return list(zip(commands, [first] + outputs, outputs))


def steps(batches, cells):
    """Each step's command, input and output, after those that make its input. The output's name
    is also that of its peer."""
    simulate = f"{SIMULATE} --batches {batches} --cells {cells}"
    return [
        (f"{simulate} {DROPLETS}", None, "simulate"),
        ("save counts.h5ad", "simulate", "counts.h5ad"),
        ("save --compress small.h5ad", "simulate", "small.h5ad"),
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
        ("compare", "joint-markers", "compare-batches"),
        ("annotate --on batch sides.csv", "joint-markers", "sides"),
        ("compare --by condition", "sides", "compare"),
        ("enrich --sets sets.gmt", "compare", "enrich"),
        ("save result.h5ad", "sides", "result.h5ad"),
        (f"simulate brem --batches 1 --cells {batches * cells}", None, "cite"),
        ("brem -k 4", "cite", "brem"),
        (f"{simulate} --modality peaks --genes {PEAKS}", None, "atac"),
        ("genescore --genes genes.bed", "atac", "genescore"),
        ("kmers --genome genome.fa", "atac", "kmers"),
    ]


def spent(all_steps, done):
    """The files that nothing reads after the first `done` steps, not even a peer."""
    needed = {"simulate", "counts.h5ad", "tenx/matrix.mtx.gz", "show-cells", "aggregate",
              "result.h5ad"}
    for command, source, _ in all_steps[done:]:
        needed |= {source, *command.split()[1:]}
    products = {product for _, _, product in all_steps[:done]} - needed
    return [*map(Path, products), *Path().glob("other-*.h5ad")]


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


def write_sides(batches):
    """Two conditions, of every other batch."""
    Path("sides.csv").write_text(
        "batch,condition\n" + "".join(f"batch{b + 1},{'ab'[b % 2]}\n" for b in range(batches)))


def write_folders(batches):
    """A gzipped folder for each simulated batch, and sheet.csv for them. Returns their paths."""
    names = [f"batch{b + 1}" for b in range(batches)]
    for name in names:
        measure.run([["pick", "--where", f"batch={name}"], ["save", f"{name}/"]], "simulate")
    Path("sheet.csv").write_text("sample,path,condition\n" + "".join(
        f"{name},{name},{'ab'[b % 2]}\n" for b, name in enumerate(names)))
    return names


def write_side_files(batches, cells):
    """What the programs read besides the stream. The raw matrix has one batch's cells among 20
    times as many empty droplets, and the random genome a gene at every tenth peak."""
    write_tags(batches * cells)
    raw = f"simulate --cells {cells},{10 * cells},{10 * cells} --genes 16000 --depth 2700,20,120"
    measure.run([raw.split(), ["save", "raw/"]])
    Path("sets.gmt").write_text("".join(
        f"set{s}\t-\t" + "\t".join(f"gene{g}" for g in range(s + 1, 16000, 100)) + "\n"
        for s in range(50)))
    write_sides(batches)
    Path("samples.csv").write_text("sample,path\nall,tenx\n")
    length = (PEAKS + 2) * PEAK_SPACING
    bases = random.Random(0).randbytes(length).translate(b"ACGT" * 64)
    Path("genome.fa").write_bytes(b">chr1\n" + bases + b"\n")
    starts = range(0, length - PEAK_SPACING, 10 * PEAK_SPACING)
    Path("genes.bed").write_text("".join(f"chr1\t{at}\t{at + 900}\tg{at}\t0\t+\n" for at in starts))
