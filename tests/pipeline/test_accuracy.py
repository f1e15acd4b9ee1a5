"""What the default integration must mix and what it must keep, in the cases that are hard."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kendalltau
from sklearn.neighbors import NearestNeighbors

from support import INTEGRATE, PREPARE, public_data, run, table


def judge(stream):
    """By type, over 30 neighbours: the share of its own kind, and of those the share from other
    batches over what chance gives."""
    cells = table(f"show cells {stream}")
    points = table(f"show embedding {stream}").iloc[:, 2:]
    near = NearestNeighbors(n_neighbors=30).fit(points).kneighbors(return_distance=False)
    kind, batch = (pd.factorize(cells[name])[0] for name in ["type", "batch"])
    same = kind[near] == kind[:, None]
    own, every = (cells.groupby(by)["type"].transform("size") for by in [["type", "batch"], "type"])
    chance = 1 - own / every
    sums = pd.DataFrame({"same": same.mean(1), "chance": chance,
                         "other": (same & (batch[near] != batch[:, None])).mean(1)})
    sums = sums.groupby(cells["type"]).mean()
    return pd.DataFrame({"purity": sums["same"],
                         "mixing": sums["other"] / sums["same"] / sums["chance"]}).fillna(1)


def wrong_matches(source):
    """Integrate into joint.cells, and list the matched clusters that are of different types."""
    run(f"{source} | {INTEGRATE} > joint.cells")
    cells = table("show cells joint.cells")
    kind = cells.groupby("batch_cluster")["type"].agg(lambda types: types.mode()[0])
    matches = table("show matches joint.cells", text=True)
    assert len(matches)
    a, b = (kind[matches[f"batch_{s}"] + ":" + matches[f"cluster_{s}"]].to_numpy() for s in "ab")
    return matches[a != b]


@pytest.mark.parametrize("design", [
    "--batches 50 --cells 200 --types 9 --missing 3 --genes 2000",
    "--cells 5000,100 --types 5 --genes 2000",
    "--cells 100,100 --types 3 --batch-effect 0.6",
    "--depth 1500,7500 --types 6 --specific 2 --cells 900,900",
])
def test_small_and_uneven_batches_mix_on_true_matches(design):
    assert wrong_matches(f"simulate {design}").empty
    scores = judge("joint.cells")
    assert scores["purity"].min() > 0.95 and scores["mixing"].clip(upper=1).mean() > 0.9


def test_a_rare_type_stays_pure():
    run(f"simulate --layout 4000,3000,2950,50/800,600,600,0 | {INTEGRATE} > joint.cells")
    assert judge("joint.cells")["purity"].min() > 0.9


def test_a_trajectory_that_overlaps_in_part_keeps_its_order():
    run(f"simulate trajectory --span 0:0.7,0.3:1 | {INTEGRATE} > joint.cells")
    cells = table("show cells joint.cells")
    points = table("show embedding joint.cells").iloc[:, 2:]
    first = cells["batch"] == "batch1"
    search = NearestNeighbors(n_neighbors=10).fit(points[first])
    beside = cells["time"][first].to_numpy()[search.kneighbors(points[~first])[1]].mean(1)
    own = cells["time"][~first].to_numpy()
    shared = own < 0.7
    assert abs(np.mean(beside[shared] - own[shared])) < 0.08
    assert kendalltau(beside[shared], own[shared])[0] > 0.7


def test_depth_does_not_split_a_type():
    cells = table(f"simulate --types 2 --cells 1000,1000 | {INTEGRATE} | snn | leiden | show cells")
    assert list(cells.groupby(["cluster", "type"]).size()) == [1000, 1000]


def real_cells(name, kept):
    """A command that loads the given types of each batch; None keeps them all."""
    folder = public_data(name)
    labels = pd.read_csv(folder / "cells.tsv", sep="\t").rename(columns={"label": "type"})
    labels.to_csv("types.csv", index=False)
    for batch, types in kept.items():
        picks = "".join(f" --where 'type={kind}'" for kind in types or [])
        run(f"load {{}} | annotate types.csv | pick{picks} >> in.cells", folder / batch)
    return "cat in.cells"


@pytest.mark.parametrize("name, kept", [
    ("kang_ctrl_8donors", {"donor1015": ["CD4 T cells"], "donor1016": ["CD8 T cells"]}),
    ("kang_ctrl_8donors", {"donor1015": ["CD4 T cells"], "donor1016": ["B cells"]}),
    ("kang_ifnb_2k", {"CTRL": ["CD14 Mono", "CD4 Naive T"], "STIM": ["CD16 Mono", "CD8 T"]}),
])
def test_related_types_are_not_matched(name, kept):
    run(f"{real_cells(name, kept)} | {PREPARE} | bipartite | eigcorrect | align > joint.cells")
    assert not table("show cells joint.cells")["matched"].any()
    assert judge("joint.cells")["purity"].mean() > 0.93


def test_a_sorted_batch_joins_its_kind():
    assert wrong_matches(real_cells("kang_ifnb_2k", {"CTRL": ["CD14 Mono"], "STIM": None})).empty
    assert judge("joint.cells")["mixing"]["CD14 Mono"] > 0.7


def test_neighbouring_mixtures_stay_apart_though_they_are_matched():
    shared = ["0.33_0.33_0.33", "0.68_0.16_0.16", "0_0_1"]
    cells = real_cells("mixology_rnamix", {
        "celseq2": [*shared, "0_1_0", "1_0_0"],
        "sortseq": [*shared, "0.16_0.16_0.68", "0.16_0.68_0.16"]})
    run(f"{cells} | {INTEGRATE} > joint.cells")
    scores = judge("joint.cells")
    assert scores["purity"].mean() > 0.8 and scores["mixing"][shared].min() > 0.8
