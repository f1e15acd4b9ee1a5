"""What load takes from h5ad, h5mu, loom and Cell Ranger HDF5 files, and what it refuses."""

from pathlib import Path

import h5py
import numpy as np
import pytest

from hdf5_files import assert_loads, counts, encode, h5ad, loaded, names
from hdf5_files import put, put_anndata, put_frame, put_matrix
from support import public_data, refusal, run, table, write_tenx

STORAGES = [
    {},
    {"chunks": True},
    {"compression": "gzip"},
    {"compression": "gzip", "shuffle": True},
    {"compression": "lzf", "shuffle": True},
    {"compression": "lzf", "fletcher32": True},
]


def one_line(line="load a.h5ad"):
    message = refusal(line + " > out.cells")
    assert message.count("\n") == 1, message
    return message


@pytest.mark.parametrize("layout", ["csr", "csc", "dense"])
def test_every_storage_gives_the_stream_of_a_10x_folder(layout):
    values = counts(700, 600)
    expected = run("load a={} | show matrix", write_tenx("folder", values)).stdout
    for storage, kind in zip(STORAGES, ["f4", "i8", "f8", "i4", "u2", "f4"]):
        h5ad(values.astype(kind), layout=layout, **storage).close()
        assert run("load a.h5ad | show matrix").stdout == expected, storage


def test_threads_do_not_change_the_bytes():
    h5ad(counts(900, 600), layout="csc", compression="gzip", chunks=(1000,)).close()
    assert len({run(f"load --threads {n} a.h5ad").stdout for n in (1, 2, 8)}) == 1


def test_unsorted_and_repeated_entries_are_tidied():
    with h5ad(np.array([[1, 1, 1], [0, 0, 1]])) as root:
        root["X/indices"][:] = [2, 0, 2, 1]
        root["X/data"][:] = [1, 5, 3, 0]
    assert_loads("load a.h5ad", np.array([[5, 0, 4], [0, 0, 0]]))


def test_interleaved_batches():
    values, batch = counts(30), np.arange(30) % 3
    column = ("categorical", {"codes": batch, "categories": ["1", "01", "day 2"]})
    h5ad(values, obs={"sample": column}).close()
    cells = table("load --batch sample a.h5ad | show cells").set_index("barcode")
    assert list(cells["batch"][names("c", 30)]) == ["1", "01", "day 2"] * 10
    assert_loads("load --batch sample a.h5ad", values)


def test_columns_of_every_encoding():
    gap = np.array([False, True, False])
    obs = {
        "kind": ("categorical", {"codes": np.array([1, -1, 0]), "categories": ["T", "Bé"]}),
        "dose": ("categorical", {"codes": np.array([0, 1, 0]), "categories": np.array([5, 10])}),
        "age": ("nullable-integer", {"values": np.array([30, 1, 50]), "mask": gap}),
        "ill": ("nullable-boolean", {"values": np.array([True, True, False]), "mask": gap}),
        "note": ("nullable-string-array", {"values": ["a", "b", "c"], "mask": gap}),
        "fixed": np.array([b"ab", b"c", b"de"]),
        "spot": np.array([2**62 + 1, 2**62 + 2, 3]),
        "kept": ~gap,
        "odd": ("awkward-array", {}),
    }
    index = ("nullable-string-array", {"values": ["x", "y", "z"], "mask": gap & False})
    h5ad(counts(3), obs=obs, cells=index).close()
    cells = table("load a.h5ad | show cells", text=True).replace("NA", "")
    assert cells.drop(columns="batch").to_dict("list") == {
        "barcode": ["x", "y", "z"],
        "kind": ["Bé", "", "T"],
        "dose": ["5", "10", "5"],
        "age": ["30", "", "50"],
        "ill": ["true", "", "false"],
        "note": ["a", "", "c"],
        "fixed": ["ab", "c", "de"],
        "spot": [str(2**62 + 1), str(2**62 + 2), "3"],
        "kept": ["true", "false", "true"],
    }
    assert "obs/odd left out: unknown encoding (awkward-array" in run("load a.h5ad").stderr


@pytest.mark.parametrize("column", ["feature_name", "gene_symbols"])
def test_symbols_beside_an_index_of_ids(column):
    h5ad(counts(3, 2), features=["ENSG1", "ENSG2"], var={column: ["CD4", ""]}).close()
    features = table("load a.h5ad | show features")
    assert list(features["id"]) == ["ENSG1", "ENSG2"] and list(features["name"]) == ["CD4", "ENSG2"]


