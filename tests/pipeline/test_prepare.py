"""qc, normalize and hvg, against values worked out by hand or by NumPy."""

from pathlib import Path

import numpy as np
import pytest

from support import planted, refusal, run, table, write_tenx

ANY_CELL = "qc --no-auto"


def matrix(line):
    rows = table(f"{line} | show matrix")
    return rows.pivot(index="barcode", columns="id", values="value").fillna(0)


@pytest.fixture
def ladder():
    """Cell i has i + 1 genes, a total of 10 (i + 1), and 10 counts on the mitochondrial gene."""
    write_tenx("s", 10 * np.tri(5, dtype=int), names=["MT-CO1", "MTOR", "b", "c", "d"])


@pytest.mark.parametrize("limits, kept, dropped", [
    ("--min-genes 2 --max-genes 4", [1, 2, 3], {"few_features": 1, "many_features": 1}),
    ("--min-counts 30 --max-counts 40", [2, 3], {"low_counts": 2, "high_counts": 1}),
    ("--max-mito 25", [3, 4], {"high_mito": 3}),
    ("--min-genes 3 --max-mito 25", [3, 4], {"few_features": 2, "high_mito": 1}),
])
def test_limits_are_inclusive_and_a_cell_counts_under_the_first(ladder, limits, kept, dropped):
    said = run(f"load s | {ANY_CELL} {limits} -o kept.cells").stderr
    assert f"kept {len(kept)} of 5 cells" in said
    cells = table("show cells kept.cells")
    assert list(cells.barcode) == [f"c{i}" for i in kept]
    assert list(cells.total_counts) == list(10 * cells.n_features) == [10 * i + 10 for i in kept]
    row = table("show qc kept.cells").iloc[0][:"outliers"]
    assert row[row != 0].to_dict() == dict(batch="s", cells_in=5, cells_kept=len(kept), **dropped)


def test_rare_genes_keep_their_counts_and_are_never_chosen(ladder):
    line = f"load s | {ANY_CELL} --min-cells 3 | hvg"
    features = table(f"{line} | show features")
    assert list(features.rare) == [False, False, False, True, True]
    assert list(features.variable) == [False, True, True, False, False]
    assert matrix(line).equals(matrix("load s"))


@pytest.mark.parametrize("name", ["MT-CO1", "mt-Co1", "mt:CoI", "GRCh38_MT-CO1"])
def test_mitochondrial_names(name):
    write_tenx("s", [[10, 30, 60]], names=[name, "MTOR", "AMT-1"])
    assert table(f"load s | {ANY_CELL} | show cells").percent_mito[0] == 10


def test_a_mitochondrial_limit_that_matches_no_gene_is_a_warning():
    write_tenx("s", [[10, 90]], names=["MTOR", "ACTB"])
    assert "warning: s: no gene's name" in run(f"load s | {ANY_CELL} -q --max-mito 5").stderr


def test_emptying_a_batch_names_it_and_the_limit(ladder):
    assert 'batch "s" passes; --min-genes 200 drops 5' in refusal("load s | qc --paper")


@pytest.mark.parametrize("merge", ["cat", "pool"])
def test_each_batch_has_its_own_spread_and_limits(merge):
    totals = np.array([[96], [98], [100], [102], [104], [200]])
    write_tenx("a", totals)
    write_tenx("b", 10 * totals)
    Path("sheet.csv").write_text("sample,path,min_counts\nx,a,\ny,b,970\n")
    run(f"load --sheet sheet.csv | {merge} | {ANY_CELL} --mads 5 -o kept.cells")
    kept = table("show cells kept.cells").total_counts
    assert list(kept) == [96, 98, 100, 102, 104, 980, 1000, 1020, 1040]
    for line in "show qc kept.cells", "pool kept.cells | unpool | show qc":
        summary = table(line)[["batch", "cells_in", "low_counts", "outliers"]]
        assert summary.values.tolist() == [["x", 6, 0, 1], ["y", 6, 1, 1]]


