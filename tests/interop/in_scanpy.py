"""Opens the files that test_interop.py saved, with warnings as errors, and writes them back."""

import logging
import warnings

import anndata
import h5py
import matplotlib
import numpy as np
import pandas as pd
import scanpy as sc


def shown(what):
    table = pd.read_csv(f"{what}.tsv", sep="\t", dtype={"batch": str, "cluster": str})
    return table.set_index(table["batch"] + "_" + table["barcode"]) if "batch" in table else table


def assert_matrix(data, matrix, what):
    entries = shown(what)
    rows = data.obs_names.get_indexer(entries.index)
    columns = pd.Index(data.var["gene_ids"]).get_indexer(entries["id"])
    expected = np.zeros(data.shape)
    expected[rows, columns] = entries["value"]
    np.testing.assert_allclose(matrix.toarray(), expected, atol=1e-5)


class Refuse(logging.Handler):
    def emit(self, record):
        raise AssertionError(record.getMessage())


matplotlib.use("agg")
sc.settings._root_logger.addHandler(Refuse(logging.WARNING))
with warnings.catch_warnings():
    warnings.simplefilter("error")
    data, packed, single = (anndata.read_h5ad(f"{name}.h5ad") for name in ("r", "z", "pca"))
    backed = anndata.read_h5ad("r.h5ad", backed="r")

for copy in (data, packed):
    assert_matrix(copy, copy.X, "matrix")
    assert_matrix(copy, copy.layers["counts"], "counts")
assert (backed.X[5:9] != data.X[5:9]).nnz == 0
assert list(data.obs["cluster"].items()) == list(shown("cells")["cluster"].items())
assert list(data.obs["batch"].cat.categories) == ["01", "day 2"]
np.testing.assert_allclose(data.obsm["X_umap"], shown("umap").iloc[:, 2:], atol=1e-5)
assert data.uns["history"][0].startswith("load") and len(data.uns["matches"]) > 0

ranked = sc.get.rank_genes_groups_df(data, None, pval_cutoff=2)
markers = shown("markers")
assert list(data.var["gene_ids"][ranked["names"]]) == list(markers["id"])
np.testing.assert_allclose(ranked["logfoldchanges"], markers["log2_fold_change"], rtol=1e-5)

data.write_h5ad("again.h5ad", compression="gzip")
counts = data.layers["counts"]
for name, layer in ("csc", counts.tocsc()), ("dense", counts.toarray()):
    packed.layers["counts"] = layer
    packed.write_h5ad(f"again_{name}.h5ad", compression="lzf")

sc.pl.umap(data, color=["cluster", "batch", "G0"], show=False)
sc.pl.rank_genes_groups(data, show=False)
sc.pl.rank_genes_groups_dotplot(data, n_genes=3, dendrogram=False, show=False)
sc.pl.rank_genes_groups_dotplot(data, n_genes=200, dendrogram=False, show=False)
sc.tl.filter_rank_genes_groups(data)
sc.pl.pca(single, show=False)
sc.pl.pca_loadings(single, show=False)
sc.pl.pca_variance_ratio(single, show=False)
sc.tl.leiden(data, flavor="igraph", n_iterations=2)
assert data.obs.groupby("leiden", observed=True)["cluster"].nunique().max() == 1
sc.tl.rank_genes_groups(data, "cluster", method="wilcoxon")
for cluster, own in markers.groupby("cluster"):
    theirs = data.var["gene_ids"][data.uns["rank_genes_groups"]["names"][cluster][:20]]
    assert theirs.isin(own["id"]).mean() > 0.8

with h5py.File("r.h5ad") as source, h5py.File("grown.h5ad", "w") as grown:
    for name in ("X", "layers"):
        source.copy(name, grown)
    for name, matrix in ("X", data.X), ("layers/counts", data.layers["counts"]):
        anndata.io.sparse_dataset(grown[name]).append(matrix[:7])
    for name, matrix in ("X", data.X), ("layers/counts", data.layers["counts"]):
        assert (anndata.io.read_elem(grown[name])[-7:] != matrix[:7]).nnz == 0

# What scanpy itself makes, for the way back through load and save.
own = anndata.AnnData(counts[:200, :300].copy(), data.obs[:200][["batch"]], data.var[:300][[]])
own.layers["counts"] = own.X.copy()
own.layers["spliced"] = own.X.multiply(own.X > 1).tocsr()
sc.settings._root_logger.handlers.clear()
for step in (sc.pp.normalize_total, sc.pp.log1p, sc.pp.pca, sc.pp.neighbors):
    step(own)
own.obs["group"] = pd.Categorical(["b", "a", "c", "a"] * 50, ["c", "a", "b"], ordered=True)
sc.tl.rank_genes_groups(own, "group", pts=True)
sc.tl.dendrogram(own, "group")
own.write_h5ad("own.h5ad")