def test_the_counts_are_found():
    values, wider = counts(), counts(features=9, seed=1)
    with h5ad(np.log1p(values)) as root:
        put_matrix(root, "raw/X", wider)
        put_frame(root, "raw/var", names("g", 9))
    assert_loads("load a.h5ad", wider)
    assert "raw/X" in run("load a.h5ad").stderr
    with h5py.File("a.h5ad", "r+") as root:
        put_matrix(root, "layers/counts", values, "csc")
        put_matrix(root, "layers/spliced", 2 * values, "dense")
    assert_loads("load a.h5ad", values)
    assert_loads("load --layer raw a.h5ad", wider)
    assert_loads("load --layer spliced a.h5ad", 2 * values)
    assert_loads("load --layer X a.h5ad", np.log1p(values))
    assert "layers/spliced" in one_line("load --layer nascent a.h5ad")


@pytest.mark.parametrize("as_frame", [False, True])
def test_embeddings_and_proteins_in_obsm(as_frame):
    values, proteins = counts(), counts(features=2, seed=2)
    points = np.random.default_rng(0).normal(size=(12, 3))
    with h5ad(values) as root:
        root["obsm/X_pca"], root["obsm/X_umap"] = points, points[:, :2]
        if as_frame:
            columns = {"CD3": proteins[:, 0], "CD4": proteins[:, 1]}
            put_frame(root, "obsm/protein_expression", names("c", 12), columns)
        else:
            root["obsm/protein_expression"] = proteins
            put(root, "uns/protein_names", ["CD3", "CD4"])
    assert np.allclose(table("load a.h5ad | show embedding").iloc[:, 2:], points)
    found = loaded("load a.h5ad", names("c", 12), names("g", 7) + ["CD3", "CD4"])
    assert (found == np.hstack([values, proteins])).all()


@pytest.mark.parametrize(
    "name, column, first",
    [("anndata_v0.5.0", "bulk_labels", "CD14+ Monocyte"), ("anndataR_example", "leiden", None)],
)
def test_public_files_bring_labels_and_embeddings(name, column, first):
    path = public_data(f"formats/h5ad/{name}.h5ad")
    with h5py.File(path) as root:
        umap = root["obsm"]["X_umap"][:]
        first = first or root[f"obs/{column}/categories"].asstr()[root[f"obs/{column}/codes"][0]]
    assert table("load {} | show cells", path, text=True)[column][0] == first
    assert np.allclose(table("load {} | show embedding umap", path).iloc[:, 2:], umap)


def test_categories_of_anndata_0_7():
    with h5ad(counts(3), obs={"kind": np.array([1, 0, 1], "i1")}) as root:
        put(root, "obs/__categories/kind", ["B", "T"])
    assert list(table("load a.h5ad | show cells")["kind"]) == ["T", "B", "T"]


def test_h5mu_joins_cells_by_name():
    rna, tags, cells = counts(4, 3), counts(3, 2, seed=3) + 1, ["c3", "c0", "c2"]
    with h5py.File("a.h5mu", "w", userblock_size=512) as root:
        put_anndata(root.create_group("mod/adt"), tags, cells=cells, features=["p0", "p1"])
        put_anndata(root.create_group("mod/rna"), rna)
        put_frame(root, "obs", ["c2", "c1", "c0", "c3"], {"donor": ["d2", "d1", "d0", "d3"]})
        root["mod/rna/obsm/X_umap"] = np.zeros((4, 2))
        root["obsm/X_umap"] = np.array([[2, 2], [1, 1], [0, 0], [3, 3]])
    found = loaded("load a.h5mu", cells, names("g", 3) + ["p0", "p1"])
    assert (found == np.hstack([rna[[3, 0, 2]], tags])).all()
    assert list(table("load a.h5mu | show cells")["donor"]) == ["d0", "d2", "d3"]
    assert list(table("load a.h5mu | show embedding umap").iloc[:, 2]) == [0, 2, 3]
    assert b"X/protein" in run("load a.h5mu | show").stdout


def test_h5mu_modalities_of_one_type_or_with_no_matrix():
    with h5py.File("a.h5mu", "w") as root:
        for name in ("airr", "hto", "prot"):
            types = {"feature_types": ["Antibody Capture"]}
            tree = root.create_group(f"mod/{name}")
            put_anndata(tree, np.ones((2, 1)), var=types, features=[name])
        del root["mod/airr/X"]
        put_matrix(root, "mod/prot/layers/clean", np.full((2, 1), 5))
    features = table("load a.h5mu | show features")
    assert dict(zip(features["id"], features["modality"])) == {"hto": "hashtag", "prot": "protein"}
    found = loaded("load --layer clean a.h5mu", ["c0", "c1"], ["hto", "prot"])
    assert found.tolist() == [[1, 5], [1, 5]]


