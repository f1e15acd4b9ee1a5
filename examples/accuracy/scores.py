"""How well an embedding mixes batches and keeps cell types apart. It uses none of cellpipe."""

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from cuts import SHARE_NOTHING

NEIGHBOURS = 30
LEAST_PRESENT, LEAST_JUDGED = 10, 30  # cells of a type: in a batch, and in all
LEAST_MIXING, MOST_LOSS = 0.8, 0.03


def measure(points: np.ndarray, cells: pd.DataFrame) -> dict[str, float]:
    """Means over the types. Purity is the share of a cell's neighbours that are of its type.
    Mixing is the share of those that come from other batches, over what chance gives."""
    near = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(points).kneighbors(return_distance=False)
    kind, batch = (pd.factorize(cells[column])[0] for column in ["label", "batch"])
    alike = kind[near] == kind[:, None]
    own, total = (cells.groupby(by)["label"].transform("size").to_numpy()
                  for by in (["label", "batch"], "label"))
    each = pd.DataFrame({"kind": kind, "batch": batch, "alike": alike.mean(axis=1),
                         "foreign": (alike & (batch[near] != batch[:, None])).mean(axis=1),
                         "chance": 1 - own / total})
    present = each[own >= LEAST_PRESENT].groupby("kind")
    shared = present.mean()[present["batch"].nunique() > 1]
    mixing = (shared["foreign"] / shared["alike"] / shared["chance"]).fillna(0).clip(upper=1)
    purity = each[total >= LEAST_JUDGED].groupby("kind")["alike"].mean()
    return {"mixing": mixing.mean(), "purity": purity.mean()}


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """From rows of method, task, mixing and purity, to a row for each method."""
    before = scores[scores["method"] == "uncorrected"].set_index("task")["purity"]
    mixing = scores["mixing"].mask(scores["task"].str.split(".").str[1].isin(SHARE_NOTHING))
    unmixed = mixing < LEAST_MIXING
    harmed = scores["purity"] < scores["task"].map(before) - MOST_LOSS
    right = ~unmixed & ~harmed & scores["purity"].notna()
    table = pd.DataFrame({"right": right, "unmixed": unmixed, "harmed": harmed, "mixing": mixing,
                          "purity": scores["purity"]}).groupby(scores["method"], sort=False).mean()
    for share in ["right", "unmixed", "harmed"]:
        table[share] = table[share].map("{:.0%}".format)
    return table.reset_index()
