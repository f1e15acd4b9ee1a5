"""Times load and save beside scanpy and anndata on files made from one set of counts.

The peer is timed inside this process, so its start-up is left out; ours is included. Each figure
is CPU time, the best of several runs, taken in turns, with the files in the page cache.
"""

import argparse
import contextlib
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import anndata
import h5py
import numpy as np
import scanpy as sc


def write_cell_ranger(data, path):
    """With the types, chunks and filters that Cell Ranger 3 uses."""
    x, genes = data.X, np.array(data.var_names, "S")
    storage = {"chunks": (80000,), "maxshape": (None,), "compression": "gzip", "shuffle": True}
    with h5py.File(path, "w") as root:
        matrix = root.create_group("matrix")
        for name, kind in ("data", "i4"), ("indices", "i8"), ("indptr", "i8"):
            matrix.create_dataset(name, data=getattr(x, name), dtype=kind, **storage)
        matrix["shape"] = np.array(x.shape[::-1], "i4")
        matrix["barcodes"] = np.array(data.obs_names, "S")
        matrix["features/id"] = matrix["features/name"] = genes
        matrix["features/feature_type"] = np.full(len(genes), b"Gene Expression")
        matrix["features/genome"] = np.full(len(genes), b"none")


def write_dense(data, path):
    """Genes in rows, as GEO's tables have them."""
    x = data.X.T.tocsr().astype(int)
    with open(path, "w") as out:
        print("gene", *data.obs_names, sep=",", file=out)
        for row, gene in enumerate(data.var_names):
            print(gene, ",".join(map(str, x[row].toarray()[0].tolist())), sep=",", file=out)


def seconds(work):
    Path("out.h5ad").unlink(missing_ok=True)
    start = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - start


def compare(programs, runs):
    def shell(line):
        environment = {"PATH": f"{programs}:/usr/bin:/bin"}
        subprocess.run(["bash", "-o", "pipefail", "-c", line], check=True, env=environment)

    def report(job, line, peer):
        pairs = [(seconds(lambda: shell(line)), seconds(peer)) for _ in range(runs)]
        ours, theirs = np.min(pairs, axis=0)
        print(f"{job}\t{ours:.2f}\t{theirs:.2f}\t{theirs / ours:.1f}", flush=True)

    shell("load --quiet plain.h5ad | save --quiet folder/")
    print("job\tours_s\tpeer_s\tratio")
    for job, path, reader in (
        ("read matrix.mtx.gz", "folder", sc.read_10x_mtx),
        ("read dense CSV", "dense.csv", sc.read_csv),
        ("read 10x HDF5", "tenx.h5", sc.read_10x_h5),
        ("read gzip h5ad", "gzip.h5ad", sc.read_h5ad),
        ("read plain h5ad", "plain.h5ad", sc.read_h5ad),
    ):
        report(job, f"load --quiet {path} | cat > /dev/null", lambda: reader(path))

    shell("load --quiet plain.h5ad | normalize --quiet | tee in.cells | save --quiet saved.h5ad")
    saved = anndata.read_h5ad("saved.h5ad")
    report("write h5ad", "save --quiet out.h5ad in.cells", lambda: saved.write_h5ad("out.h5ad"))
    report(
        "write gzip h5ad",
        "save --quiet --compress out.h5ad in.cells",
        lambda: saved.write_h5ad("out.h5ad", compression="gzip"),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default="bin")
    parser.add_argument("--cells", type=int, default=20000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--counts", type=Path, help="an h5ad file; by default they are simulated")
    options = parser.parse_args()
    programs = options.bin.resolve()
    with tempfile.TemporaryDirectory() as folder:
        source = options.counts.resolve() if options.counts else Path(folder, "simulated.h5ad")
        if not options.counts:
            line = f"./simulate --batches 1 --cells {options.cells} | ./save "
            line += shlex.quote(str(source))
            subprocess.run(line, shell=True, check=True, cwd=programs)
        data = anndata.read_h5ad(source, backed="r")[: options.cells].to_memory()
        print(f"# {data.n_obs} cells, {data.n_vars} genes, {data.X.nnz} entries; CSV: a quarter")
        with contextlib.chdir(folder):
            data.write_h5ad("plain.h5ad")
            data.write_h5ad("gzip.h5ad", compression="gzip")
            write_cell_ranger(data, "tenx.h5")
            write_dense(data[: len(data) // 4], "dense.csv")
            compare(programs, options.runs)


if __name__ == "__main__":
    main()
