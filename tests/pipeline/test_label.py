"""Naming clusters from marker genes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support import (INTEGRATE, ROOT, planted_type, public_data, refusal, run, table,
                     write_planted, write_tenx)

STARTER = ROOT / "examples" / "markers"


def write_clusters(rates):
    """Clusters of 45 alike cells, with the given counts per 10,000 of genes a, b, c and d."""
    counts = np.repeat([[*row, 10000 - sum(row)] for row in rates], 45, axis=0)
    write_tenx("A", counts, ids=["a", "b", "c", "d", "rest"])
    pd.DataFrame({"barcode": [f"c{i}" for i in range(len(counts))],
                  "group": np.arange(len(counts)) // 45}).to_csv("groups.csv", index=False)
    run("load A | annotate groups.csv | normalize --target 500 > groups.cells")


def labels(markers):
    Path("markers.tsv").write_text(markers)
    return table("label --by group --markers markers.tsv groups.cells | show labels")


def test_scores_worked_by_hand():
    write_clusters([(100, 100, 0, 0), (0, 0, 100, 0), (0, 0, 0, 0), (100, 100, 100, 0),
                    (0, 0, 0, 0)])
    found = labels("type\tgene\nT\ta\nT\tb\nT\tc-\nB\tc\nB\td\n")
    assert list(found["type"]) == ["T", "B", "unknown", "B", "unknown"]
    # The lower quartile of a gene is a cluster of 0, steadied by 5 cells of the mean, 40.
    specific = ((100 - 4) / 101) ** 4
    level = specific + (1 - specific) * 0.8 * 100 / 105
    assert list(found["score"][:2]) == pytest.approx([2 * level / 2.5, level / 2.5], rel=1e-4)
    assert found["runner_up"][3] == "T"
    assert found["runner_up_score"][3] == pytest.approx(2 * level / 2.5 * (1 - 0.7 * level), 1e-3)
    odds = np.exp(np.array([found["score"][3], found["runner_up_score"][3], 0.25]) / 0.06)
    assert found["confidence"][3] == pytest.approx(odds[0] / odds.sum() / 3)  # 1 of 2 markers
    assert list(found["genes"][:2]) == ["a, b, c-", "c"] and found["against"][1] == "d-"


def test_a_faint_gene_must_be_specific_and_a_plentiful_one_need_not():
    write_clusters([(1, 1, 30, 30)] * 3)
    assert set(labels("type\tgenes\nfaint\ta, b\n")["type"]) == {"unknown"}
    assert set(labels("type\tgenes\nplentiful\tc, d\n")["type"]) == {"plentiful"}
    write_clusters([(4, 4, 0, 0), (0, 0, 0, 0), (0, 0, 0, 0)])
    assert list(labels("type\tgenes\nfaint\ta, b\n")["type"]) == ["faint", "unknown", "unknown"]


def test_a_few_red_cells_do_not_name_a_cluster():
    counts = np.zeros((300, 3), int)
    counts[::10, 0], counts[:100, 1], counts[:, 2] = 1, 2, 10000
    counts[0, 0] = 9000
    write_tenx("A", counts, ids=["HBB", "CD79A", "rest"])
    pd.DataFrame({"barcode": [f"c{i}" for i in range(300)],
                  "group": np.arange(300) // 100}).to_csv("groups.csv", index=False)
    run("load A | annotate groups.csv | normalize > groups.cells")
    assert labels("type\tgene\nred\tHBB\nB\tCD79A\n")["type"][0] != "red"


def test_a_lacking_marker_counts_as_far_as_the_data_have_the_others():
    write_clusters([(100, 100, 0, 0), (0, 0, 0, 0), (0, 0, 0, 0)])
    whole = labels("type\tgenes\nT\ta, b\n")["score"][0]
    assert labels("type\tgenes\nT\ta, b, a\n")["score"][0] == pytest.approx(whole)
    assert labels("type\tgenes\nT\ta, b, x, y\n")["score"][0] == pytest.approx(whole * 2.5 / 3.5)


@pytest.mark.parametrize("genes, confidence", [
    ("a", 1 / 2), ("a, b", 1 - (1 / 3) ** 2), ("a, b, c", 1 - (1 / 4) ** 3),
    ("a, b, d", 1 - (2 / 4) ** 2), ("a, b, x", 1 - (2 / 4) ** 2), ("a, x, y", 1 / 4),
    ("a, a, d-, x-", 1 / 2)])
def test_confidence_grows_with_the_markers_that_agree(genes, confidence):
    write_clusters([(100, 100, 100, 0), (0, 0, 0, 0), (0, 0, 0, 0)])
    found = labels(f"type\tgenes\nT\t{genes}\n")
    assert list(found["type"]) == ["T", "unknown", "unknown"]
    assert found["confidence"][0] == pytest.approx(confidence, abs=0.02)


def test_cells_get_their_clusters_names():
    write_planted("A")
    Path("types.gmt").write_text("<b>T</b>\t\tg0\tg1\tg2\nB cell\t\tg50\tg51\tg52\n")
    run("load A | normalize | hvg | pca | snn | leiden | label --markers types.gmt > named.cells")
    cells = table("show cells named.cells")
    assert list(cells["type"]) == list(np.array(["<b>T</b>", "B cell", "unknown"])[
        planted_type(cells)])
    assert ((cells["type_confidence"] > 0.9) == (cells["type"] != "unknown")).all()
    other = table("label --markers types.gmt --as kind named.cells | show cells")
    assert list(other["kind"]) == list(other["type"])


def test_refusals():
    write_clusters([(1, 1, 1, 1)] * 2)
    Path("ids.gmt").write_text("T\t\tENSG00000167286\tENSG00000198851\n")
    Path("ok.gmt").write_text("T\t\ta\tb\n")
    assert "--markers" in refusal("label groups.cells", status=2)
    assert "--as" in refusal("label --markers ok.gmt --by type groups.cells", status=2)
    assert "ENSG00000167286" in refusal("label --by group --markers ids.gmt groups.cells")
    assert "run leiden" in refusal("label --markers ok.gmt groups.cells")
    assert "run normalize" in refusal("load A | label --by batch --markers ok.gmt")


def named(data, markers):
    folder = public_data(data)
    if not Path("clustered.cells").exists():
        batches = sorted(path for path in folder.iterdir() if path.is_dir())
        run("load" + " {}" * len(batches) + f" | annotate {{}} | {INTEGRATE} | snn | leiden"
            " > clustered.cells", *batches, folder / "cells.tsv")
    return table("label --markers {} clustered.cells | show cells", markers)


def pegasus_immune():
    rows = pd.read_csv(public_data("gene_lists") / "markers_pegasus.tsv", sep="\t")
    rows = rows[(rows["species"] == "human") & (rows["tissue"] == "immune") & rows["parent"].isna()]
    rows.to_csv("immune.tsv", sep="\t", index=False)
    return "immune.tsv"


def major_type(names):
    patterns = {"T": r"\bT\b", "NK": "NK|Natural", "B": r"\bB\b", "monocyte": "[Mm]ono",
                "dendritic": "DC|[Dd]endritic"}
    return np.select([names.str.contains(p) for p in patterns.values()], list(patterns), "other")


@pytest.mark.parametrize("data, least", [("kang_ifnb_2k", 0.9), ("kang_ctrl_8donors", 0.8)])
def test_blood_gets_its_major_types(data, least):
    for markers in (pegasus_immune(), STARTER / "human_blood.tsv"):
        cells = named(data, markers)
        truth = major_type(cells["label"])
        assert ((major_type(cells["type"]) == truth) & (truth != "other")).mean() >= least


def test_a_panel_with_one_marker_of_a_type_gives_no_confident_name():
    cells = named("airway_pig_cf", STARTER / "human_tissue.tsv")
    assert cells["type_confidence"].max() < 0.3


def test_endocrine_cells_are_unknown_to_an_immune_list_and_known_to_a_tissue_list():
    cells = named("baron_pancreas_human_mouse", pegasus_immune())
    endocrine = cells["label"].isin(["alpha", "beta", "delta"])
    assert (cells["type"][endocrine] == "unknown").mean() > 0.95
    for species in ("human", "mouse"):
        cells = named("baron_pancreas_human_mouse", STARTER / f"{species}_tissue.tsv")
        assert (cells["type"][endocrine] == "Endocrine cell").mean() > 0.95
