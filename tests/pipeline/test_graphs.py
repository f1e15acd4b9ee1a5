"""snn, leiden and umap as programs, against scikit-learn and igraph."""

import random

import igraph
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.manifold import trustworthiness
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

from support import planted_type, public_data, refusal, run, table, write_planted

EMBED = "normalize | hvg | pca"


@pytest.fixture
def embedded():
    run(f"load {{}} | {EMBED} -o base.cells", write_planted("A"))


def embed_public(name, batch):
    path = public_data(name)
    line = f"load {{}} | annotate {{}} | {EMBED} | snn -o real.cells"
    run(line, path / batch, path / "cells.tsv")


def coordinates(line):
    return table(line).iloc[:, 2:].to_numpy()


def shown_graph(stream):
    barcodes = pd.Index(table(f"show cells {stream}")["barcode"])
    edges = table(f"show graph {stream}", text=True)
    ends = [barcodes.get_indexer(edges[name]) for name in ("barcode", "neighbour")]
    weights = edges["weight"].astype(float)
    return scipy.sparse.triu(scipy.sparse.coo_matrix((weights, ends), [len(barcodes)] * 2))


def test_snn_equals_the_product_of_neighbourhoods(embedded):
    run("snn -k 12 --no-denoise --prune 0.1 base.cells -o linked.cells")
    points = coordinates("show embedding base.cells")
    member = NearestNeighbors(n_neighbors=12).fit(points).kneighbors_graph(points)
    shared = (member @ member.T).toarray()
    expected = np.triu(shared / (24 - shared), 1)
    expected[expected < 0.1] = 0
    np.testing.assert_allclose(shown_graph("linked.cells").toarray(), expected, rtol=1e-6)


def test_the_published_consensus_finds_the_planted_types(embedded):
    run("snn base.cells | leiden --paper -o clustered.cells")
    cells = table("show cells clustered.cells")
    assert adjusted_rand_score(planted_type(cells), cells["cluster"]) == 1
    values = table("show consensus clustered.cells")
    assert list(values["singular_value"]) == pytest.approx([100] * 3)
    assert values["counted"].all()
    runs = table("show resolutions clustered.cells")
    assert list(runs["resolution"]) == pytest.approx([0.1, 0.2, 0.3, 0.4, 0.5])


def test_a_second_clustering_keeps_the_first(embedded):
    run("snn base.cells | leiden | leiden -r 5 --as fine -o both.cells")
    cells = table("show cells both.cells")
    assert cells["cluster"].nunique() == 3 < cells["fine"].nunique()
    assert cells["fine"].value_counts().sort_index().is_monotonic_decreasing
    assert table("show consensus both.cells")["singular_value"].sum() == pytest.approx(300, 1e-3)
    assert table("show splits both.cells")["kept"].sum() == 2
    assert "consensus" in refusal("leiden -r 1 both.cells | show consensus")
    assert "splits" in refusal("leiden -r 1 both.cells | show splits")


def assert_modularity_of_igraph(stream, resolution, runs):
    edges = shown_graph(stream)
    graph = igraph.Graph(edges.shape[0], list(zip(edges.row.tolist(), edges.col.tolist())))
    weights = list(edges.data)
    ours = list(table(f"leiden -r {resolution} {stream} | show cells")["cluster"])
    random.seed(0)
    found = [graph.community_leiden("modularity", weights, resolution) for _ in range(runs)]
    theirs = np.mean([graph.modularity(each.membership, weights, resolution) for each in found])
    assert graph.modularity(ours, weights, resolution) >= 0.995 * theirs
    assert all(part.is_connected() for part in igraph.VertexClustering(graph, ours).subgraphs())


@pytest.mark.parametrize("resolution", [0.1, 0.5, 1, 2])
def test_modularity_is_that_of_igraph(resolution):
    embed_public("kang_ifnb_2k", "CTRL")
    assert_modularity_of_igraph("real.cells", resolution, runs=5)


def test_a_large_continuum_has_the_modularity_of_igraph():
    """From 20,000 nodes on, a level gets only a few rounds of moves."""
    cells = "simulate trajectory --batches 1 --cells 21000 --genes 200 --depth 500"
    run(f"{cells} | normalize | hvg | pca -n 10 | snn -k 10 -o large.cells")
    assert_modularity_of_igraph("large.cells", 1, runs=1)


@pytest.mark.parametrize("cells", [1, 2, 10])
def test_a_tiny_batch_lowers_k_with_a_warning(cells):
    folder = write_planted("C", sizes=(cells,))
    done = run(f"load {{}} | {EMBED} | snn -q -k 20 | leiden | umap -o tiny.cells", folder)
    assert f"neighbours are lowered from 20 to {cells}" in done.stderr
    assert list(table("show cells tiny.cells")["cluster"]) == [0] * cells
    assert np.isfinite(coordinates("show embedding umap tiny.cells")).sum() == 2 * cells


def test_stages_out_of_order_name_what_is_missing(embedded):
    assert "run pca" in refusal("load A | snn")
    assert "run pca" in refusal("load A | umap")
    assert "run snn" in refusal("leiden base.cells")
    assert "run snn" in refusal("snn base.cells | pca --components 5 | leiden")


def test_senseless_settings_are_wrong_calls():
    assert "--neighbors" in refusal("snn -k 1", status=2)
    assert "--highest" in refusal("leiden --lowest 5", status=2)
    assert "-r" in refusal("leiden -k 3 -r 1", status=2)
    assert "--paper" in refusal("leiden -k 3 --paper", status=2)
    assert "--spread" in refusal("umap --min-dist 2", status=2)


def test_threads_do_not_change_the_bytes():
    run(f"simulate --batches 1 --cells 5000 --genes 200 | {EMBED} -o many.cells")
    line = "snn many.cells | leiden | umap --epochs 20"
    assert len({run(line, env={"OMP_NUM_THREADS": n}).stdout for n in "128"}) == 1


def test_umap_reuses_only_neighbours_that_fit(embedded):
    reuse = "that snn found"
    fresh = run("umap base.cells | show embedding umap")
    again = run("snn base.cells | umap | show embedding umap")
    assert again.stdout == fresh.stdout and reuse in again.stderr and reuse not in fresh.stderr
    assert reuse not in run("snn -k 10 base.cells | umap").stderr
    assert reuse not in run("umap --as other base.cells | snn --embedding other | umap").stderr


def test_a_layout_is_not_the_default_embedding(embedded):
    run("umap --components 3 base.cells -o laid.cells")
    assert coordinates("show embedding laid.cells").shape == (300, 40)
    assert coordinates("show embedding umap laid.cells").shape == (300, 3)
    assert run("umap --seed 1 base.cells | show embedding umap").stdout != (
        run("umap base.cells | show embedding umap").stdout
    )


def test_umap_is_as_faithful_as_umap_learn():
    """umap-learn 0.5.12 scores 0.969 and 0.823 on this embedding, as the mean of three seeds."""
    embed_public("pancreas_endocrinogenesis", "E15.5")
    layout = coordinates("umap real.cells | show embedding umap")
    labels = table("show cells real.cells")["label"].to_numpy()
    near = NearestNeighbors(n_neighbors=15).fit(layout).kneighbors(return_distance=False)
    points = coordinates("show embedding real.cells")
    assert trustworthiness(points, layout, n_neighbors=15) >= 0.969 - 0.01
    assert (labels[near] == labels[:, None]).mean() >= 0.823 - 0.01
