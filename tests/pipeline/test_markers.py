"""markers, against SciPy."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from support import INTEGRATE, planted, public_data, refusal, run, table, write_planted, write_tenx

COLUMNS = """cluster id name modality log2_fold_change share_in share_out statistic p p_adjusted
    auc specificity closest log2_fold_closest"""


def write_groups(groups):
    barcodes = [f"c{i}" for i in range(len(groups))]
    pd.DataFrame({"barcode": barcodes, "cluster": groups}).to_csv("groups.csv", index=False)


@pytest.fixture
def groups():
    """in.cells: 60 genes and 5 proteins with many ties, in three groups and some cells of none."""
    rng = np.random.default_rng(0)
    kind = rng.choice(["a", "b", "c", ""], 240, p=[0.4, 0.3, 0.2, 0.1])
    mean = np.r_[np.geomspace(0.02, 4, 60), [20] * 5] * rng.gamma(3, 1 / 3, (4, 65))
    counts = rng.poisson(mean[pd.factorize(kind)[0]])
    counts[:, 0] = 0
    counts[:, 1] = 3 * (kind == "a")
    write_tenx("in", counts, types=["Gene Expression"] * 60 + ["Antibody Capture"] * 5)
    write_groups(kind)
    run("load in | annotate groups.csv | normalize > in.cells")
    return kind


def values_of(cells):
    entries = table("show matrix in.cells").pivot(index="barcode", columns="id", values="value")
    ids = [f"g{i}" for i in range(65)]
    return entries.reindex(index=[f"c{i}" for i in range(cells)], columns=ids).fillna(0)


def benjamini_hochberg(p):
    scaled = p * len(p) / stats.rankdata(p, "max")
    return np.array([min(1, scaled[p >= own].min()) for own in p])


@pytest.mark.parametrize("against", [None, "c"])
def test_wilcoxon_equals_scipys(groups, against):
    x = values_of(len(groups))
    option = f"--against {against}" if against else ""
    got = table(f"markers --all --rank statistic {option} in.cells | show markers")
    assert list(got.columns) == COLUMNS.split()
    assert len(got) == 65 * (2 if against else 3)
    for (cluster, modality), rows in got.groupby(["cluster", "modality"]):
        other = groups == against if against else (groups != cluster) & (groups != "")
        a, b = x.loc[groups == cluster, rows.id].to_numpy(), x.loc[other, rows.id].to_numpy()
        varies = np.ptp(np.r_[a, b], axis=0) > 0
        u, p = stats.mannwhitneyu(a[:, varies], b[:, varies], method="asymptotic")
        assert rows.p[varies].to_numpy() == approx(p, rel=1e-9, abs=0)
        assert (rows.p[~varies] == 1).all()
        assert (rows.statistic[varies] * (u - len(a) * len(b) / 2) >= 0).all()
        assert rows.auc[varies].to_numpy() == approx(u / len(a) / len(b))
        adjusted = benjamini_hochberg(rows.p.to_numpy())
        assert rows.p_adjusted.to_numpy() == approx(adjusted, rel=1e-9, abs=0)
        assert rows.share_in.to_numpy() == approx((a > 0).mean(0))
        assert rows.share_out.to_numpy() == approx((b > 0).mean(0))
        level = (lambda v: np.log(np.exp(v).mean(0))) if modality == "rna" else lambda v: v.mean(0)
        fold = (level(a) - level(b)) / np.log(2)
        assert rows.log2_fold_change.to_numpy() == approx(fold, abs=1e-5)
        assert rows.statistic.is_monotonic_decreasing


@pytest.mark.parametrize("kinds", [2, 5, 6])
def test_specificity_follows_its_formula(groups, kinds):
    kind = np.random.default_rng(3).integers(kinds, size=len(groups))
    pd.DataFrame({"barcode": [f"c{i}" for i in range(len(kind))], "kind": kind}).to_csv("k.csv")
    x = values_of(len(groups))
    level = x.clip(lower=0).groupby(kind).mean()
    got = table("annotate k.csv in.cells | markers --by kind --all | show markers")
    for row in got[got.id != "g0"].itertuples():
        own = level.at[row.cluster, row.id]
        gain = own - x[row.id].clip(lower=0)[kind != row.cluster].mean()
        others = level[row.id].drop(row.cluster).sort_values(ascending=gain < 0)
        close = others.iloc[: kinds // 2].mean()
        low, high = (close, own) if gain > 0 else (own, close)
        assert row.specificity == approx(gain * (1 - low / high) if low < high else 0, abs=1e-5)
        assert others[row.closest] == approx(others.iloc[0], abs=1e-6)
        if row.modality == "rna":
            mean = np.exp(x[row.id]).groupby(kind).mean()
            fold = np.log2(mean[row.cluster] / mean[row.closest])
            assert row.log2_fold_closest == approx(fold, abs=1e-4)
    for _, rows in got.groupby(["cluster", "modality"]):
        assert rows.specificity.is_monotonic_decreasing


def test_blood_types_get_textbook_markers_and_not_ribosomal_ones():
    textbook = {
        "CD4 T cells": "IL7R CCR7 LTB SELL LDHB CD3D",
        "CD8 T cells": "CD8A CD8B CCL5",
        "NK cells": "GNLY NKG7 GZMB",
        "B cells": "MS4A1 CD79A CD74",
        "CD14+ Monocytes": "CD14 S100A8 S100A9 LYZ CCL2",
        "FCGR3A+ Monocytes": "FCGR3A MS4A7",
    }
    path = public_data("kang_ctrl_8donors")
    line = "load {}/donor* | annotate {} | normalize | pool | markers --by label --top 5"
    got = table(f"{line} | show markers", path, path / "cells.tsv")
    assert got.name.str.match(r"RP[LS]\d").groupby(got.cluster).sum().max() <= 1
    for kind, genes in textbook.items():
        assert set(got.name[got.cluster == kind]) & set(genes.split()), kind


def test_ranks_from_bins_are_within_the_stated_tolerance():
    line = "simulate --batches 1 --cells 21000 --genes 300 --proteins 10 --depth 1000 | normalize"
    run(f"{line} -o many.cells")
    line = "markers --by type --all {} many.cells | show markers"
    binned, exact = (
        table(line.format(way)).set_index(["cluster", "id"]).sort_index() for way in ("", "--exact")
    )
    assert 0 < (binned.auc - exact.auc).abs().max() < 0.01
    assert binned.statistic.to_numpy() == approx(exact.statistic.to_numpy(), rel=0.03, abs=0.5)
    assert binned.specificity.equals(exact.specificity)
    assert len({run(line.format(f"--threads {n}")).stdout for n in (1, 3)}) == 1


def test_the_stream_says_what_was_tested(groups):
    run("markers --against c --direction both in.cells -o out.cells")
    test = table("show markers_test out.cells").iloc[0]
    assert list(test[["by", "reference", "direction"]]) == ["cluster", "c", "both"]
    share = (values_of(len(groups)) > 0).groupby(groups).mean().drop("").max()
    tested = table("show features out.cells").set_index("id").marker_tested
    assert 0 < tested.sum() < len(tested) and tested.to_dict() == (share >= 0.1).to_dict()


def test_the_newest_clusters_stand_in_for_a_missing_column():
    line = "load {} | normalize | hvg | pca | snn | leiden --as fine | leiden -k 2 --as broad"
    run(f"{line} -o named.cells", write_planted("A"))
    assert table("markers named.cells | show markers").cluster.nunique() == 2
    line = "leiden -k 3 named.cells | leiden -k 2 --as last | markers | show markers_test"
    assert list(table(line).by) == ["cluster"]


def log_likelihood(values):
    above = values[values > 0]
    share = np.clip(len(above) / len(values), 1e-5, 1 - 1e-5)
    drawn = stats.bernoulli.logpmf(values > 0, share).sum()
    return drawn + stats.norm.logpdf(above, above.mean(), above.std(ddof=1)).sum()


def test_bimodal_is_the_likelihood_ratio(groups):
    x = values_of(len(groups))
    got = table("markers --all --test bimodal --group b --modality rna in.cells | show markers")
    assert set(got.cluster) == {"b"} and len(got) == 60
    for row in got[(got.share_in > 0.1) & (got.share_out > 0.1)].itertuples():
        sides = groups == "b", np.isin(groups, ["a", "c"]), groups != ""
        own, rest, both = (log_likelihood(x[row.id][side].to_numpy()) for side in sides)
        assert row.statistic == approx(max(2 * (own + rest - both), 0), abs=1e-3)
        assert row.p == approx(stats.chi2.sf(row.statistic, 3), rel=1e-9, abs=0)


def test_limits_select_rows_and_change_none(groups):
    every = table("markers --all in.cells | show markers")
    kept = every.query("p_adjusted <= 0.05 and log2_fold_change >= 0.25 and share_in >= 0.1")
    assert 0 < len(kept) < len(every) / 2
    assert table("markers in.cells | show markers").equals(kept.reset_index(drop=True))
    top = kept.groupby(["cluster", "modality"]).head(2).reset_index(drop=True)
    assert table("markers --top 2 in.cells | show markers").equals(top)
    down = table("markers --direction down --max-p 1e-4 in.cells | show markers")
    lower = every.query("p_adjusted <= 1e-4 and log2_fold_change <= -0.25 and share_out >= 0.1")
    assert sorted(down.cluster + down.id) == sorted(lower.cluster + lower.id)
    line = "markers --direction both --rank statistic --group a --modality rna in.cells"
    both = table(f"{line} | show markers")
    assert both.p.is_monotonic_increasing and both.statistic.min() < 0 < both.statistic.max()


def test_memory_and_threads_do_not_change_the_result():
    counts, kind = planted((400, 300, 200))
    write_tenx("in", counts)
    write_groups(kind)
    run("load in | annotate groups.csv | normalize > in.cells")
    ways = "--threads 1", "--threads 5 --memory 1"
    assert len({run(f"markers --all {way} in.cells | show markers").stdout for way in ways}) == 1


def test_correction_does_not_touch_the_values_tested():
    write_planted("A"), write_planted("B", shifted=True)
    run(f"load A B | {INTEGRATE} | snn | leiden -r 0.3 > joint.cells")
    cells = table("show cells joint.cells")
    cells[["batch", "barcode", "cluster"]].to_csv("found.csv", index=False)
    got = table("markers joint.cells | show markers")
    plain = table("load A B | normalize | pool | annotate found.csv | markers | show markers")
    assert got.equals(plain)
    for _, rows in got.groupby("cluster"):
        assert (rows.id[:50].str[1:].astype(int) // 50).nunique() == 1


@pytest.mark.parametrize("test", ["wilcoxon", "bimodal"])
def test_a_gene_absent_outside_its_cluster_has_a_finite_fold_change(groups, test):
    got = table(f"markers --test {test} in.cells | show markers")
    assert np.isfinite(got.select_dtypes("number")).all(axis=None)
    first = got.iloc[0]
    assert (first.id, first.share_in, first.share_out) == ("g1", 1, 0)
    assert first.log2_fold_change > 5


def test_only_features_measured_everywhere_are_tested():
    counts = np.random.default_rng(1).poisson(5, (2, 20, 3))
    write_tenx("A", counts[0], ids=["g1", "g2", "g3"])
    write_tenx("B", counts[1], ids=["g4", "g3", "g2"])
    done = run("load A B | normalize | pool | markers --by batch --all -o out.cells")
    assert "left out 2 of 4" in done.stderr
    assert set(table("show markers out.cells").id) == {"g2", "g3"}


@pytest.mark.parametrize("signed", [False, True])
def test_peaks_and_given_values(signed):
    rng = np.random.default_rng(2)
    kind = np.arange(200) % 2
    x = rng.normal(size=(200, 30)).round(2) if signed else rng.binomial(1, 0.2, (200, 30))
    x[:, 7] = (x[:, 7] + kind).round(2)
    write_tenx("in", x, ids=[f"chr1:{i}00-{i}50" for i in range(1, 31)], types=["Peaks"] * 30)
    write_groups(kind)
    line = "load in | annotate groups.csv | normalize | markers --group 1 | show markers"
    first = table(line).iloc[0]
    assert (first.id, first.modality) == ("chr1:800-850", "peaks")
    assert first.share_out == (x[::2, 7] > 0).mean()
    if signed:
        assert first.log2_fold_change == approx(x[1::2, 7].mean() - x[::2, 7].mean())
        assert first.p == approx(stats.mannwhitneyu(x[1::2, 7], x[::2, 7])[1], rel=1e-9, abs=0)


def test_wrong_calls_name_their_cause(groups):
    assert "normalize" in refusal("load in | annotate groups.csv | markers")
    assert "leiden" in refusal("load in | normalize | markers")
    assert "a, b, c" in refusal("markers --group d in.cells")
    assert "itself" in refusal("markers --group a --against a in.cells", status=2)
    assert "fewer than two" in run("markers -q --by batch in.cells -o out.cells").stderr
    assert table("show markers out.cells").empty