def test_an_empty_cell_stays_zero():
    write_tenx("s", [[1, 3], [0, 0]])
    assert matrix("load s | normalize").values.tolist() == [pytest.approx([7.8244, 8.9228], 1e-5)]
    assert "1 without counts" in run("load s | normalize").stderr
    assert len(table("load s | normalize | hvg | pca | show embedding").dropna()) == 2


def test_normalising_twice_is_once_and_keeps_the_counts():
    counts = planted((5,))[0][:, :10]
    write_tenx("s", counts)
    expected = np.log1p(50 * counts / counts.sum(1, keepdims=True))
    np.testing.assert_allclose(matrix("load s | normalize --target 50"), expected, 1e-6)
    twice = "load s | normalize --target 50 | normalize"
    assert matrix(twice).equals(matrix("load s | normalize"))
    assert run(f"{twice} | show matrix --counts").stdout == run("load s | show matrix").stdout


@pytest.mark.parametrize("within, axis", [("cell", 1), ("protein", 0)])
def test_proteins_are_centred_and_have_no_part_in_the_total(within, axis):
    counts = np.array([[1, 3, 5000, 0, 7], [2, 6, 10, 40, 0]])
    write_tenx("s", counts, types=["Gene Expression"] * 2 + ["Antibody Capture"] * 3)
    found = matrix(f"load s | normalize --clr protein | normalize --clr {within}").to_numpy()
    logs = np.log1p(counts[:, 2:])
    np.testing.assert_allclose(found[:, :2], [[7.8244, 8.9228]] * 2, 1e-5)
    np.testing.assert_allclose(found[:, 2:], logs - logs.mean(axis, keepdims=True), atol=1e-5)


@pytest.mark.parametrize("method", ["vst", "fano"])
def test_the_genes_of_a_type_are_the_variable_ones(method):
    rng = np.random.default_rng(0)
    mean = np.tile(np.geomspace(0.5, 20, 600), (200, 1))
    mean[:100, ::30] = 0
    write_tenx("s", rng.poisson(mean))
    features = table(f"load s | normalize | hvg --method {method} -n 20 | show features")
    assert list(features.variable) == list(features["rank"] < 20)
    assert sorted(features["rank"]) == list(range(600))
    assert features.variable[::30].sum() >= 15


def test_constant_genes_are_not_chosen_and_change_no_component():
    logs = np.log1p(planted()[0][:, :300])
    write_tenx("plain", logs)
    write_tenx("more", np.c_[logs, np.zeros(300), np.full(300, 0.1)])
    run("load more | hvg | pca -n 2 -o more.cells")
    assert list(table("show features more.cells").variable[-3:]) == [True, False, False]
    assert not table("show loadings more.cells").iloc[-2:, 3:].any(axis=None)
    plain = table("load plain | hvg | pca -n 2 | show embedding")
    np.testing.assert_allclose(table("show embedding more.cells").iloc[:, 2:], plain.iloc[:, 2:],
                               atol=1e-3)


@pytest.mark.parametrize("method", ["vst", "fano"])
def test_tied_means(method):
    counts = np.zeros((30, 500), int)
    counts[np.arange(490) % 30, np.arange(490)] = 1
    counts[:, 490:] = np.random.default_rng(0).poisson(5, (30, 10))
    write_tenx("s", counts)
    done = run(f"load s | normalize | hvg --method {method} -n 2000 -o s.cells")
    features = table("show features s.cells")
    assert f"chose {features.variable.sum()} of 500" in done.stderr
    assert "2000 were asked for" in done.stderr and np.isfinite(features.variability).all()
    assert features["rank"][:490:30].is_monotonic_increasing  # these genes are all alike
    assert features.variable.all() == (method == "vst")


def test_choosing_no_gene_is_a_warning(ladder):
    assert "warning: s: no feature" in run(f"load s | {ANY_CELL} --min-cells 9 | hvg -q").stderr
