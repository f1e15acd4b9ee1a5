"""compare, on planted experiments and on the interferon data of Kang et al."""

from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from pytest import approx
from support import INTEGRATE, planted, public_data, refusal, run, table, write_tenx

CLUSTER = f"{INTEGRATE} | snn | leiden"


def write_experiment(samples, donor_spread=0.0, fold=4, seed=0):
    """in.cells: 600 genes, of which g0 to g19 rise in type x under the condition "on".

    `samples` maps (donor, condition) to the cells of types x, y and z. Every sample has its own
    depth, and its own wobble on each gene.
    """
    rng = np.random.default_rng(seed)
    base = np.r_[[1.0] * 20, np.geomspace(0.1, 5, 580)]
    donors = {donor: rng.lognormal(0, donor_spread, 600) for donor, _ in samples}
    counts, cells = [], []
    for (donor, condition), sizes in samples.items():
        for kind, size in zip("xyz", sizes):
            mean = base * donors[donor] * rng.lognormal(0, 0.15, 600) * rng.uniform(0.5, 2)
            mean[:20] *= fold if (kind, condition) == ("x", "on") else 1
            counts.append(rng.poisson(mean, (size, 600)))
            cells += [(donor + condition, donor, condition, kind)] * size
    write_tenx("in", np.vstack(counts))
    cells = pd.DataFrame(cells, columns=["sample", "donor", "condition", "cluster"])
    cells.set_axis([f"c{i}" for i in cells.index]).to_csv("cells.csv", index_label="barcode")
    run("load in | annotate cells.csv > in.cells")


def compare(options=""):
    run(f"compare --by condition --sample sample {options} in.cells -o out.cells")
    genes = table("show compare_genes out.cells")
    genes["planted"] = genes.id.isin([f"g{i}" for i in range(20)]) & (genes.cluster == "x")
    return table("show compare out.cells").set_index("cluster"), genes


def balanced(off, on, donors="abcd"):
    return {(d, c): sizes for d in donors for c, sizes in (("off", off), ("on", on))}


def test_planted_genes_and_shares_are_found_and_little_else():
    write_experiment(balanced((60, 60, 20), (60, 20, 60)))
    clusters, genes = compare()
    assert genes.planted[:20].all() and (genes.p_adjusted[:20] < 0.001).all()
    assert genes.log2_fold_change[:20].mean() == approx(2, abs=0.1)
    assert (genes.p_adjusted[20:] < 0.05).sum() <= 4
    assert (genes.p[20:] < 0.05).mean() == approx(0.05, abs=0.02)
    assert list(clusters.status) == ["shared"] * 3
    assert clusters.share_condition.to_numpy() == approx([3 / 7, 1 / 7, 3 / 7])
    assert clusters.log2_fold_change.to_numpy() == approx(np.log2([1, 1 / 3, 3]), abs=0.03)
    assert list(clusters.p_adjusted < 0.01) == [False, True, True]
    found = genes[genes.p_adjusted <= 0.05].groupby("cluster").size()
    assert clusters.genes_up["x"] + clusters.genes_down["x"] == found["x"]
    flipped = compare("--reference on")[1].log2_fold_change
    assert flipped[:20].to_numpy() == approx(-genes.log2_fold_change[:20], abs=1e-3)
    ways = (f"compare --by condition --sample sample --threads {n} in.cells" for n in (1, 5))
    assert len({run(way).stdout for way in ways}) == 1


def test_pairing_sees_through_differences_between_donors():
    samples = balanced((50, 50, 0), (50, 50, 0))
    write_experiment({**samples, ("lone", "on"): (50, 50, 0)}, donor_spread=0.8, fold=2.5)
    assert (compare()[1].p_adjusted < 0.05).sum() <= 3
    genes = compare("--pair donor")[1]
    assert (genes.p_adjusted[genes.planted] < 0.05).sum() >= 18
    assert (genes.p[~genes.planted] < 0.05).mean() == approx(0.05, abs=0.025)
    assert "nothing to pair" in refusal("compare --by condition --pair sample in.cells")


