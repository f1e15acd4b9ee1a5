"""compare, on planted experiments and on the interferon data of Kang et al."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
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
    clusters = compare()[0]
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
    share = pd.crosstab(cells.lineage, cells.cluster.map(verdict), normalize="index")
    assert share.STIM["Mono"] > 0.9 and share.CTRL["B"] > 0.9 and share[""]["other"] > 0.95
