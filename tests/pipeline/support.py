"""Running pipelines, and making the small data sets that many tests share."""

import io
import os
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / os.environ.get("CELLPIPE_BIN", "bin")
PREPARE = "normalize | hvg | pca | snn | leiden | confident"
INTEGRATE = f"{PREPARE} | bipartite | eigcorrect | align"
# The stages of scmc.
CLEAN = "droplets | hashtags --if-present | qc | normalize | doublets | pick --where doublet=false"
REDUCE_AND_INTEGRATE = INTEGRATE.removeprefix("normalize | ")


def public_data(name):
    """The path of a public data set; skips the test if it is absent."""
    path = Path(os.environ.get("CELLPIPE_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        pytest.skip(f"PUBLIC DATA MISSING: {name} (set CELLPIPE_DATA)")
    return path


def attempt(line, *paths, stdin=b"", env=None):
    """Run a shell line in the current folder. Each {} stands for the next path, quoted."""
    if paths:
        line = line.format(*(shlex.quote(str(path)) for path in paths))
    search = os.pathsep.join([str(BIN), str(ROOT / "bin"), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", line],
        input=stdin,
        capture_output=True,
        env={**os.environ, "PATH": search, **(env or {})},
        timeout=900,
    )
    done.stderr = done.stderr.decode(errors="replace")
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    return done


def run(line, *paths, **options):
    """As attempt, but the line must succeed."""
    done = attempt(line, *paths, **options)
    assert done.returncode == 0, done.stderr
    return done


def refusal(line, *paths, status=1, **options):
    """What a line that must fail says on stderr."""
    done = attempt(line, *paths, **options)
    assert done.returncode == status, (done.returncode, done.stderr)
    return done.stderr


def skip_if_sanitised():
    """For tests that use `ulimit -v`."""
    if b"libasan" in run("ldd {}", BIN / "load").stdout:
        pytest.skip("the sanitiser cannot start under a limit")


def table(line, *paths, text=False, **options):
    """The TSV that a line prints. With text=True no value is converted."""
    out = io.BytesIO(run(line, *paths, **options).stdout)
    kinds = str if text else {"batch": str, "barcode": str}
    missing = [] if text else ["NA"]
    return pd.read_csv(out, sep="\t", dtype=kinds, keep_default_na=False, na_values=missing)


def write_tenx(folder, counts, barcodes=None, ids=None, names=None, types=None):
    """Write cells-by-features counts as an uncompressed Cell Ranger folder."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    matrix = scipy.sparse.coo_matrix(counts)
    cells, features = matrix.shape
    barcodes = [f"c{i}" for i in range(cells)] if barcodes is None else barcodes
    ids = [f"g{i}" for i in range(features)] if ids is None else ids
    names = ids if names is None else names
    types = ["Gene Expression"] * features if types is None else types
    scipy.io.mmwrite(folder / "matrix.mtx", matrix.T, symmetry="general")
    (folder / "barcodes.tsv").write_text("".join(f"{code}\n" for code in barcodes))
    rows = zip(ids, names, types)
    (folder / "features.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    return folder


def planted(sizes=(100, 100, 100), shifted=False, seed=0):
    """Poisson counts of 1,000 genes, and each cell's type.

    Type t has mean 8 on the t-th block of 50 genes and 1 elsewhere. A shifted batch has the
    means of 200 other genes doubled.
    """
    kind = np.repeat(np.arange(len(sizes)), sizes)
    mean = np.where(np.arange(1000) // 50 == kind[:, None], 8.0, 1.0)
    if shifted:
        mean[:, 500:700] *= 2
    return np.random.default_rng([seed, shifted]).poisson(mean), kind


def write_planted(folder, sizes=(100, 100, 100), shifted=False, seed=0):
    """A planted batch as a folder. A barcode is the cell's type, an underscore and a number."""
    counts, kind = planted(sizes, shifted, seed)
    return write_tenx(folder, counts, [f"{t}_{i}" for i, t in enumerate(kind)])


def planted_type(cells):
    return cells["barcode"].str.split("_").str[0].astype(int).to_numpy()
