"""ATAC: LSI, counting fragments, gene scores and k-mer scores."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from support import INTEGRATE, planted_type, public_data, refusal, run, table, write_tenx

GENES = [
    ["chr1", 999, 5000, "up", 0, "+"],
    ["chr1", 2000, 11000, "down", 0, "-"],
    ["chr1", 900000, 900500, "alone", 0, "+"],
    ["chrM", 49, 90, "up", 0, "+"],
]
PEAKS = ["1:900-1101", "1:50950-51050", "1:50951-51051", "MT:1-99", "7:1-500"]
MOTIF = "GATAAG"


def write_peaks(folder, counts, names, barcodes=None):
    return write_tenx(folder, counts, barcodes, names, types=["Peaks"] * len(names))


def write_rows(path, rows, separator="\t", end="\n", top=""):
    text = top + "".join(separator.join(map(str, row)) + end for row in rows)
    Path(path).write_bytes(text.encode())


def values(line, *paths):
    """The matrix that a line makes, cells by features."""
    entries = table(f"{line} | show matrix", *paths)
    return entries.pivot(index="barcode", columns="id", values="value").fillna(0)


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"end": "\r\n", "top": "\ufeff# genes\r\ntrack name=genes\r\n"},
        {"separator": ",", "top": "chrom,start,end,name,score,strand\n"},
        {"separator": " ", "end": "\n\n"},
    ],
)
def test_gene_scores_by_hand(style):
    write_peaks("a", [[1, 2, 4, 8, 16]], PEAKS)
    write_rows("genes.bed", GENES, **style)
    scores = values("load a | genescore --genes genes.bed").drop(columns=PEAKS).loc["c0"]
    up = 1 + 2 * np.exp(-10) + 8
    down = np.exp(-2) + 2 * np.exp(-8) + 4 * np.exp(-40001 / 5000)
    assert scores.to_dict() == pytest.approx({"up": up, "down": down}, rel=1e-6)


@pytest.mark.parametrize(
    "rows, cause",
    [
        ([["scaffold9", 1, 5, "g", 0, "+"]], "no chromosome in common"),
        ([GENES[2]], "no peak lies within"),
        ([GENES[0][:4]], "strand"),
        ([GENES[0], ["chr1", 1, 5, "g", 0, "."]], "line 2: the strand"),
        ([GENES[0], ["chr1", 9, 5, "g", 0, "+"]], "line 2"),
        ([], "no regions"),
    ],
)
def test_unusable_genes_are_refused(rows, cause):
    run("load {} -o a.cells", write_peaks("a", [[1, 2, 4, 8, 16]], PEAKS))
    write_rows("genes.bed", rows)
    assert cause in refusal("genescore --genes genes.bed a.cells")


def test_features_that_are_not_peaks_are_refused():
    run("simulate --cells 5 --genes 5 -o rna.cells")
    write_rows("genes.bed", GENES)
    assert '"peaks"' in refusal("genescore --genes genes.bed rna.cells")
    assert "not a peak" in refusal("genescore --genes genes.bed --modality rna rna.cells")
    assert "--genes" in refusal("genescore rna.cells", status=2)


@pytest.mark.parametrize(
    "name, batch, bed",
    [("atac_chromvar", "all", "hg19_genes.bed"), ("snare_cortex_atac", "09A", "mm10_genes.bed")],
)
def test_gene_scores_of_real_data_equal_a_naive_sum(name, batch, bed):
    folder = public_data(name)
    peaks = pd.read_csv(folder / batch / "features.tsv.gz", sep="\t", header=None)[0]
    place = peaks.str.extract(r"(.*):(\d+)-(\d+)")
    centre = (place[1].astype(int) + place[2].astype(int)).values // 2
    on = place.groupby(0).indices
    counts = scipy.io.mmread(folder / batch / "matrix.mtx.gz").toarray()
    expected = {}
    genes = pd.read_csv(folder / bed, sep="\t", header=None, keep_default_na=False)
    for chromosome, start, end, gene, _, strand in genes.values:
        rows = on.get(chromosome, np.zeros(0, int))
        distance = abs(centre[rows] - (start + 1 if strand == "+" else end))
        near = distance <= 50000
        if near.any():
            expected[gene] = np.exp(-distance[near] / 5000) @ counts[rows[near]]
    barcodes = pd.read_csv(folder / batch / "barcodes.tsv.gz", header=None)[0]
    expected = pd.DataFrame(expected, index=barcodes)

    scores = values("load {} | genescore --genes {}", folder / batch, folder / bed)
    scores = scores.drop(columns=peaks, errors="ignore")
    assert set(scores.columns) == set(expected.columns[expected.sum() > 0])
    np.testing.assert_allclose(scores.reindex_like(expected).fillna(0), expected, rtol=1e-5)


def test_fragments_are_counted_once_for_each_peak_that_they_overlap():
    rng = np.random.default_rng(0)
    starts = rng.choice(20000, 60, replace=False)
    peaks = [(f"chr{i % 2 + 1}", s, s + rng.choice([1, 50, 3000])) for i, s in enumerate(starts)]
    lines = pd.DataFrame({"on": rng.integers(1, 4, 40000), "start": rng.integers(0, 24000, 40000)})
    lines["end"] = lines["start"] + rng.integers(1, 200, 40000)
    lines["cell"] = [f"c{i}" for i in rng.integers(0, 30, 40000)]
    lines["reads"] = 3
    write_rows("peaks.bed", peaks)
    text = "# sample\n" + lines.to_csv(sep="\t", header=False, index=False)
    Path("fragments.tsv.gz").write_bytes(gzip.compress(text.encode()))

    def overlap(on, start, end):
        return (lines.on == int(on[3:])) & (lines.start < end) & (lines.end > start)

    hits = pd.DataFrame({"{}:{}-{}".format(*peak): overlap(*peak) for peak in peaks})
    expected = hits.groupby(lines.cell).sum()
    line = "load --peaks peaks.bed fragments.tsv.gz"
    assert (values(line).reindex_like(expected) == expected).all(axis=None)
    sizes = lines.groupby("cell").size()
    cells = table(f"{line} --min-fragments 1333 | show cells").set_index("barcode")
    assert cells["fragments"].to_dict() == sizes[sizes >= 1333].to_dict()
    in_peaks = hits.any(axis=1).groupby(lines.cell).sum()
    assert (cells["fragments_in_peaks"] == in_peaks[cells.index]).all()


@pytest.mark.parametrize(
    "line",
    ['"chr1"\t1e+05\t100050\t"A-1"\t1', " chr1 \t100000.0\t100050 \t A-1\r", "1 100000 100050 A-1"],
)
def test_fragments_saved_another_way(line):
    write_rows("peaks.bed", [["chr1", 0, 100000], ["chr1", 100049, 100100]])
    Path("fragments.tsv").write_text(f"chr1\t5\t9\tB-1\t1\n{line}\n")
    rows = table("load --peaks peaks.bed fragments.tsv | show matrix")
    assert rows[["barcode", "id"]].values.tolist() == [
        ["B-1", "chr1:0-100000"],
        ["A-1", "chr1:100049-100100"],
    ]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("chr1\t1\t9\tA\t1\nchr1\t5\n", "line 2"),
        ("chr1\t9\t1\tA\t1\n", "line 1"),
        ("chr2\t1\t9\tA\t1\n", "no chromosome in common"),
        ("# nothing\n", "no fragments"),
    ],
)
def test_unusable_fragments_are_refused(text, cause):
    write_rows("peaks.bed", [["chr1", 0, 100]])
    Path("fragments.tsv").write_text(text)
    assert cause in refusal("load --peaks peaks.bed fragments.tsv")


def plant(motif=MOTIF, peaks=3000, width=100, cells=120):
    """Writes genome.fa and the batches a and b, and returns the peaks that open in type 1.

    They hold the motif on either strand. With no motif, all peaks open with their GC content.
    """
    rng = np.random.default_rng(0)
    strong = rng.random((peaks, width)) < rng.uniform(0.25, 0.75, (peaks, 1))
    bases = np.array(list("ATGC"))[2 * strong + rng.integers(0, 2, strong.shape)]
    opens = rng.random(peaks) < 0.1
    fold = 1 + 2.0 * opens if motif else np.exp(4 * (strong.mean(axis=1) - 0.5))
    strands = [motif, motif[::-1].translate(str.maketrans("ACGT", "TGCA"))]
    for peak in np.flatnonzero(opens):
        at = rng.integers(width - len(motif))
        bases[peak, at:at + len(motif)] = list(rng.choice(strands))
    Path("genome.fa").write_text(">1 made up\n" + "".join("".join(row) + "\n" for row in bases))

    names = [f"chr1:{p * width + 1}-{(p + 1) * width}" for p in range(peaks)]
    level, kind = rng.lognormal(-1.5, 0.4, peaks), np.arange(cells) % 2
    for batch in "ab":
        counts = rng.poisson(level * fold ** kind[:, None])
        write_peaks(batch, counts, names, [f"{t}_{batch}{i}" for i, t in enumerate(kind)])
    return set(np.array(names)[opens])


def variability(options=""):
    features = table(f"load a b | kmers --genome genome.fa {options} | show features")
    return features.query("batch == 'a'").dropna(subset="z_deviation").set_index("id")


def test_a_planted_motif_is_the_most_variable():
    plant()
    kmers = variability()
    assert len(kmers) == 2080 and kmers["z_deviation"].idxmax() == "CTTATC"
    assert kmers.loc["CTTATC", "p_adjusted"] < 1e-10


def test_a_shift_in_gc_alone_stays_near_the_null():
    plant("")
    spread = variability()["z_deviation"]
    assert 0.9 < spread.median() < 1.1 and spread.max() < 1.4
    assert variability("--bandwidth 100")["z_deviation"].max() > 2


@pytest.mark.parametrize("kind, most", [("z", 0.06), ("deviations", 0.06)])
def test_exact_backgrounds_are_the_limit_of_many_draws(kind, most):
    plant(peaks=1500, cells=10)
    line = f"load a | kmers --genome genome.fa -k 5 --values {kind}"
    exact, drawn = (
        values(line + more).filter(regex="^[ACGT]+$") for more in ("", " --backgrounds 1000")
    )
    assert exact.shape == drawn.shape == (10, 512)
    assert np.linalg.norm(exact - drawn) < most * np.linalg.norm(drawn)


@pytest.mark.parametrize("flags", ["", "--paper"])
def test_kmer_scores_do_not_depend_on_threads_or_the_genomes_form(flags):
    plant(peaks=300, cells=20)
    text = Path("genome.fa").read_text().lower().replace("\n", "\r\n")
    Path("other.fa.gz").write_bytes(gzip.compress(f">chrX\nACGT\n{text}".encode()))
    one = run(f"load a b | kmers {flags} --genome genome.fa --threads 1").stdout
    assert run(f"load a b | kmers {flags} --genome other.fa.gz --threads 8").stdout == one


def test_deviations_have_the_sign_of_z():
    plant(peaks=300, cells=20)
    line = "load a | kmers --genome genome.fa -k 3"
    z, deviations = (values(f"{line} --values {kind}")["AAG"] for kind in ["z", "deviations"])
    assert (np.sign(z) == np.sign(deviations)).all() and (abs(z) > 2 * abs(deviations)).all()


@pytest.mark.parametrize(
    "genome, cause",
    [
        (b">chr2\nACGT\n", "no chromosome in common"),
        (b">chr1\nACGT\n", "right assembly"),
        (b">chr1\n" + b"N" * 200, "no peak has both"),
        (2 * (b">chr1\n" + b"A" * 200 + b"\n"), "twice"),
        (b"ACGT\n", "not a FASTA"),
        (gzip.compress(b">chr1\n" + b"ACGT" * 50)[:-9], "genome.fa"),
    ],
)
def test_unusable_genomes_are_refused(genome, cause):
    run("load {} -o a.cells", write_peaks("a", [[1, 2]], ["chr1:1-90", "chr1:101-190"]))
    Path("genome.fa").write_bytes(genome)
    assert cause in refusal("kmers --genome genome.fa a.cells")


def test_one_cell_and_one_peak_give_finite_kmer_scores():
    write_peaks("a", [[3]], ["chr1_1_12"])
    Path("genome.fa").write_text(">chr1\nACGTTGCAAGGC\n")
    assert values("load a | kmers --genome genome.fa").columns.tolist() == ["chr1_1_12"]
    write_peaks("b", [[3]], ["chr1_2_12"])
    assert "one set of peaks" in refusal("load a b | kmers --genome genome.fa")


def test_kmers_are_integrated_and_markers_finds_the_peaks():
    opened = plant(MOTIF + "CGTTAGCAATCGGACTTGACCTAGGCATTCAGAGTCC", cells=240)
    run(f"load a b | kmers --genome genome.fa | {INTEGRATE} | snn | leiden -r 0.2 -o joint.cells")
    cells = table("show cells joint.cells")
    assert adjusted_rand_score(planted_type(cells), cells["cluster"]) > 0.95
    cluster = cells.loc[planted_type(cells) == 1, "cluster"].mode()[0]
    found = table("markers --modality peaks joint.cells | show markers")
    assert set(found[found["cluster"] == cluster]["id"].head(50)) <= opened
    found = table("markers --modality kmers joint.cells | show markers")
    assert "CTTATC" in set(found[found["cluster"] == cluster]["id"].head(50))
    assert len(table("show matches joint.cells")) > 0


def test_batches_with_different_peaks_are_integrated_by_gene_scores():
    rng = np.random.default_rng(0)
    sites = range(0, 600 * 200000, 200000)
    write_rows("genes.bed", [["chr1", site, site + 9, f"g{site}", 0, "+"] for site in sites])
    kind = np.arange(240) % 3
    for batch, offset in [("a", 100), ("b", 900)]:
        names = [f"chr1:{site + offset}-{site + offset + 500}" for site in sites]
        mean = np.where(np.arange(600) // 50 == kind[:, None], 4, 0.7) * rng.lognormal(0, 0.3, 600)
        write_peaks(batch, rng.poisson(mean), names, [f"{t}_{i}" for i, t in enumerate(kind)])
    line = f"load a b | genescore --genes genes.bed | {INTEGRATE} | snn | leiden -r 0.2"
    cells = table(f"{line} | show cells")
    assert adjusted_rand_score(planted_type(cells), cells["cluster"]) == 1


def open_peaks(deeper=0.0, cells=240, peaks=1500):
    """Two types of near-binary peaks, with depths that vary. Type 1 is e^deeper times as deep."""
    rng = np.random.default_rng(0)
    kind = np.arange(cells) % 2
    level = rng.lognormal(0, 1.3, peaks) * rng.lognormal(0, 1.5, (2, peaks)) ** (
        rng.random((2, peaks)) < 0.15
    )
    level /= level.sum(axis=1, keepdims=True)
    depth = 200 * np.exp(rng.normal(0, 0.6, cells) + deeper * kind)
    counts = np.minimum(rng.poisson(depth[:, None] * level[kind]), 2)
    names = [f"chr1:{p}000-{p}500" for p in range(1, peaks + 1)]
    write_peaks("a", counts, names, [f"{t}_{i}" for i, t in enumerate(kind)])
    return counts, kind


def embedding(line):
    return table(f"{line} | show embedding").iloc[:, 2:].to_numpy()


def most_like_depth(points, depth):
    return pd.DataFrame(points).corrwith(pd.Series(depth), method="spearman").abs().max()


def purity(points, label):
    """The share of 30 neighbours with a cell's label, averaged over types of 30 cells or more."""
    near = NearestNeighbors(n_neighbors=30).fit(points).kneighbors(return_distance=False)
    shares = pd.Series((label[near] == label[:, None]).mean(axis=1)).groupby(label)
    return shares.mean()[shares.size() >= 30].mean()