def test_one_sample_a_side_gives_effects_and_no_p_values():
    write_experiment(balanced((200, 200, 0), (200, 200, 0), donors="a"), fold=8)
    clusters, genes = compare()
    assert clusters[["p", "p_adjusted", "genes_up"]].isna().all(axis=None)
    assert genes[["statistic", "p", "p_adjusted"]].isna().all(axis=None)
    assert genes.planted[:20].all() and genes.log2_fold_change[:20].mean() == approx(3, abs=0.2)


@pytest.mark.parametrize(
    "cells_on, status, evidence",
    [
        ((30, 30, 30), "specific", "nothing like"),
        ((90, 0, 0), "undetermined", "1 of 3 samples"),
        ((2, 2, 2), "undetermined", "too few"),
    ],
)
def test_a_one_sided_type_needs_cells_and_replicates(cells_on, status, evidence):
    samples = balanced((50, 50, 0), None, donors="abc")
    write_experiment({**samples, **{(d, "on"): (50, 50, n) for d, n in zip("abc", cells_on)}})
    clusters, genes = compare()
    assert list(clusters.status) == ["shared", "shared", status]
    assert evidence in clusters.evidence["z"] and np.isfinite(clusters.log2_fold_change["z"])
    assert (clusters.specific_to["z"] == "on") == (status == "specific")
    assert "z" not in set(genes.cluster)


def test_every_other_condition_is_set_against_the_reference():
    write_experiment({("a", condition): (20, 20, 20) for condition in ("off", "on", "half")})
    clusters = compare("--reference off")[0]
    assert list(clusters.condition) == ["half"] * 3 + ["on"] * 3
    assert set(clusters.reference) == {"off"}
    assert "pool" in refusal("compare in.cells")
    assert "half, off, on" in refusal("compare --by condition --reference up in.cells")


def test_many_contrasts_give_what_each_gives_alone():
    """The first and the fourth contrast have too few cells for any gene."""
    sizes = {"a": 20, "b": 3, "c": 20, "d": 20, "e": 3, "f": 20}
    write_experiment({("a", condition): (n, n, 0) for condition, n in sizes.items()})
    line = "compare --by condition --reference a"
    assert len({run(f"{line} --threads {n} in.cells").stdout for n in (1, 2, 5)}) == 1
    genes = table(f"{line} in.cells | show compare_genes")
    assert list(genes.condition.unique()) == ["c", "d", "f"]
    alone = table(f"pick -w condition=a -w condition=d in.cells | {line} | show compare_genes")
    assert genes[genes.condition == "d"].reset_index(drop=True).equals(alone)


def test_a_type_left_in_two_clusters_is_not_called_specific():
    """Types 0 and 1 are joined and type 2 is not; types 3 and 4 are each in one batch."""
    rows = ["batch,barcode,cluster"]
    for name, sizes in ("A", (60, 60, 60, 60, 0)), ("B", (60, 60, 60, 0, 60)):
        counts, kind = planted(sizes, shifted=name == "B")
        write_tenx(name, counts)
        rows += [f"{name},c{i},t{t}{name * int(t == 2)}" for i, t in enumerate(kind)]
    Path("cells.csv").write_text("\n".join(rows))
    run("load A B | annotate cells.csv | pool > in.cells")
    got = table("compare in.cells | show compare")
    assert list(got.status) == ["shared"] * 2 + ["changed state"] * 2 + ["specific"] * 2
    assert list(got.group) == ["t0", "t1", "t2A+t2B", "t2A+t2B", "t3", "t4"]
    assert got.log2_fold_change[2] == approx(0, abs=0.01) and got.genes_tested[2] > 900
    got = table("compare --keep-apart in.cells | show compare")
    assert list(got.status) == ["shared"] * 2 + ["undetermined"] * 2 + ["specific"] * 2
    assert list(got.specific_to[4:]) == ["A", "B"]


