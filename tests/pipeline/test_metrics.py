"""metrics, against scikit-learn, SciPy and naive statements of each definition."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import sparse, stats
from scipy.optimize import brentq
from scipy.spatial.distance import cdist
from sklearn import metrics as sk
from sklearn.decomposition import PCA
from support import INTEGRATE, public_data, refusal, run, table, write_planted, write_tenx

BATCH = ["pcr_batch", "batch_asw", "ilisi", "kbet", "graph_connectivity"]
BIOLOGY = (
    "label_asw isolated_label_f1 isolated_label_silhouette clisi nmi ari jaccard purity "
    "silhouette specificity lisi_f1"
).split()


def write_points(path, points):
    pd.DataFrame(points, index=[f"c{i}" for i in range(len(points))]).add_prefix("d").to_csv(
        path, sep="\t", index_label="barcode"
    )


def write_cells(columns, **embeddings):
    """in.cells: one block with these cell columns and embeddings. Its batches are in `lot`."""
    cells = pd.DataFrame(columns)
    write_tenx("in", np.ones((len(cells), 1), int))
    cells.set_axis([f"c{i}" for i in cells.index]).to_csv("cells.csv", index_label="barcode")
    line = "load in | annotate cells.csv"
    for name, points in embeddings.items():
        write_points(f"{name}.tsv", points)
        line += f" | annotate --embedding {name} {name}.tsv"
    run(f"{line} > in.cells")


def scores(options):
    shown = table(f"metrics {options} in.cells | show metrics")
    assert list(shown.columns) == ["metric", "value", "embedding"]
    return shown.set_index("metric")["value"]


@pytest.fixture
def scene():
    """Overlapping types in three unequal batches; t3 and t4 are each in one, and t5 is a cell."""
    rng = np.random.default_rng(0)
    label = rng.choice(5, 700, p=[0.45, 0.25, 0.15, 0.1, 0.05])
    label[0] = 5
    lot = np.where(label < 3, rng.choice(3, 700, p=[0.5, 0.3, 0.2]), label % 3)
    clean = rng.normal(size=(6, 5))[label] * 1.2 + rng.normal(size=(700, 5))
    clean[np.flatnonzero(label == 4)[:4]] *= -1
    shift = rng.normal(size=(3, 5))[lot]
    cells = pd.DataFrame({"type": label, "lot": lot})
    cells["found"] = np.where(rng.random(700) < 0.7, label, rng.integers(0, 8, 700))
    before, after = (clean + 2 * shift).astype("f4"), (clean + 0.3 * shift).astype("f4")
    write_cells(cells, pca=before, fixed=after)
    return cells, before.astype(float), after.astype(float)


def nearest(points, k):
    distance = cdist(points, points)
    np.fill_diagonal(distance, np.inf)
    index = distance.argsort(1, kind="stable")[:, :k]
    return index, np.take_along_axis(distance, index, 1)


def naive_lisi(points, groups):
    k = min(89, len(points) - 1)
    out = []
    for index, distance in zip(*nearest(points, k)):
        gap = distance - distance[0]
        beta = brentq(lambda b: stats.entropy(np.exp(-b * gap)) - np.log((k + 1) / 3), 0, 1e4)
        mass = np.bincount(np.asarray(groups)[index], np.exp(-beta * gap))
        out.append(mass.sum() ** 2 / (mass**2).sum())
    return np.array(out)


def batch_variance(points, lot):
    centred = pd.DataFrame(points - points.mean(0))
    return (centred.groupby(lot).transform("mean") ** 2).sum().sum() / (centred**2).sum().sum()


def test_agreement_and_silhouettes_equal_scikit_learns(scene):
    cells, _, x = scene
    got = scores("--batch lot --label type --clusters found")
    (_, split), (joined, both) = sk.pair_confusion_matrix(cells.type, cells.found)
    widths = pd.Series(sk.silhouette_samples(x, cells.type))
    within = [
        1 - np.abs(sk.silhouette_samples(x[cells.type == t], cells.lot[cells.type == t])).mean()
        for t in range(3)
    ]
    best_f1 = [
        max(sk.f1_score(cells.type == t, cells.found == c) for c in range(8)) for t in (3, 4, 5)
    ]
    expected = {
        "ari": sk.adjusted_rand_score(cells.type, cells.found),
        "nmi": sk.normalized_mutual_info_score(cells.type, cells.found),
        "ami": sk.adjusted_mutual_info_score(cells.type, cells.found),
        "jaccard": both / (both + split + joined),
        "purity": pd.crosstab(cells.type, cells.found).max().sum() / len(cells),
        "silhouette": widths.mean(),
        "label_asw": (widths.mean() + 1) / 2,
        "isolated_label_silhouette": (widths.groupby(cells.type).mean()[[3, 4, 5]].mean() + 1) / 2,
        "isolated_label_f1": np.mean(best_f1),
        "batch_asw": np.mean(within),
    }
    assert got[list(expected)].to_dict() == approx(expected, abs=1e-7)
    assert list(got.index[:17]) == BATCH + BIOLOGY + ["ami"]


def test_neighbourhood_metrics_equal_naive_ones(scene):
    cells, before, x = scene
    label, lot = cells.type.to_numpy(), cells.lot.to_numpy()
    got = scores("--batch lot --label type --clusters found")
    near = nearest(x, 20)[0]
    graph = sparse.csr_matrix((np.ones(700 * 19), near[:, :19].ravel(), np.arange(701) * 19))
    largest, accepted = [], []
    for t in range(6):
        own = label == t
        component = sparse.csgraph.connected_components(graph[own][:, own], directed=False)[1]
        largest.append(np.bincount(component).max() / own.sum())
        if t < 3:
            k = np.clip(own.sum() // 12, 10, 70)
            around = np.c_[lot[own], lot[own][nearest(x[own], k - 1)[0]]]
            seen = np.array([np.bincount(row, minlength=3) for row in around])
            p = stats.chisquare(seen, k * np.bincount(lot[own]) / own.sum(), axis=1).pvalue
            accepted.append((p >= 0.05).mean())
    expected = {
        "pcr_batch": 1 - batch_variance(x, lot) / batch_variance(before, lot),
        "graph_connectivity": np.mean(largest),
        "kbet": np.mean(accepted),
        "specificity": np.median((label[near] >= 3)[label >= 3].mean(1)),
        "specificity:4": np.median((label[near] == 4)[label == 4].mean(1)),
    }
    assert got[list(expected)].to_dict() == approx(expected, abs=1e-7)
    assert 0 < got["kbet"] < 1 and got["graph_connectivity"] < 1
    named = scores("--batch lot --label type --clusters found --specific 2")
    assert named["specificity"] == np.median((label[near] == 2)[label == 2].mean(1))


def test_lisi_for_cells_clusters_and_all(scene):
    cells, _, x = scene
    run("metrics --batch lot --label type --clusters found in.cells -o judged.cells")
    own = table("show cells judged.cells")
    got = table("show metrics judged.cells").set_index("metric")["value"]
    assert own.ilisi.to_numpy() == approx(naive_lisi(x, cells.lot), abs=1e-4)
    assert own.clisi.to_numpy() == approx(naive_lisi(x, cells.type), abs=1e-4)
    assert got["ilisi"] == approx((own.ilisi.median() - 1) / 2)
    assert got["clisi"] == approx((6 - own.clisi.median()) / 5)
    b, c = ((v.median() - v.min()) / (v.max() - v.min()) for v in (own.ilisi, own.clisi))
    assert got["lisi_f1"] == approx(2 * b * (1 - c) / (b + 1 - c))
    by_cluster = table("show lisi judged.cells")[["ilisi", "clisi"]].to_numpy()
    assert by_cluster == approx(own.groupby("found")[["ilisi", "clisi"]].median().to_numpy())


def test_lisi_of_few_cells_lowers_the_perplexity():
    rng = np.random.default_rng(1)
    x, lot = rng.normal(size=(30, 2)), rng.integers(0, 2, 30)
    write_cells({"lot": lot}, pca=x)
    got = table("metrics --batch lot in.cells | show cells").ilisi.to_numpy()
    assert got == approx(naive_lisi(x, lot), abs=1e-4)


def test_lisi_equals_the_published_example():
    x, labels, expected = (
        pd.read_csv(public_data("lisi") / f"lisi_{part}.tsv.gz", sep="\t")
        for part in ("x", "metadata", "lisi")
    )
    write_cells(labels, pca=x.to_numpy())
    got = table("metrics --batch label1 --label label2 in.cells | show cells")
    assert np.abs(got[["ilisi", "clisi"]].to_numpy() - expected.to_numpy()[:, -2:]).max() < 1e-5


def test_a_wide_embedding_is_regressed_on_50_components():
    rng = np.random.default_rng(2)
    lot = rng.integers(0, 2, 300)
    wide = rng.normal(size=(300, 80)) * np.linspace(3, 0.2, 80) + 2 * lot[:, None]
    after = rng.normal(size=(300, 4)) + lot[:, None]
    write_cells({"lot": lot}, raw=wide, fixed=after)
    top = PCA(50, svd_solver="full").fit_transform(wide)
    expected = 1 - batch_variance(after, lot) / batch_variance(top, lot)
    assert scores("--batch lot --before raw")["pcr_batch"] == approx(expected, abs=1e-5)
    assert np.isnan(scores("--batch lot")["pcr_batch"])


def test_sampled_silhouettes_are_reweighted():
    rng = np.random.default_rng(3)
    label = np.repeat([0, 1], [4000, 100])
    x = rng.normal(size=(4100, 2)) * np.where(label, 4, 1)[:, None] + 3 * label[:, None]
    write_cells({"type": label}, pca=x)
    options = "--label type --clusters type --sample-above 1000"
    exact = sk.silhouette_score(x, label)
    assert 1e-6 < abs(scores(options)["silhouette"] - exact) < 0.01
    assert scores(f"{options} --exact")["silhouette"] == approx(exact, abs=1e-6)


def test_kbet_and_clusters_of_a_sample_agree_with_those_of_all():
    rng = np.random.default_rng(5)
    label, lot = np.repeat([0, 1], 7000), rng.integers(0, 2, 14000)
    x = rng.normal(size=(14000, 12)) + 8 * label[:, None]
    x[:, 0] += 0.35 * lot
    write_cells({"type": label, "lot": lot}, pca=x)
    exact, sampled = (scores(f"--label type --batch lot {how}")
                      for how in ["--exact", "--sample-above 500"])
    assert 0.5 < exact["kbet"] < 0.9 and 0 < abs(sampled["kbet"] - exact["kbet"]) < 0.015
    assert sampled["ari"] == exact["ari"] == 1


def test_embeddings_are_ranked_and_a_table_leaves_no_trace(scene):
    _, before, _ = scene
    write_points("noise.tsv", np.random.default_rng(4).normal(size=before.shape))
    run("(head -1 noise.tsv; tail -n +2 noise.tsv | sort -r) > shuffled.tsv")
    run("metrics --batch lot --label type --all --table other=shuffled.tsv in.cells -o out.cells")
    got = table("show metrics out.cells").pivot(index="metric", columns="embedding", values="value")
    assert list(got.columns) == ["X_fixed", "X_other", "X_pca"]
    ranks = got.round(7).rank(axis=1)
    for score, over in ("batch_score", BATCH), ("biology_score", BIOLOGY):
        assert got.loc[score].to_numpy() == approx(ranks.loc[over].mean().to_numpy())
    assert got.loc["overall"].to_numpy() == approx(ranks.loc[BATCH + BIOLOGY].mean().to_numpy())
    assert got.loc["overall"].idxmax() == "X_fixed"
    assert run("show embedding out.cells").stdout == run("show embedding in.cells").stdout
    unshuffled = scores("--batch lot --label type --table noise.tsv")["silhouette"]
    assert unshuffled.iloc[-1] == got.loc["silhouette", "X_other"]
    run("head -50 noise.tsv > short.tsv")
    assert '"c49"' in refusal("metrics --table short.tsv in.cells")


def test_trajectory_scores_equal_scipys():
    rng = np.random.default_rng(5)
    truth = rng.integers(0, 6, 200).astype(float)
    time = (truth + rng.normal(size=200)).round(1)
    alone, lot = time + rng.normal(size=200), np.arange(200) % 2
    columns = {"pseudotime": time.copy(), "stage": truth, "alone": alone, "lot": lot, "flat": 1}
    columns["pseudotime"][:2] = np.nan
    write_cells(columns)
    got = scores("--batch lot --true-time stage --time-alone alone")
    time, truth = time[2:], truth[2:]
    order = np.sign(time[:, None] - time) * np.sign(truth[:, None] - truth)
    assert got["pos"] == approx((order > 0).sum() / (order != 0).sum())
    assert got["kendall"] == approx(stats.kendalltau(time, truth)[0])
    assert got["pearson:1"] == approx(stats.pearsonr(time[1::2], alone[3::2])[0])
    assert scores("--true-time flat --time-alone flat").isna().all()


def test_scores_keep_to_their_ranges_after_integration():
    write_planted("A"), write_planted("B", shifted=True)
    rows = [f"{t}_{i}\tt{t}\n" for i, t in enumerate(np.repeat(range(3), 100))]
    Path("types.tsv").write_text("barcode\ttype\n" + "".join(rows))
    run(f"load A B | annotate types.tsv | {INTEGRATE} > in.cells")
    one, many = (run(f"metrics --label type --threads {n} in.cells").stdout for n in (1, 5))
    assert one == many
    cells = table("show cells", stdin=one)
    assert cells.ilisi.between(1, 2).all() and cells.clisi.between(1, 3).all()
    got = table("show metrics", stdin=one).set_index("metric")["value"]
    assert got.drop("specificity").between(0, 1).all()
    assert got["ari"] == 1 and got["clisi"] == 1 and got["pcr_batch"] > 0.9
    assert got["ilisi"] > scores("--embedding uncorrected")["ilisi"]
    assert list(scores("").index) == ["pcr_batch", "ilisi"]


def test_renamed_labels_agree_without_an_embedding():
    write_cells({"type": [1, 1, 2, 2, None, 9], "found": list("bbaaba")})
    got = scores("--label type --clusters found --ignore 9")
    assert (got[["ari", "nmi", "ami", "jaccard", "purity"]] == 1).all()
    assert "run pca first" in refusal("metrics --label type in.cells")
    assert "type" in refusal("metrics --label typo in.cells")


@pytest.mark.parametrize("cells", [1, 2, 40])
@pytest.mark.parametrize("groups", [1, 2])
def test_identical_points_give_finite_or_undefined_scores(cells, groups):
    label = np.arange(cells) % groups
    write_cells({"type": label, "lot": np.arange(cells) // 2 % groups}, pca=np.ones((cells, 3)))
    got = scores("--batch lot --label type")
    assert got.dropna().between(-1, 1).all()
    assert np.isnan(got["silhouette"]) == (label.max() == 0)
    if groups == 1:
        assert got[BATCH[:4] + ["isolated_label_f1", "specificity", "lisi_f1"]].isna().all()
