"""score, ignore and enrich."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import adjusted_mutual_info_score
from support import public_data, refusal, run, table, write_planted, write_tenx

CLUSTER = "pca | snn | leiden"
JOIN = f"{CLUSTER} | confident | bipartite | eigcorrect | align | snn | leiden"


def write_sets(sets):
    """sets.gmt, from the numbers of genes or their names."""
    names = {k: [g if isinstance(g, str) else f"g{g}" for g in v] for k, v in sets.items()}
    Path("sets.gmt").write_text("".join("\t".join([k, "na", *v]) + "\n" for k, v in names.items()))


def test_a_score_is_the_set_less_the_rest_of_its_bins():
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.geomspace(0.2, 20, 240), (60, 240))
    write_tenx("in", counts)
    up, down = [3, 100, 101, 102, 239], [50, 170]
    write_sets({"a/b": up + ["ABSENT"], "signed": up + [f"g{g}-" for g in down], "none": ["X"]})
    logs = np.log1p(1e4 * counts / counts.sum(1, keepdims=True))
    bins = (stats.rankdata(logs.mean(0), "min") - 1) // 10

    def expected(genes, members):
        others = ~np.isin(np.arange(240), members)
        controls = [logs[:, (bins == b) & others].mean(1) for b in set(bins[genes])]
        return logs[:, genes].mean(1) - np.mean(controls, axis=0)

    done = run("load in | normalize | score --sets sets.gmt > out.cells")
    assert "found 7 of 9 genes (not ABSENT, X); none for none" in done.stderr
    got = table("show cells out.cells")
    assert got.a_b.to_numpy() == approx(expected(up, up), abs=1e-4)
    signed = (5 * expected(up, up + down) - 2 * expected(down, up + down)) / 7
    assert got.signed.to_numpy() == approx(signed, abs=1e-4)
    assert got["none"].isna().all() and "phase" not in got
    line = "load in | normalize | score --sets sets.gmt --set signed --prefix x_ | show cells"
    assert [name for name in table(line) if "_" in name] == ["size_rna", "x_signed"]


@pytest.mark.parametrize(
    "names, options", [(("G1/S", "g2m.genes"), ""), (("early", "late"), "--phase early,late")]
)
def test_the_phase_is_that_of_the_higher_positive_score(names, options):
    write_planted("in", (30, 30, 30, 30))
    write_sets({names[0]: range(25), names[1]: range(50, 75)})
    got = table(f"load in | normalize | score --sets sets.gmt {options} | show cells")
    assert list(got.phase) == ["S"] * 30 + ["G2M"] * 30 + ["G1"] * 60


def test_a_symbol_is_found_without_its_genome_or_id():
    names = ["hg19_CD3D", "mm10_Cd3d", "CD79A_ENSG00000105369", "hg19_LYZ", "HLA_A", "NKX2_1",
             "LTB_ENSG00000227507", "LTB_ENSG00000204487"] + [f"G{i}" for i in range(232)]
    write_tenx("in", np.random.default_rng(0).poisson(3, (30, 240)), names=names)
    Path("sets.gmt").write_text("bare\t\tCD3D\tCD79A\tLyz\tA\t1\tLTB\n"
                                "whole\t\thg19_CD3D\tCD79A_ENSG00000105369\thg19_LYZ\n")
    said = run("load in | normalize | score --sets sets.gmt -o out.cells").stderr
    assert "(not A, 1, LTB)" in said
    cells = table("show cells out.cells")
    assert cells.bare.std() > 0 and cells.bare.equals(cells.whole)


def test_score_refuses_what_it_cannot_write_or_find():
    write_planted("in", (10,))
    line = "load in | normalize | score --sets sets.gmt"
    write_sets({"batch": range(5)})
    assert "--prefix" in refusal(line)
    assert 'no gene set "x"' in refusal(f"{line} --set x")
    write_sets({"entrez": ["915", "916"]})
    assert 'it has "915", and the data has "g' in refusal(line)


@pytest.mark.parametrize("column", ["cycle", "cycling"])
@pytest.mark.parametrize("batches, rest", [("A", CLUSTER), ("A B", JOIN)])
def test_an_ignored_programme_no_longer_splits_the_types(column, batches, rest):
    """Half of each type has 60 further genes raised, of which the set has 20."""
    rng = np.random.default_rng(0)
    kind, cycling = np.repeat([0, 1], 150), np.tile([False, True], 150)
    mean = np.where(np.arange(600) // 50 == kind[:, None], 6.0, 1.0)
    mean[cycling, 200:260] = 5
    for name in batches.split():
        write_tenx(name, rng.poisson(mean))
    cells = {"barcode": [f"c{i}" for i in range(300)], "cycling": np.where(cycling, "on", "off")}
    pd.DataFrame(cells).to_csv("cells.csv", index=False)
    write_sets({"cycle": range(200, 220)})
    run(f"load {batches} | annotate cells.csv | normalize | score --sets sets.gmt | hvg > in.cells")
    assert table(f"< in.cells {rest} | show cells").cluster.nunique() == 4
    got = table(f"ignore --columns {column} in.cells | {rest} | show cells")
    assert adjusted_mutual_info_score(np.resize(kind, len(got)), got.cluster) == approx(1)


def test_ignore_drops_the_genes_above_its_limit_and_what_was_made_from_them():
    write_planted("in", (50, 50))
    write_sets({"first": range(20)})
    run("load in | normalize | score --sets sets.gmt | hvg | pca > in.cells")
    run("ignore --columns first --max-variance 0.1 in.cells > out.cells")
    logs = table("show matrix in.cells").pivot(index="barcode", columns="id", values="value")
    score = table("show cells in.cells").set_index("barcode")["first"]
    adjusted = 1 - (1 - logs.fillna(0).corrwith(score) ** 2) * 99 / 98
    before, after = (table(f"show features {f}.cells").set_index("id") for f in ("in", "out"))
    assert (after.variable == (before.variable & (adjusted <= 0.1)[before.index])).all()
    assert "run pca" in refusal("snn out.cells")


def test_ductal_cells_no_longer_split_by_phase():
    folder, lists = public_data("pancreas_endocrinogenesis"), public_data("gene_lists")
    line = "load {} | annotate {} | normalize | score --sets {} | hvg > in.cells"
    run(line, folder / "E15.5", folder / "cells.tsv", lists / "cell_cycle_human.gmt")
    shared = []
    for stage in "cat", "ignore --columns G1_S,G2_M":
        cells = table(f"{stage} < in.cells | {CLUSTER} | show cells")
        ductal = cells[cells.label == "Ductal"]
        shared.append(adjusted_mutual_info_score(ductal.phase_input, ductal.cluster))
    assert shared[0] > 0.3 and shared[1] < 0.05
    assert (cells.phase == cells.phase_input).mean() > 0.85


def write_study(samples=12):
    """in.cells: set "real" rises with the condition. Set "moody" swings from sample to sample, and
    by chance is higher in that condition too."""
    rng = np.random.default_rng(0)
    on = np.arange(samples) % 2
    logs = rng.normal(0, 0.2, (samples, 600))
    logs[:, :30] += 0.5 * on[:, None]
    logs[:, 30:60] += (np.resize([1, 1, -1, -1], samples) * 0.5 + 0.3 * on)[:, None]
    write_tenx("in", rng.poisson(np.repeat(3 * np.exp(logs), 20, axis=0)))
    cells = pd.DataFrame({"donor": np.arange(samples), "condition": np.array(["ctrl", "stim"])[on]})
    cells = cells.loc[cells.index.repeat(20)].assign(cluster="x")
    cells.set_axis([f"c{i}" for i in range(len(cells))]).to_csv("cells.csv", index_label="barcode")
    nulls = {f"null{i}": range(60 + 30 * i, 90 + 30 * i) for i in range(10)}
    write_sets({"real": range(30), "moody": range(30, 60), "tiny": range(3), **nulls})
    run("load in | annotate cells.csv > in.cells")


@pytest.mark.parametrize("samples", [12, 40])
def test_correlated_genes_count_as_fewer(samples):
    write_study(samples)
    run("compare --auto in.cells | enrich --sets sets.gmt > out.cells")
    got = table("show enrichment out.cells").set_index("set")
    assert got.index[0] == "real" and "tiny" not in got.index
    assert list(got.index[got.p_adjusted < 0.05]) == ["real"]
    assert got.correlation["moody"] > 0.45 and got.correlation["real"] < 0.05
    assert (got.direction["real"], got.contrast["real"]) == ("up", "stim vs ctrl")

    genes = table("show compare_genes out.cells")
    z = stats.norm.isf(genes.p / 2) * np.sign(genes.statistic)
    inside = genes.id.str[1:].map(int) < 30
    plain = stats.ttest_ind(z[inside], z[~inside]).statistic
    inflated = (1 + 29 * got.correlation["real"]) / 30 + 1 / 570
    assert got.statistic["real"] == approx(plain * np.sqrt((1 / 30 + 1 / 570) / inflated))
    assert got.top_genes["real"].split(", ") == list(genes.id[inside][:8])


def test_without_replicates_sets_are_ranked_but_have_no_p():
    write_study()
    line = "compare --by condition --reference stim in.cells | enrich --sets sets.gmt"
    got = table(f"{line} | show enrichment")
    assert (got.set[0], got.direction[0]) == ("real", "down") and got.p.isna().all()


def test_markers_are_used_when_nothing_was_compared():
    write_planted("in")
    types = {f"type{t}": range(50 * t + 40, 50 * t + 50) for t in range(3)}
    write_sets({**types, "far": range(900, 950)})
    run(f"load in | normalize | hvg | {CLUSTER} > in.cells")
    assert "run compare or markers" in refusal("enrich --sets sets.gmt in.cells")
    run("markers in.cells | compare --auto | enrich --sets sets.gmt > out.cells")
    got = table("show enrichment out.cells").groupby("cluster").head(1).set_index("cluster")
    cells = table("show cells out.cells").groupby("cluster").barcode.first()
    assert list(got.set) == [f"type{barcode[0]}" for barcode in cells]
    listed = table("show markers out.cells").groupby("cluster").size()
    z = stats.norm.isf(stats.hypergeom.sf(9, 1000, listed, 10)) / np.sqrt(1.09)
    assert got.statistic.to_numpy() == approx(z) and set(got.contrast) == {"markers"}
    assert "run compare first" in refusal("enrich --from compare --sets sets.gmt out.cells")


def test_an_interferon_set_ranks_first_in_every_type():
    folder, lists = public_data("kang_muscat_4samples"), public_data("gene_lists")
    line = "load {}/*/ | annotate {} | pool | compare --auto --clusters label | enrich --sets {}"
    paths = folder, folder / "cells.tsv", lists / "hallmark_human.gmt"
    got = table(f"{line} | show enrichment", *paths)
    first = got.groupby("cluster").head(1)
    assert len(first) == 5 and first.set.str.contains("INTERFERON").all()
    assert (first.direction == "up").all() and (first.p_adjusted < 0.05).all()