def test_with_nothing_shared_nothing_is_specific():
    write_experiment({("a", "off"): (50, 0, 0), ("a", "on"): (0, 50, 50)})
    assert set(compare()[0].status) == {"changed state"}  # x, y and z have the same expression
    clusters = compare("--keep-apart")[0]
    assert set(clusters.status) == {"undetermined"}
    assert clusters.evidence.str.contains("batch effect").all()


@pytest.mark.parametrize("values", [[[0, 0], [0, 0]], [[3, 3], [3, 3]], [[0.5, -1], [2, 0.1]]])
def test_one_cell_a_side_gives_no_verdict(values):
    write_tenx("A", values[:1]), write_tenx("B", values[1:])
    Path("cells.csv").write_text("batch,barcode,cluster\nA,c0,x\nB,c0,x\n")
    run("load A B | annotate cells.csv | pool | compare --min-cells 1 --min-count 0 > out.cells")
    got = table("show compare out.cells")
    assert list(got.status) == ["undetermined"] and got.log2_fold_change[0] == approx(0)
    assert np.isfinite(list(table("show compare_genes out.cells").log2_fold_change)).all()


def write_cohort(sheet, effects=(), cells=40, seed=0):
    """in.cells: a batch for each row of `sheet`, of one cluster and 400 genes.

    Each effect is (genes, log2 fold change for each sample).
    """
    rng = np.random.default_rng(seed)
    logs = np.log2(np.geomspace(0.5, 5, 400))[rng.permutation(400)]
    logs = logs + rng.normal(0, 0.2, (len(sheet), 400))
    for genes, change in effects:
        logs[:, genes] += np.asarray(change, float)[:, None]
    write_tenx("in", rng.poisson(np.repeat(2**logs, cells, axis=0)))
    rows = sheet.assign(library=[f"s{i}" for i in range(len(sheet))], cluster="x")
    rows = rows.loc[rows.index.repeat(cells)]
    rows.set_axis([f"c{i}" for i in range(len(rows))]).to_csv("cells.csv", index_label="barcode")
    run("load in | annotate cells.csv | unpool --by library | pool > in.cells")


def genes_of(options):
    genes = table(f"compare {options} in.cells | show compare_genes")
    return genes.set_index(genes.id.str[1:].astype(int)).sort_index()


COHORT = pd.DataFrame(
    {
        "condition": ["control"] * 8 + ["case"] * 8,
        "sex": list("ffffffmm" "ffmmmmmm"),
        "age": [25, 41, 33, 58, 29, 47, 36, 52, 61, 44, 70, 39, 66, 55, 73, 49],
        "pool": [1, 2, 3, 1] * 4,
    }
)


def test_covariates_take_their_own_effects():
    male, case = COHORT.sex == "m", COHORT.condition == "case"
    effects = [(range(20), case * 1.5), (range(20, 60), male * 2), (range(60, 90), COHORT.age / 20)]
    write_cohort(COHORT, effects + [(range(90, 100), (COHORT.pool == 2) * 2)])
    assert genes_of("--by condition").log2_fold_change[20:90].mean() > 0.6
    genes = genes_of("--by condition --adjust sex,age,pool")
    assert genes.log2_fold_change[:20].mean() == approx(1.5, abs=0.1)
    assert genes.log2_fold_change[20:100].mean() == approx(0, abs=0.06)
    assert (genes.p_adjusted[:20] < 0.01).all() and (genes.p[20:] < 0.05).mean() < 0.08
    assert set(genes.contrast) == {"case vs control"}
    degrees = "compare --by condition --adjust {} in.cells | show compare"
    assert table(degrees.format("sex,age,pool")).residual_df[0] == 16 - 6