@pytest.mark.parametrize("storage", [{}, {"chunks": (64, 64), "compression": "gzip"}])
def test_loom(storage):
    values = counts(300, 100)
    with h5py.File("a.loom", "w") as root:
        root.create_dataset("matrix", data=values.T.astype("f4"), **storage)
        root["layers/spliced"] = values.T // 2
        root["col_attrs/CellID"] = np.array(names("c", 300), "S")
        root["col_attrs/Type"] = np.array([b"&#947;&#x3b4; T &amp; R&D"] * 300)
        root["col_attrs/tsne"] = np.ones((300, 2))
        root["row_attrs/Accession"] = np.array(names("g", 100), "S")
        put(root, "row_attrs/Gene", names("G", 100))
    assert_loads("load a.loom", values)
    assert_loads("load --layer spliced a.loom", values // 2)
    assert table("load a.loom | show cells")["Type"][0] == "γδ T & R&D"
    assert table("load a.loom | show features")["name"][5] == "G5"
    assert table("load a.loom | show embedding tsne").shape == (300, 4)


def replace(root, name, value=None, **options):
    del root[name]
    root.create_dataset(name, data=value, **options)


def changed(root, name, place, value):
    values = root[name][:].astype(type(value))
    values[place] = value
    replace(root, name, values)


FAULTS = {
    "does not rise": lambda root: changed(root, "X/indptr", 3, 1000),
    "promises": lambda root: replace(root, "X/data", root["X/data"][:-1]),
    "13 are needed": lambda root: replace(root, "X/indptr", root["X/indptr"][:-1]),
    "index": lambda root: changed(root, "X/indices", 3, 2**32),
    "integers": lambda root: changed(root, "X/indices", 3, 0.5),
    "c0": lambda root: changed(root, "X/data", 0, np.nan),
    "X/indices is missing": lambda root: root.pop("X/indices"),
    "no matrix": lambda root: root.pop("X"),
    "11 cells": lambda root: replace(root, "obs/_index", np.array(names("c", 11), "S")),
    "4000000000": lambda root: root["X"].attrs.create("shape", [4_000_000_000, 7]),
    "claims 90000000": lambda root: replace(root, "obs/_index", shape=(90_000_000,), dtype="S20"),
    "claims 1000000000000": lambda root: replace(root, "X/data", shape=(10**12,), dtype="f4"),
    "dataframe 0.3.0": lambda root: encode(root["obs"], "dataframe", "0.3.0"),
    "another file": lambda root: replace(
        root, "X/data", shape=root["X/data"].shape, dtype="f4", external=[("other", 0, 4000)]
    ),
    "filter 32123": lambda root: replace(
        root, "X/data", shape=(5,), dtype="f4", compression=32123, allow_unknown_filter=True
    ),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_an_inconsistent_file_gives_one_line(cause):
    with h5ad(counts()) as root:
        FAULTS[cause](root)
    message = one_line()
    assert "a.h5ad" in message and cause in message


def test_a_cut_off_file_gives_one_line():
    h5ad(counts()).close()
    whole = Path("a.h5ad").read_bytes()
    for size in (100, len(whole) // 2, len(whole) - 1):
        Path("a.h5ad").write_bytes(whole[:size])
        assert "a.h5ad: the HDF5 file is cut off" in one_line()


@pytest.mark.parametrize("checksum", [False, True])
def test_damaged_compressed_data_gives_one_line(checksum):
    with h5ad(counts(900, 600), compression="gzip", chunks=(1000,), fletcher32=checksum) as root:
        places = [root["X/data"].id.get_chunk_info(i).byte_offset + 40 for i in (100, 200)]
    with open("a.h5ad", "r+b") as file:
        for place in places:
            file.seek(place)
            file.write(b"damage")
    assert "a.h5ad: X/data" in one_line("load --threads 4 a.h5ad")


def test_a_damaged_heap_of_strings_does_not_hang():
    h5ad(counts()).close()
    whole = bytearray(Path("a.h5ad").read_bytes())
    first_object = whole.index(b"GCOL") + 16
    whole[first_object:first_object + 16] = bytes(16)
    Path("a.h5ad").write_bytes(whole)
    assert "damaged" in one_line()


def test_a_dense_matrix_stored_by_feature():
    """Chunks that span every cell make the reader go through the matrix by features."""
    values = np.zeros((20000, 900), "u1")
    values[np.arange(20000), np.arange(20000) * 7 % 900] = 3
    h5ad(values, layout="dense", chunks=(20000, 8), compression="lzf").close()
    entries = table("load a.h5ad | show matrix")
    assert list(entries["id"]) == [f"g{i * 7 % 900}" for i in range(20000)]


def test_other_hdf5_is_named_as_such():
    with h5py.File("molecule_info.h5", "w") as root:
        root["umi"] = [1, 2]
    assert "not h5ad, h5mu, loom or a Cell Ranger matrix" in one_line("load molecule_info.h5")
