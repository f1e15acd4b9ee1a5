"""Fitting the weights of bipartite's model to pairs of clusters whose types are known."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from tools import read

TERMS = ["markers", "outliers", "support", "mutual", "closeness"]


def candidates(stream: str, cells: pd.DataFrame) -> pd.DataFrame:
    """Every pair that the model scores, with its terms, its size, and `same`: whether over half of
    their cells agree in type, or both have one commonest type and about a third agree."""
    pairs = read(f"bipartite --threshold 0 {stream} | show matches")
    counts = pd.crosstab([cells["batch"], cells["cluster"]], cells["label"])
    a, b = (counts.loc[list(zip(pairs[f"batch_{s}"], pairs[f"cluster_{s}"]))].to_numpy()
            for s in "ab")
    agree = np.minimum(*(x / x.sum(axis=1, keepdims=True) for x in (a, b))).sum(axis=1)
    same = (agree > 0.5) | (agree > 0.3) & (a.argmax(axis=1) == b.argmax(axis=1))
    return pairs.assign(same=same, size=np.sqrt(a.sum(axis=1) * b.sum(axis=1)))


def fit(pairs: pd.DataFrame) -> LogisticRegression:
    """Each data set counts alike, and so does each of its cuts; within a cut, large pairs count
    for more."""
    weight = pairs["size"] / pairs.groupby("task")["size"].transform("sum")
    weight /= weight.groupby(pairs["data_set"]).transform("sum")
    return LogisticRegression(C=1e4).fit(pairs[TERMS], pairs["same"], weight)


def left_out(pairs: pd.DataFrame) -> pd.DataFrame:
    """With each data set's probabilities from weights that were fitted to the others."""
    parts = []
    for name, own in pairs.groupby("data_set"):
        model = fit(pairs[pairs["data_set"] != name])
        parts.append(own.assign(probability=model.predict_proba(own[TERMS])[:, 1]))
    return pd.concat(parts)


def calibration(pairs: pd.DataFrame) -> pd.DataFrame:
    edges = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]
    names = [f"{low} to {high}" for low, high in zip(edges, edges[1:])]
    bins = pairs.groupby(pd.cut(pairs["probability"], edges, labels=names), observed=True)
    table = bins.agg(pairs=("same", "size"), mean=("probability", "mean"), same=("same", "mean"))
    return table.reset_index().rename(columns={"same": "share that are one type"})
