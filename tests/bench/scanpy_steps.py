"""Times scanpy's usual steps on an h5ad file, and prints the seconds as JSON.

The names are those of the outputs in bench.py. scanpy finds one set of components for all cells,
and corrects nothing. The times include what numba compiles on first use, as a user's would.
"""

import json
import sys
import time

import scanpy as sc

seconds = {}


def timed(name, step, *arguments, **options):
    start = time.perf_counter()
    result = step(*arguments, **options)
    seconds[name] = seconds.get(name, 0) + time.perf_counter() - start
    return result


sc.settings.n_jobs = -1
data = timed("load", sc.read_h5ad, sys.argv[1])
timed("qc", sc.pp.filter_cells, data, min_genes=200)
first = data[data.obs["batch"] == data.obs["batch"].iloc[0]].copy()
timed("normalize", sc.pp.normalize_total, data, target_sum=1e4)
timed("normalize", sc.pp.log1p, data)
whole = data
timed("hvg", sc.pp.highly_variable_genes, data, n_top_genes=2000, batch_key="batch")
data = timed("hvg", data[:, data.var["highly_variable"]].copy)
timed("pca", sc.pp.scale, data, zero_center=False, max_value=10)
timed("pca", sc.pp.pca, data, n_comps=40, svd_solver="covariance_eigh")
to_pca = sum(seconds.values())
timed("joint-snn", sc.pp.neighbors, data, 20)
timed("joint-leiden", sc.tl.leiden, data, 0.5, flavor="igraph", n_iterations=2)
timed("joint-umap", sc.tl.umap, data)
to_umap = sum(seconds.values())
whole.obs["leiden"] = data.obs["leiden"]
timed("joint-markers", sc.tl.rank_genes_groups, whole, "leiden", method="wilcoxon")

# These take so long that a part is timed, and scaled up to the whole.
with open("sets.gmt") as lines:
    sets = {name: genes for name, _, *genes in map(str.split, lines)}
timed("label", sc.tl.marker_gene_overlap, whole, {name: set(sets[name]) for name in sets})
seconds["label"] += seconds["joint-markers"]  # which it needs, and ours does not
timed("score", sc.tl.score_genes, whole, sets["set0"])
seconds["score"] *= len(sets)
timed("doublets", sc.pp.scrublet, first)
seconds["doublets"] *= whole.n_obs / first.n_obs
timed("ignore", sc.pp.regress_out, whole[first.obs_names, data.var_names].copy(), "score")
seconds["ignore"] *= whole.n_obs / first.n_obs
print(json.dumps({**seconds, "to pca": to_pca, "to umap": to_umap}))