def test_a_number_is_a_slope():
    write_cohort(COHORT, [(range(20), COHORT.age / 25)])
    genes = genes_of("--by age")
    assert genes.log2_fold_change[:20].mean() == approx(1 / 25, rel=0.06)
    assert (genes.p_adjusted[:20] < 0.001).all() and (genes.p_adjusted[20:] < 0.05).sum() <= 4
    sides = genes[["contrast", "reference", "condition"]].drop_duplicates().values.tolist()
    assert sides == [["per unit of age", "age <= 47", "age > 47"]]
    shares = table("compare --by age in.cells | show compare_shares")
    assert sorted(shares.value) == sorted(COHORT.age) and (shares.share == 1).all()
    assert set(genes_of("--by pool").contrast) == {"2 vs 1", "3 vs 1"}
    assert len(set(genes_of("--by age --reference 25").contrast)) == 15


def test_a_confounded_condition_is_refused_and_the_cause_named():
    case = COHORT.condition == "case"
    sheet = COHORT.assign(kit=np.where(case, "v3", "v2"), onset=COHORT.age - 9 * case)
    write_cohort(sheet, cells=10)
    line = "compare --by condition --adjust {} in.cells"
    assert "confounded with kit, so" in refusal(line.format("sex,kit"))
    assert "confounded with age, onset together" in refusal(line.format("age,onset"))
    assert "with age, so" in refusal(line.format("age --categories age"))
    assert "varies within" in refusal(line.format("sex --sample pool"))
    passed = run(f"{line.format('kit --auto')} > out.cells")
    assert "confounded" in passed.stderr
    refusal("show compare out.cells")


@pytest.mark.parametrize(
    "names, reference",
    [
        (["case", "Control"], "Control"),
        (["KO_ctrl", "WT_stim", "WT_ctrl"], "WT_ctrl"),
        (["tumour", "blood"], "tumour"),
        (["constant", "untreated 1"], "untreated 1"),
        ([10, 2], "2"),
    ],
)
def test_the_reference_is_the_control_or_else_the_first(names, reference):
    write_cohort(pd.DataFrame({"condition": names}), cells=10)
    got = table("compare --by condition in.cells | show compare", text=True)
    assert set(got.reference) == {reference}
    assert list(got.contrast) == [f"{name} vs {reference}" for name in got.condition]


def test_an_ordered_category_gives_the_reference():
    with h5py.File("in.h5ad", "w") as file:
        file["X"] = planted((40,))[0]
        for name, prefix, count in ("obs", "c", 40), ("var", "g", 1000):
            file[f"{name}/_index"] = [f"{prefix}{i}" for i in range(count)]
            file[name].attrs.update({"_index": "_index", "encoding-type": "dataframe"})
        file["obs/dose/categories"], file["obs/dose/codes"] = ["low", "control"], [1, 0] * 20
        file["obs/dose"].attrs.update({"encoding-type": "categorical", "ordered": True})
        file["obs"].attrs["column-order"] = ["dose"]
    got = table("load in.h5ad | compare --by dose --clusters batch | show compare")
    assert list(got.contrast) == ["control vs low"]


@pytest.mark.parametrize(
    "donors, sample, pair, degrees",
    [
        ("abcdabcd", "donor", "donor", 3),
        ("aabbccdd", "donor", "NA", 2),
        ("abcdaefg", "donor", "NA", 6),
        ("aaaaaaaa", "batch", "NA", 6),
    ],
)
def test_auto_pairs_donors_only_if_they_are_on_both_sides(donors, sample, pair, degrees):
    write_cohort(pd.DataFrame({"condition": list("xxxxyyyy"), "donor": list(donors)}), cells=10)
    run("compare --auto in.cells > out.cells")
    design = table("show compare_design out.cells", text=True).iloc[0]
    assert (design["by"], design["sample"], design["pair"]) == ("condition", sample, pair)
    assert table("show compare out.cells").residual_df[0] == degrees


@pytest.mark.parametrize("sheet", [{"condition": ["x", "x"]}, {"tissue": ["x", "y"]}])
def test_auto_passes_on_what_has_no_conditions(sheet):
    write_cohort(pd.DataFrame(sheet), cells=10)
    said = run("compare --auto -q in.cells > out.cells").stderr
    assert "warning: not compared" in said if "condition" in sheet else said == ""
    assert run("show cells out.cells").stdout == run("show cells in.cells").stdout
    refusal("show compare out.cells")


