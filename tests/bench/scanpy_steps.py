"""Times one of scanpy's steps on the files that bench.py wrote, for measure.run_peer.

A step has the name of our output; with no name, they are listed. Reading and preparing its input is
not timed, but what numba compiles on first use is, as it would be for a user. scanpy finds one set
of components for all cells, and corrects nothing. Its later steps get our embedding and clusters.
"""

import sys
import time
from functools import partial

import scanpy as sc


def raw():
    return sc.read_h5ad("counts.h5ad")


def values():
    """Normalised, with our clusters."""
    result = sc.read_h5ad("result.h5ad", backed="r")
    return sc.AnnData(result.X.to_memory(), result.obs, result.var)


def embedded():
    result = sc.read_h5ad("result.h5ad", backed="r")
    return sc.AnnData(obs=result.obs, obsm={"X_pca": result.obsm["X_align"]})


def linked():
    data = embedded()
    sc.pp.neighbors(data, 20, use_rep="X_pca")
    return data


def variable():
    data = values()
    sc.pp.highly_variable_genes(data, n_top_genes=2000, batch_key="batch")
    sc.tl.score_genes(data, gene_sets()["set0"])
    return data[:, data.var["highly_variable"]].copy()


def gene_sets():
    with open("sets.gmt") as lines:
        return {name: genes for name, _, *genes in map(str.split, lines)}


def normalize(data):
    sc.pp.normalize_total(data, target_sum=1e4)
    sc.pp.log1p(data)


def pca(data):
    sc.pp.scale(data, zero_center=False, max_value=10)
    sc.pp.pca(data, n_comps=40, svd_solver="covariance_eigh")


def score(data):
    for name, genes in gene_sets().items():
        sc.tl.score_genes(data, genes, score_name=name)


def label(data):
    """The overlap needs markers, which ours does not. They come from the quickest test."""
    sc.tl.rank_genes_groups(data, "cluster", method="t-test")
    sc.tl.marker_gene_overlap(data, {name: set(genes) for name, genes in gene_sets().items()})


STEPS = {  # what makes the input, and what is timed
    "load": (lambda: "counts.h5ad", sc.read_h5ad),
    "qc": (raw, partial(sc.pp.filter_cells, min_genes=200)),
    "normalize": (raw, normalize),
    "hvg": (values, partial(sc.pp.highly_variable_genes, n_top_genes=2000, batch_key="batch",
                            subset=True)),
    "pca": (variable, pca),
    "doublets": (raw, partial(sc.pp.scrublet, batch_key="batch")),
    "score": (values, score),
    "ignore": (variable, partial(sc.pp.regress_out, keys="score")),
    "joint-snn": (embedded, partial(sc.pp.neighbors, n_neighbors=20, use_rep="X_pca")),
    "joint-leiden": (linked, partial(sc.tl.leiden, resolution=0.5, flavor="igraph",
                                     n_iterations=2)),
    "joint-umap": (linked, sc.tl.umap),
    "joint-markers": (values, partial(sc.tl.rank_genes_groups, groupby="cluster",
                                      method="wilcoxon")),
    "aggregate": (values, partial(sc.get.aggregate, by=["batch", "cluster"], func="sum")),
    "label": (values, label),
}


def main():
    if len(sys.argv) == 1:
        return print(*STEPS)
    sc.settings.n_jobs = -1
    prepare, step = STEPS[sys.argv[1]]
    data = prepare()
    wall, cpu = time.perf_counter(), time.process_time()
    print(cpu, flush=True)
    step(data)
    print(time.perf_counter() - wall, time.process_time() - cpu)


if __name__ == "__main__":
    main()
