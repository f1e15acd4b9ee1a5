"""Exchanging files with real anndata, scanpy and Seurat. `make interop` runs these."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support import INTEGRATE, PREPARE, ROOT, planted, run, table, write_tenx

HERE = Path(__file__).parent
PYTHON = os.environ.get("SCANPY_PYTHON", "python3")
RSCRIPT = os.environ.get("RSCRIPT", "Rscript")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Two batches with genes and antibodies, analysed, and what `show` says of them."""
    folder = tmp_path_factory.mktemp("interop")
    names = [f"G{i}" for i in range(1000)] + ["G0", "CD8_TotalSeqB", "CD19"]
    types = ["Gene Expression"] * 1000 + ["Antibody Capture"] * 3
    for batch in ("01", "day 2"):
        genes, kind = planted(shifted=batch != "01")
        tags = np.random.default_rng(len(batch)).poisson(5 + 100 * np.eye(3)[kind])
        write_tenx(folder / batch, np.hstack([genes, tags]), names=names, types=types)
    (folder / "s.csv").write_text("path,dose\n01,none\nday 2,high\n")
    run(
        f"cd {{}} && load --sheet s.csv | qc | {INTEGRATE} | snn | leiden | umap | markers"
        " > r.cells && for what in cells matrix markers; do show $what r.cells > $what.tsv; done"
        " && show embedding umap r.cells > umap.tsv && load 01 'day 2' | show matrix > counts.tsv",
        folder,
    )
    return folder


def test_h5ad_works_in_scanpy(study):
    run("cd {} && save r.h5ad r.cells && save --compress z.h5ad r.cells", study)
    run("cd {} && load 01 | normalize | hvg | pca | save pca.h5ad", study)
    run(f"cd {{}} && {PYTHON} {{}}", study, HERE / "in_scanpy.py")
    ours = table("load r={} | show matrix", study / "r.h5ad")
    for name in ("again", "again_csc", "again_dense"):
        assert table("load r={} | show matrix", study / f"{name}.h5ad").equals(ours), name
    for what in ("cells", "markers", "matches"):
        back = run(f"cd {{}} && load again.h5ad | show {what}", study).stdout
        assert back == run(f"cd {{}} && show {what} r.cells", study).stdout
    run("cd {} && load own.h5ad | save own_again.h5ad", study)
    run(f"cd {{}} && {PYTHON} {{}}", study, HERE / "round_trip.py")


def test_folder_works_in_seurat_and_scanpy(study):
    run("cd {} && save folder r.cells", study)
    script = "import scanpy; print(scanpy.read_10x_mtx('folder').X.sum())"
    total = float(run(f"cd {{}} && {PYTHON} -c {{}}", study, script).stdout)
    counts = pd.read_csv(study / "counts.tsv", sep="\t", usecols=["id", "value"])
    assert total == counts["value"][counts["id"].str[1:].astype(int) < 1000].sum()
    run(f"cd {{}} && {RSCRIPT} {{}} {{}}", study, HERE / "in_seurat.R", ROOT / "examples")


def test_stream_reads_in_r(study):
    write_tenx(study / "one", [[70000, 0]], ["é"])
    run("cd {} && (load 01 one; load 'day 2') > two.cells", study)
    run(f"cd {{}} && load 01 'day 2' | {PREPARE} | bipartite > matched.cells", study)
    run(f"cd {{}} && {RSCRIPT} {{}} {{}}", study, HERE / "stream_in_r.R", ROOT / "examples")