def test_auto_passes_on_a_study_that_is_too_large():
    write_tenx("in", scipy.sparse.eye(400, 7000, dtype=int))
    cells = pd.DataFrame({"barcode": [f"c{i}" for i in range(400)], "condition": ["x", "y"] * 200})
    cells.assign(donor=cells.index // 2, cluster=cells.index // 4).to_csv("cells.csv", index=False)
    assert "too many" in run("load in | annotate cells.csv | compare --auto > out.cells").stderr
    assert len(table("show cells out.cells")) == 400


def write_depths(mislabel, sizes_deep=(60, 60, 60), small=1.0, fold=5):
    """in.cells: three types in four deep and four `fold` times shallower samples.

    `mislabel(kind, rng)` gives the shallow cells' clusters. Type 2 has `small` times the counts.
    """
    rng = np.random.default_rng(0)
    counts, rows = [], []
    for sample in range(8):
        x, kind = planted(sizes_deep if sample < 4 else (60, 60, 60), seed=sample)
        rate = np.where(kind == 2, small, 1) * rng.uniform(0.7, 1, len(kind))
        counts.append(rng.binomial(x, rate[:, None] / (1 if sample < 4 else fold)))
        cluster = kind if sample < 4 else mislabel(kind, np.random.default_rng(sample))
        rows += [(f"s{sample}", "deep" if sample < 4 else "shallow", f"t{k}") for k in cluster]
    write_tenx("in", np.vstack(counts))
    cells = pd.DataFrame(rows, columns=["library", "condition", "cluster"])
    cells.set_axis([f"c{i}" for i in cells.index]).to_csv("cells.csv", index_label="barcode")
    run("load in | annotate cells.csv | unpool --by library > in.cells")


def at_depth(quality="cat"):
    got = table(f"{quality} < in.cells | pool | compare --by condition | show compare")
    return got.set_index("cluster")


def test_a_cluster_of_shallow_cells_is_no_finding():
    write_depths(lambda kind, rng: np.where((kind == 0) & (rng.random(len(kind)) < 0.7), 3, kind))
    got = at_depth()
    assert (got.p_adjusted > 0.05).all() and set(got.status) == {"shared", "undetermined"}
    assert "5.0 times the counts in deep" in got.evidence["t3"]


@pytest.mark.parametrize("limit, cause", [(125, "the counts"), (230, "qc kept")])
def test_cells_that_qc_dropped_are_no_finding(limit, cause):
    write_depths(lambda kind, rng: kind, small=0.5)
    got = at_depth(f"qc --no-auto --min-genes {limit}")
    assert got.log2_fold_change["t2"] < -1 and (got.p_adjusted > 0.05).all()
    assert got.status["t2"] == "undetermined" and cause in got.evidence["t2"]
    assert (got.genes_up + got.genes_down).sum() == 0


def test_a_true_change_of_share_holds_at_equal_depth():
    def stray(kind, rng):
        return np.where(rng.random(len(kind)) < 0.1, 2, kind)

    write_depths(stray, sizes_deep=(80, 80, 20), fold=1)
    even = at_depth()
    write_depths(stray, sizes_deep=(80, 80, 20))
    got = at_depth()
    assert got.p_adjusted["t2"] < 0.05 and set(got.status) == {"shared"}
    assert got.p["t2"] == approx(even.p["t2"])
    ways = (f"pool in.cells | compare --by condition --threads {n}" for n in (1, 3))
    assert len({run(way).stdout for way in ways}) == 1


def load_public(name):
    folder = public_data(name)
    run("ln -s {} data", folder)
    return "load data/*/ | annotate data/cells.tsv"


def test_donors_split_in_two_hardly_differ():
    load = load_public("kang_ctrl_8donors")
    donors = sorted(path.name for path in Path("data").glob("donor*"))
    pd.DataFrame({"batch": donors, "side": list("xy") * 4}).to_csv("sides.csv", index=False)
    line = f"{load} | annotate --on batch sides.csv | pool | compare --by side --clusters label"
    got = table(f"{line} | show compare")
    assert got.genes_tested.sum() > 5000 and (got.genes_up + got.genes_down).sum() <= 5
    assert set(got.status) == {"shared"}


def test_interferon_genes_rank_first():
    line = f"{load_public('kang_muscat_4samples')} | pool | compare --by condition --clusters label"
    for _, genes in table(f"{line} | show compare_genes").groupby("cluster"):
        first = genes.head(10)
        assert first.name.str.match("IFI|ISG|MX|OAS|RSAD2|LY6E|IRF7|CXCL1|TNFSF10").sum() >= 5
        assert (first.p_adjusted < 0.05).all()


def test_a_response_that_splits_each_type_is_a_change_of_state():
    line = "normalize | pool | hvg | pca | snn | leiden | compare --by condition"
    run(f"{load_public('kang_muscat_4samples')} | {line} > out.cells")
    got = table("show compare out.cells", text=True).set_index("cluster")
    cells = table("show cells out.cells", text=True)
    monocytes = cells.cluster[cells.label == "CD14+ Monocytes"]
    assert (monocytes.map(got.status) == "changed state").mean() > 0.9
    assert (got.p_adjusted.astype(float) > 0.05).all()
    genes = table("show compare_genes out.cells")
    own = genes[genes.cluster == monocytes.map(got.group).mode()[0]].set_index("name")
    assert own.log2_fold_change["ISG15"] > 4


@pytest.mark.parametrize("left, status", [(0.15, "shared"), (0, "undetermined")])
def test_a_shift_between_related_types_is_not_a_change_of_state(left, status):
    load = load_public("kang_ctrl_8donors")
    cells = pd.read_csv("data/cells.tsv", sep="\t")
    cells["side"] = cells.index % 2
    rare = cells.label == np.where(cells.side, "NK cells", "CD8 T cells")
    cells["keep"] = ~rare | (np.random.default_rng(0).random(len(cells)) < left)
    cells.to_csv("sides.csv", index=False)
    line = f"{load} | annotate sides.csv | pool | pick -w keep=true | compare --by side"
    got = table(f"{line} --clusters label | show compare").set_index("cluster")
    assert got.status["NK cells"] == status
    assert (got.p_adjusted["NK cells"] < 0.05) == (left > 0)


def test_stimulation_alone_makes_no_cluster_specific():
    got = table(f"{load_public('kang_ifnb_2k')} | {CLUSTER} | compare | show compare")
    assert "specific" not in set(got.status) and (got.status == "shared").sum() >= 4


def test_types_removed_from_one_side_are_specific_to_the_other():
    load = load_public("kang_ifnb_2k")
    cells = pd.read_csv("data/cells.tsv", sep="\t")
    lineage = cells.label.str.extract("(Mono|^DC|^B)")[0].replace("DC", "Mono").fillna("other")
    cells["lineage"] = lineage
    cells["keep"] = np.where(lineage == np.where(cells.batch == "CTRL", "Mono", "B"), "no", "yes")
    cells[["batch", "barcode", "lineage", "keep"]].to_csv("keep.csv", index=False)
    run(f"{load} | annotate keep.csv | pick --where keep=yes | {CLUSTER} | compare > out.cells")
    verdict = table("show compare out.cells").set_index("cluster").specific_to.fillna("")
    cells = table("show cells out.cells")
    cells = cells[cells.label != "B Activated"]  # they cluster with the activated T cells
    share = pd.crosstab(cells.lineage, cells.cluster.map(verdict), normalize="index")
    assert share.STIM["Mono"] > 0.9 and share.CTRL["B"] > 0.9 and share[""]["other"] > 0.95
