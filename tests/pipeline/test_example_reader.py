"""The Python reader of the stream in examples/."""

import io
import runpy

import numpy as np
import pytest

from hdf5_files import counts, h5ad, names
from support import ROOT, run, table, write_tenx

read_cells = runpy.run_path(str(ROOT / "examples" / "read_cells.py"))["read_cells"]


def test_matrices_of_several_pieces_and_types_in_two_segments():
    values = counts(900, 700).astype("f4")
    values[[10, 400, 880], 3] = 300, 70000, 0.5
    h5ad(values, obs={"note": ["é", ""] * 450, "kept": np.arange(900) % 3 == 0}).close()
    write_tenx("x=b", [[0, 0], [0, 0]])
    blocks = read_cells(io.BytesIO(run("load a.h5ad; load ./x=b").stdout))
    assert list(blocks) == ["", "a", "x=b"] and blocks["x=b"]["X/rna"].nnz == 0
    assert (blocks["a"]["X/rna"].toarray() == values).all()
    assert list(blocks["a"]["obs/barcode"]) == names("c", 900)
    assert list(blocks["a"]["obs/note"][:3]) == ["é", "", "é"]
    assert list(blocks["a"]["obs/kept"][:4, 0]) == [True, False, False, True]


def test_an_embedding_agrees_with_show(base):
    run("load {} | normalize | hvg | pca -o a.cells", base[0])
    with open("a.cells", "rb") as file:
        found = read_cells(file)["A"]["obsm/X_pca"]
    assert np.allclose(found, table("show embedding a.cells").iloc[:, 2:], atol=1e-5)


def test_any_cut_or_damaged_byte_is_an_error():
    whole = run("load {}", write_tenx("a", counts(3, 2))).stdout
    for place in range(len(whole)):
        for spoiled in whole[:place], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1:]:
            with pytest.raises(ValueError):
                read_cells(io.BytesIO(spoiled))
