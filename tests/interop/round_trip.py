"""Checks that load and save have kept what scanpy put in own.h5ad."""

import anndata
import numpy as np
import pandas as pd
import scanpy as sc


def assert_same(ours, theirs, path):
    if isinstance(theirs, dict):
        for key, value in theirs.items():
            if value is not None:
                assert_same(ours[key], value, f"{path}/{key}")
    elif isinstance(theirs, pd.DataFrame):
        pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, obj=path)
    else:
        assert np.asarray(ours).tolist() == np.asarray(theirs).tolist(), path


before, after = anndata.read_h5ad("own.h5ad"), anndata.read_h5ad("own_again.h5ad")
del before.uns["log1p"]
assert_same(dict(after.uns), dict(before.uns), "uns")
pd.testing.assert_series_equal(after.obs["group"], before.obs["group"])
assert (after.X != before.layers["counts"]).nnz == 0
assert (after.layers["spliced"] != before.layers["spliced"]).nnz == 0
np.testing.assert_allclose(after.varm["PCs"], before.varm["PCs"], rtol=1e-6)
for name, graph in before.obsp.items():
    assert abs(after.obsp[name] - graph).max() < 1e-5
sc.tl.leiden(after, flavor="igraph", n_iterations=2)
assert len(sc.get.rank_genes_groups_df(after, "a")) == 300
