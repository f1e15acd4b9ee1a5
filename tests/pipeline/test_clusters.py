"""The default clusters of leiden: none invented, none merged, and the tree that they come from."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from support import planted_type, public_data, refusal, run, table, write_planted

LINK = "normalize | hvg | pca | snn"
ONE_TYPE = "simulate --batches 1 --types 1 --genes 2000"


@pytest.fixture
def clustered():
    run(f"load {{}} | {LINK} | leiden -o base.cells", write_planted("A", sizes=(200, 120, 60, 40)))


def sizes(line):
    return list(table(f"{line} | show cells")["cluster"].value_counts())


@pytest.mark.parametrize("cells, seed", [(60, 0), (200, 0), (200, 1), (1000, 0)])
def test_one_type_is_one_cluster(cells, seed):
    line = f"{ONE_TYPE} --cells {cells} --depth-spread 0.7 --seed {seed} | {LINK} | leiden"
    assert sizes(line) == [cells]


def test_a_cloud_with_no_direction_is_one_cluster():
    """At one depth, each small piece has a few links to every other."""
    assert sizes(f"{ONE_TYPE} --cells 1000 --depth-spread 0 --seed 2 | {LINK} | leiden") == [1000]


def test_depth_alone_splits_nothing():
    run(f"{ONE_TYPE} --cells 5000 --depth-spread 0.7 | {LINK} | leiden -o one.cells")
    splits = table("show splits one.cells")
    assert not splits["kept"].any() and "depth" in set(splits["verdict"])
    assert len(sizes("leiden --max-depth 1 one.cells")) > 1


@pytest.mark.parametrize("layout, expected", [("1000/1000", [2000]), ("1000,0/0,1000", [1000] * 2)])
def test_tenfold_depth_neither_splits_a_type_nor_hides_one(layout, expected):
    cells = f"simulate --layout {layout} --depth 1000,10000 --batch-effect 0 --interaction-effect 0"
    assert sizes(f"{cells} | pool | {LINK} | leiden") == expected


def test_a_rare_type_gets_its_own_cluster():
    line = f"simulate --layout 5000,3000,1980,20 --genes 2000 | {LINK} | leiden | show cells"
    cells = table(line)
    count = pd.crosstab(cells["cluster"], cells["type"]).to_numpy()
    assert count.shape == (4, 4)
    assert count[3].max() == count[3].sum() >= 17


def test_a_small_batch_keeps_its_types():
    line = "simulate --cells 5000,100 --types 5 --genes 2000 | pick --where batch=batch2"
    cells = table(f"{line} | {LINK} | leiden | show cells")
    assert adjusted_rand_score(cells["type"], cells["cluster"]) > 0.9


def test_a_few_stray_cells_are_no_cluster():
    run(f"load {{}} | {LINK} -o stray.cells", write_planted("A", sizes=(150, 150, 3)))
    assert len(sizes("leiden stray.cells")) == 2
    assert min(sizes("leiden -k 1000 stray.cells")) >= 10
    assert min(sizes("snn --prune 0.6 --leave-strays stray.cells | leiden")) >= 10


def test_related_and_rare_blood_types_are_told_apart_at_every_seed():
    path = public_data("kang_ifnb_2k")
    run(f"load {{}} | annotate {{}} | {LINK} -o blood.cells", path / "STIM", path / "cells.tsv")
    runs = [table(f"leiden --seed {seed} blood.cells | show cells") for seed in range(3)]
    for cells in runs:
        named = set(pd.crosstab(cells["cluster"], cells["label"]).idxmax(axis=1))
        assert {"NK", "CD8 T", "CD14 Mono", "CD16 Mono", "DC", "B"} <= named
        assert adjusted_rand_score(cells["cluster"], runs[0]["cluster"]) >= 0.9


def test_the_evidence_of_each_split_is_that_of_the_graph(clustered):
    splits = table("show splits base.cells")
    cells = table("show cells base.cells")
    assert adjusted_rand_score(planted_type(cells), cells["cluster"]) == 1
    assert list(splits["kept"]) == list(splits["split"] < 4)
    assert list(splits["kept"]) == list(splits["verdict"] == "distinct")
    edges = table("show graph base.cells")
    before = pd.Series(0, cells["barcode"])
    for row in splits.itertuples():
        cut = table(f"leiden -k {row.split + 1} base.cells | show cells")
        after = cut.set_index("barcode")["cluster"]
        parted = after.groupby(before).transform("nunique") == 2
        count = after[parted].value_counts()
        assert list(count) == [row.left_cells, row.right_cells]
        assert before.groupby(after).nunique().max() == 1
        one, other = (after[edges[end]].to_numpy() for end in ("barcode", "neighbour"))
        across = (one != other) & np.isin(one, count.index) & np.isin(other, count.index)
        assert row.links == pytest.approx(edges["weight"][across].sum() / 2, rel=1e-5)
        sides = [set(map(int, str(s).split(","))) for s in (row.left_clusters, row.right_clusters)]
        assert sides[0] | sides[1] == set(cells["cluster"][parted.to_numpy()])
        before = after


def test_the_tree_is_cut_again_without_the_graph(clustered):
    run("pick --drop snn,distances base.cells | leiden -k 2 --as broad | leiden -k 6 -o cut.cells")
    cells = table("show cells cut.cells")
    assert (cells["broad"].nunique(), cells["cluster"].nunique()) == (2, 6)
    splits = table("show splits cut.cells")
    assert splits["kept"].sum() == 5 and (splits["verdict"] == "distinct").sum() == 3
    assert "only" in run("leiden -q -k 1000 base.cells").stderr


def test_a_cut_outlives_a_new_tree_but_not_a_new_graph(clustered):
    run("leiden -k 2 --as broad base.cells | leiden --seed 1 -o again.cells")
    assert "broad" in table("show cells again.cells")
    assert "broad" not in table("snn -k 10 again.cells | show cells")


def test_a_number_of_clusters_makes_a_tree_if_there_is_none(clustered):
    assert sizes("leiden --paper base.cells | leiden -k 3") == sizes("leiden -k 3 base.cells")
    assert "run snn" in refusal("pick --where cluster=0 base.cells | leiden -k 2")


def test_a_shattered_graph_is_refused():
    line = f"simulate --batches 1 --cells 4500 --genes 200 | {LINK} --prune 1 --leave-strays"
    assert "at most 4000" in refusal(f"{line} | leiden")