def test_lsi_equals_its_definition():
    counts, _ = open_peaks()
    counts = counts[:, counts.any(axis=0)]
    share = (counts > 0).mean(axis=0)
    weighted = np.log1p(1e4 * counts / counts.sum(axis=1, keepdims=True)) * np.log1p(1 / share)
    depth = np.linalg.qr(np.c_[weighted.mean(axis=0), weighted.mean(axis=0) * share])[0]
    u, d, _ = np.linalg.svd(weighted - weighted @ depth @ depth.T, full_matrices=False)
    points = embedding("load a | normalize | hvg | pca -n 3 --effort 4")
    np.testing.assert_allclose(abs(points), abs(u[:, :3] * d[:3]), atol=0.05)


def test_no_dimension_of_peaks_is_depth():
    counts, _ = open_peaks()
    line, depth = "load a | normalize | hvg | pca", counts.sum(axis=1)
    assert most_like_depth(embedding(f"{line} --method pca"), depth) > 0.9
    assert most_like_depth(embedding(line), depth) < 0.4


def test_types_of_unequal_depth_stay_apart():
    _, kind = open_peaks(deeper=1.5)
    assert purity(embedding("load a | normalize | hvg | pca -n 2"), kind) > 0.95


def test_peaks_are_ranked_by_how_often_they_are_open():
    counts, _ = open_peaks()
    features = table("load a | normalize | hvg -n 100 | show features")
    share = (counts > 0).mean(axis=0)
    assert features["variability"].to_numpy() == pytest.approx(share)
    chosen = features["variable"].to_numpy()
    assert chosen.sum() == 100 and share[chosen].min() >= share[~chosen].max()


