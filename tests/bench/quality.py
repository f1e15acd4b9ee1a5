"""Judges snn, leiden and umap against exact search, igraph and umap-learn.

Each stream must hold one block, with an embedding. Every tool is given that same matrix. Purity is
the share of a cell's 15 nearest in the layout that have its label. Trustworthiness is
scikit-learn's, at 15 neighbours. Modularity and layouts are means over the seeds.
"""

import argparse
import io
import random
import subprocess
import tempfile
from pathlib import Path

import anndata
import igraph
import numpy as np
import pandas as pd
import scipy.sparse
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors

NEAREST, SAMPLE = 15, 2000
RESOLUTIONS = 0.5, 2


def run(line, stream):
    with open(stream, "rb") as stdin:
        return subprocess.check_output(["bash", "-o", "pipefail", "-c", line], stdin=stdin)


def table(line, stream):
    return pd.read_csv(io.BytesIO(run(line, stream)), sep="\t")


def coordinates(line, stream):
    return table(line, stream).iloc[:, 2:].to_numpy("float32")


def search(points, folder):
    """A stream with the points alone, so that snn has no weights to apply, and snn's graphs."""
    anndata.settings.allow_write_nullable_strings = False
    counts = scipy.sparse.csr_matrix(np.ones((len(points), 1), "float32"))
    anndata.AnnData(counts, obsm={"X_pca": points}).write_h5ad(folder / "points.h5ad")
    line = "load -q points.h5ad | snn -q -o snn.cells && save -q snn.h5ad snn.cells"
    subprocess.run(["bash", "-o", "pipefail", "-c", line], cwd=folder, check=True)
    return folder / "snn.cells", anndata.read_h5ad(folder / "snn.h5ad").obsp


def recall(points, found):
    sample = np.random.default_rng(0).permutation(len(points))[:SAMPLE]
    exact = NearestNeighbors(n_neighbors=found[0].nnz + 1, algorithm="brute").fit(points)
    true = exact.kneighbors(points[sample], return_distance=False)
    return np.mean([np.isin(found[i].indices, row).mean() for i, row in zip(sample, true)])


def modularities(stream, matrix, resolution, seeds):
    edges = scipy.sparse.triu(matrix).tocoo()
    graph = igraph.Graph(matrix.shape[0], np.column_stack([edges.row, edges.col]))
    weights, scores = edges.data.tolist(), []
    for seed in seeds:
        random.seed(seed)
        ours = table(f"leiden -q -r {resolution} --seed {seed} | show cells", stream)["cluster"]
        theirs = graph.community_leiden("modularity", weights, resolution).membership
        scores.append([graph.modularity(each, weights, resolution) for each in (ours, theirs)])
    return np.mean(scores, axis=0)


def judge_layout(points, layout, labels):
    near = NearestNeighbors(n_neighbors=NEAREST).fit(layout).kneighbors(return_distance=False)
    purity = np.mean(labels[near] == labels[:, None])
    return trustworthiness(points, layout, n_neighbors=NEAREST), purity


def layouts(stream, points, labels, seeds):
    import umap  # slow to import, and not every run needs it

    scores = []
    for seed in seeds:
        ours = coordinates(f"umap -q --seed {seed} | show embedding umap", stream)
        theirs = umap.UMAP(random_state=seed).fit_transform(points)
        scores.append([judge_layout(points, each, labels) for each in (ours, theirs)])
    return np.mean(scores, axis=0).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("streams", nargs="+", metavar="FILE.cells")
    parser.add_argument("--label", metavar="COLUMN", help="judge the layout too, by these labels")
    parser.add_argument("--seeds", type=int, default=3, help="0 for the recall alone")
    options = parser.parse_args()
    seeds = range(options.seeds)
    print("stream\tcells\tfigure\tcellpipe\tpeer")
    for path in options.streams:
        points = coordinates("show embedding", path)
        with tempfile.TemporaryDirectory() as folder:
            stream, graphs = search(points, Path(folder))
            figures = {"recall": (recall(points, graphs["distances"]), 1)}
            for r in RESOLUTIONS if seeds else ():
                shared = graphs["connectivities"]
                figures[f"modularity at {r}"] = modularities(stream, shared, r, seeds)
            if seeds and options.label:
                labels = pd.factorize(table("show cells", path)[options.label])[0]
                figures["trustworthiness"], figures["purity"] = layouts(
                    stream, points, labels, seeds
                )
        for name, (ours, theirs) in figures.items():
            print(f"{path}\t{len(points)}\t{name}\t{ours:.4f}\t{theirs:.4f}", flush=True)


if __name__ == "__main__":
    main()
