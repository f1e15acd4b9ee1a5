"""Batches whose features or scales differ, brought together."""

from pathlib import Path

import numpy as np
import pytest

from hdf5_files import h5ad, loaded, names
from support import planted, refusal, run, table, write_tenx

COUNTS = planted((20, 20, 20))[0]
SHARES = COUNTS / COUNTS.sum(1, keepdims=True)


@pytest.mark.parametrize("prefix", ["", "unknown_0000"])
@pytest.mark.parametrize("at", [0, 4])
def test_ids_that_are_row_numbers_join_nothing(prefix, at):
    genes = ["ACTB", "CD3D", "CD8A", "LYZ", "MS4A1", "NKG7"]
    value = dict(zip(genes + ["NEW"], range(1, 8)))
    for batch, own in ("a", genes), ("b", genes[:at] + ["NEW"] + genes[at:]):
        write_tenx(batch, [[value[g] for g in own]], ids=names(prefix, len(own)), names=own)
    features = table("load a b | pool | show features", text=True)
    rows = table("load a b | pool | show matrix", text=True)
    name = dict(zip(features.id, features.name))
    assert len(rows) == 13 and list(rows.value) == [str(value[name[i]]) for i in rows.id]


def test_real_ids_outlast_a_renamed_gene():
    ids = ["ENSG01", "ENSG02", "ENSG03"]
    write_tenx("a", [[1, 2, 3]], ids=ids, names=["ACTB", "MARCH1", "LYZ"])
    write_tenx("b", [[1, 2, 3]], ids=ids, names=["ACTB", "MARCHF1", "LYZ"])
    assert list(table("load a b | pool | show features").id) == ids


def test_a_gene_absent_from_a_long_table_is_zero():
    Path("m.tsv").write_text("gene\tcell\tcount\nACTB\ta\t5\nDDX3Y\ta\t3\n")
    Path("f.tsv").write_text("gene\tcell\tcount\nACTB\tb\t5\nXIST\tb\t50\n")
    write_tenx("panel", [[1, 1]], ids=["ACTB", "XIST"])
    assert "measured" not in table("load m.tsv f.tsv | pool | show features")
    features = table("load m.tsv f.tsv panel | pool | show features")
    assert list(features.id[features.measured]) == ["ACTB", "XIST"]


def second_batch(line, features=1000):
    return loaded(f"{line} | pool | pick --where batch=b", names("c", 60), names("g", features))


def test_counts_normalised_to_two_targets_are_reconciled():
    write_tenx("s", COUNTS)
    line = "(load a=s | normalize; load b=s | normalize --target 1e6)"
    assert np.allclose(second_batch(line), np.log1p(1e4 * SHARES), atol=1e-4)


@pytest.mark.parametrize("kept, tolerance", [(1000, 1e-3), (900, 0.02)])
@pytest.mark.parametrize("base, target", [(2, 1e6), (np.e, 1e6), (10, 1e4)])
def test_log_values_on_two_scales_are_reconciled(base, target, kept, tolerance):
    h5ad(np.log1p(1e4 * SHARES)[:, :kept], "a.h5ad").close()
    h5ad(np.log1p(target * SHARES)[:, :kept] / np.log(base), "b.h5ad").close()
    found = second_batch("load b.h5ad a.h5ad", kept)
    assert np.allclose(found, np.log1p(1e4 * SHARES)[:, :kept], atol=tolerance)


def test_alike_scales_are_left_alone_whatever_the_features():
    logs = np.log1p(1e4 * SHARES).astype("f4")
    h5ad(logs, "a.h5ad").close()
    h5ad(logs[:, :400], "b.h5ad").close()
    assert "brought" not in run("load a.h5ad b.h5ad | pool").stderr


def test_unlike_scales_that_cannot_be_told_are_refused():
    uneven = SHARES * np.linspace(0.5, 2, 60)[:, None]
    h5ad(np.log1p(1e4 * uneven), "a.h5ad").close()
    h5ad(np.log2(1 + 1e6 * uneven), "b.h5ad").close()
    h5ad(np.log1p(1e4 * uneven) - 1, "z.h5ad").close()
    assert "unlike targets" in refusal("load a.h5ad b.h5ad | pool")
    assert "partly negative" in refusal("load a.h5ad z.h5ad | pool")


def test_an_absent_gene_is_zero_after_saving_but_not_after_picking():
    Path("m.csv").write_text("Cell Barcode,gene_name,umis\nAAAC,ACTB,5\nAAAC,GAPDH,3\n")
    Path("f.csv").write_text("gene,cell,value\nACTB,CCCA,1\nGAPDH,CCCA,2\nXIST,CCCA,9\n")
    sums = table("load m.csv | save m.h5ad && load m.h5ad f.csv | aggregate")
    assert sums.values.tolist() == [["ACTB", 5, 1], ["GAPDH", 3, 2], ["XIST", 0, 9]]
    sums = table("(load m.csv | pick --features ACTB; load f.csv) | aggregate")
    assert sums.values.tolist() == [["ACTB", 5, 1]]