@pytest.mark.parametrize("counts", [[[1, 0, 2]], [[1, 1], [1, 1]], [[1, 0], [0, 1], [0, 0]]])
def test_lsi_of_next_to_nothing_is_finite(counts):
    write_peaks("a", counts, [f"chr1:{p}-{p}9" for p in range(1, len(counts[0]) + 1)])
    assert np.isfinite(embedding("load a | normalize | hvg | pca")).all()


def test_integrated_cortex_is_not_depth_and_is_as_pure_as_by_signacs_recipe():
    folder = public_data("snare_cortex_atac")
    batches = [folder / f"09{letter}" for letter in "ABCD"]
    points = table(f"load {{}} {{}} {{}} {{}} | {INTEGRATE} | show embedding", *batches)
    labels = pd.read_csv(folder / "cells.tsv", sep="\t", index_col="barcode")["label"]
    label, points = labels[points["barcode"]].to_numpy(), points.iloc[:, 2:].to_numpy()

    x = scipy.sparse.hstack([scipy.io.mmread(batch / "matrix.mtx.gz") for batch in batches]).T
    idf = x.shape[0] / np.maximum(x.sum(axis=0).A1, 1)
    tfidf = (1e4 * normalize(x.astype(float), "l1") @ scipy.sparse.diags(idf)).log1p()
    lsi = TruncatedSVD(30, random_state=0).fit_transform(tfidf)[:, 1:]
    assert most_like_depth(points, x.sum(axis=1).A1) < 0.5
    assert purity(points, label) > max(purity(lsi, label), purity(normalize(lsi), label))
