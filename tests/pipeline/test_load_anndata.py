"""Which matrix of an h5ad file is taken, and what else comes through load and save."""

from pathlib import Path

import h5py
import numpy as np
import pytest

from hdf5_files import assert_loads, counts, h5ad, names, put, put_frame, put_matrix
from support import refusal, run, table, write_tenx
from test_save import column, matrix

COUNTS = counts(12, 7) + 1
LOGS = np.log1p(COUNTS / 3)
SCALED = LOGS - LOGS.mean(0)


@pytest.mark.parametrize(
    "x, layers, raw, best",
    [
        (LOGS, {"UMIs": COUNTS}, None, COUNTS),
        (SCALED, {"a": LOGS, "b": COUNTS}, LOGS, COUNTS),
        (SCALED, {"anything": LOGS}, None, LOGS),
        (SCALED[:, :3], {}, LOGS, LOGS),
        (LOGS[:, :3], {}, LOGS, LOGS),
        (COUNTS, {"counts": LOGS}, None, COUNTS),
        (LOGS, {"unspliced": COUNTS, "Ms": 9 * LOGS}, None, LOGS),
        (LOGS, {"binary": COUNTS // COUNTS, "rna": COUNTS}, None, COUNTS),
        (SCALED[:, :2], {"counts": COUNTS[:, :2]}, COUNTS, COUNTS),
        (LOGS[:, :6], {"counts": COUNTS[:, :6]}, COUNTS + 1, COUNTS[:, :6]),
        (SCALED[:, :2], {"counts": COUNTS[:, :2]}, LOGS, COUNTS[:, :2]),
        (LOGS, {"empty": 0 * COUNTS}, None, LOGS),
    ],
)
def test_the_best_matrix_is_taken(x, layers, raw, best):
    with h5ad(x) as root:
        for name, values in layers.items():
            put_matrix(root, f"layers/{name}", values)
        if raw is not None:
            put_matrix(root, "raw/X", raw)
            put_frame(root["raw"], "var", names("g", 7))
    assert_loads("load a.h5ad", best)


@pytest.mark.parametrize("key", ["gene_symbols", "Gene", "features"])
def test_an_index_of_row_numbers_does_not_join_genes(key):
    for path, genes in ("a.h5ad", ["CD4", "LYZ"]), ("b.h5ad", ["ACTB", "CD4", "LYZ"]):
        values = np.arange(1, len(genes) + 1)[None]
        h5ad(values, path, features=names("", len(genes)), var={key: genes}).close()
    rows = table("load a.h5ad b.h5ad | pool | show matrix")
    assert list(rows.value[rows.id == "LYZ"]) == [2, 3]


def write_times(path="a.h5ad", levels=("pre", "unused", "post", "late")):
    codes = [levels.index(time) for time in ["late", "pre", "post"] * 4]
    time = ("categorical", {"codes": np.array(codes), "categories": list(levels)})
    with h5ad(COUNTS, path, obs={"time": time, "side": list("lr" * 6)}) as root:
        root["obs/time"].attrs["ordered"] = True


@pytest.mark.parametrize(
    "line",
    [
        "load a.h5ad",
        "load a.h5ad | pick --where 'time!=post'",
        "load --batch side a.h5ad | pool",
        "load a.h5ad | unpool --by time",
        "load a.h5ad | annotate t.csv",
        "load b.h5ad a.h5ad",
        "load a.h5ad | save c.h5ad && load c.h5ad",
    ],
)
def test_the_order_of_categories_is_kept(line):
    write_times()
    write_times("b.h5ad", ("pre", "post", "late"))
    Path("t.csv").write_text("barcode,time\nc0,pre\n")
    before = table(f"{line} | show cells").time
    run(f"{line} | save out.h5ad")
    with h5py.File("out.h5ad") as root:
        assert column(root["obs/time/categories"]) == ["pre", "unused", "post", "late"]
        assert root["obs/time"].attrs["ordered"] and column(root["obs/time"]) == list(before)


def test_batches_follow_a_chosen_order_and_columns_that_of_the_sheet():
    write_times()
    batches = table("load --batch time a.h5ad | show cells").batch
    assert list(batches.unique()) == ["pre", "post", "late"]
    write_tenx("s", COUNTS)
    Path("s.csv").write_text("sample,path,dose\na,s,none\nb,s,low\nc,s,high\n")
    run("for s in c a b; do load --sheet s.csv --sample $s; done | save out.h5ad")
    with h5py.File("out.h5ad") as root:
        assert column(root["obs/dose/categories"]) == ["none", "low", "high"]
        assert not root["obs/dose"].attrs["ordered"]
    groups = table("load --sheet s.csv | save out/ && cat out/categories.tsv")
    assert list(groups.category[groups.column == "dose"]) == ["none", "low", "high"]


GRAPH = np.triu(counts(12, 12, seed=3), 1) / 4


def write_rich():
    with h5ad(LOGS, obs={"side": list("lr" * 6)}) as root:
        for name, values in {"counts": COUNTS, "spliced": COUNTS // 2, "scaled": SCALED}.items():
            put_matrix(root, f"layers/{name}", values)
        put_matrix(root, "obsp/connectivities", GRAPH)
        root["varm/PCs"], root["varp/pairs"] = LOGS.T, np.eye(7)
        put(root, "uns", ("dict", {"side_colors": ["red", "blue"], "image": np.ones((2, 2, 3))}))
        root["uns/pca/params/seed"], root["uns/pca/note"] = 7, "mine"
        root["uns/records"] = np.array([(1.5, 2.5)], [("T/NK", "f8"), ("B", "f8")])
        put_frame(root["uns"], "table", ["x", "y"], {"n": np.array([0.5, 2])})


def test_the_rest_of_a_file_is_carried_or_named():
    write_rich()
    said = run("load a.h5ad | save out.h5ad").stderr
    assert "not loaded: X, layers/scaled, varp/pairs, uns/image\n" in said
    with h5py.File("out.h5ad") as root:
        assert (matrix(root["layers/spliced"]) == COUNTS // 2).all()
        assert (matrix(root["obsp/connectivities"]) == GRAPH).all()
        assert np.allclose(root["varm/PCs"], LOGS.T)
        uns = root["uns"]
        assert column(uns["side_colors"]) == ["red", "blue"]
        assert (uns["pca/params/seed"][()], uns["pca/note"][()]) == (7, b"mine")
        assert uns["records"]["T/NK"] == [1.5]
        assert (column(uns["table/_index"]), column(uns["table/n"])) == (["x", "y"], [0.5, 2])


def test_what_is_carried_follows_the_cells_and_yields_to_new_results():
    write_rich()
    run("load a.h5ad | pick --where side=l | normalize | hvg | pca | snn -k 3 | save out.h5ad")
    said = run("load --batch side a.h5ad | save split.h5ad").stderr
    with h5py.File("out.h5ad") as root, h5py.File("split.h5ad") as split:
        assert (matrix(root["layers/spliced"]) == COUNTS[::2] // 2).all()
        assert (matrix(root["obsp/connectivities_input"]) == GRAPH[::2, ::2]).all()
        assert "variance" in root["uns/pca"] and "note" in root["uns/pca_input"]
        assert (matrix(split["layers/spliced"])[6:] == COUNTS[1::2] // 2).all()
        assert "side_colors" in split["uns"] and "PCs" in split["varm"]
    assert "obsp/connectivities" in said
    write_tenx("b", COUNTS)
    said = run("load a.h5ad b | pool").stderr.splitlines()
    dropped = next(line for line in said if "dropped" in line)
    assert all(name in dropped for name in ("spliced", "connectivities", "uns"))


@pytest.mark.parametrize("link", [h5py.ExternalLink("b.h5ad", "X"), h5py.SoftLink("/away/X")])
def test_a_link_to_another_file_is_not_followed(link):
    h5ad(COUNTS, "b.h5ad").close()
    with h5ad(COUNTS) as root:
        del root["X"]
        root["X"], root["away"] = link, h5py.ExternalLink("b.h5ad", "/")
    assert "X: is a link to another file" in refusal("load a.h5ad")


def test_too_small_batches_are_refused_for_that():
    h5ad(counts(48), obs={"well": names("w", 12) * 4}).close()
    assert "fewer than five cells a batch" in refusal("load --batch well a.h5ad")


def test_the_first_of_an_ordered_category_is_the_reference():
    write_times()
    Path("t.csv").write_text("batch,cluster\na,0\n")
    line = "load a.h5ad | annotate --on batch t.csv | normalize | compare --by time"
    assert set(table(f"{line} | show compare").reference) == {"pre"}


def test_an_index_of_numbered_words_does_not_join_genes():
    for path, genes in ("a.h5ad", ["CD4", "LYZ"]), ("b.h5ad", ["ACTB", "CD4", "LYZ"]):
        values = np.arange(1, len(genes) + 1)[None]
        h5ad(values, path, features=names("gene_", len(genes)), var={"name": genes}).close()
    sums = table("load a.h5ad b.h5ad | aggregate --rows name")
    assert sums.values.tolist() == [["CD4", 1, 2], ["LYZ", 2, 3]]


def test_nameless_genes_are_joined_only_if_they_are_as_many():
    for path, genes in ("a.h5ad", 7), ("b.h5ad", 7), ("c.h5ad", 6):
        h5ad(COUNTS[:, :genes], path, features=names("", genes)).close()
    run("load a.h5ad b.h5ad | pool")
    assert "only row numbers" in refusal("load a.h5ad c.h5ad | pool")


@pytest.mark.parametrize("key", ["batch", "time"])
@pytest.mark.parametrize("between", ["cat", "pool | unpool", "save m.h5ad && load m.h5ad"])
def test_ordered_batches_stay_ordered(key, between):
    codes = ("categorical", {"categories": ["wash", "ctrl"], "codes": np.arange(12) // 6 ^ 1})
    with h5ad(COUNTS, obs={key: codes}) as root:
        root[f"obs/{key}"].attrs["ordered"] = True
    run(f"load --batch {key} a.h5ad | {between} | pool | save b.h5ad")
    run("load b.h5ad | save c.h5ad")
    with h5py.File("c.h5ad") as root:
        assert root["obs/batch"].attrs["ordered"]
        assert list(root["obs/batch/categories"].asstr()) == ["wash", "ctrl"]
