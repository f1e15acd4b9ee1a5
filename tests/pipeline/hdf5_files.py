"""Small HDF5 count files, written with h5py alone."""

import h5py
import numpy as np
import scipy.sparse

from support import table

TEXT = h5py.string_dtype()


def counts(cells=12, features=7, seed=0):
    return np.random.default_rng(seed).poisson(0.8, (cells, features))


def names(prefix, count):
    return [f"{prefix}{i}" for i in range(count)]


def encode(element, kind, version="0.1.0"):
    element.attrs.update({"encoding-type": kind, "encoding-version": version})
    return element


def put(group, name, value):
    """A list of text, an array, or a group given as (encoding, {name: value})."""
    if isinstance(value, tuple):
        child = encode(group.create_group(name), value[0])
        for key, part in value[1].items():
            put(child, key, part)
        return child
    return group.create_dataset(name, data=value, dtype=TEXT if isinstance(value, list) else None)


def put_frame(group, name, index, columns=None):
    frame = put(group, name, ("dataframe", {"_index": index, **(columns or {})}))
    frame.attrs.update({"_index": "_index", "column-order": list(columns or [])})


def put_matrix(group, name, values, layout="csr", **storage):
    if layout == "dense":
        return group.create_dataset(name, data=values, **storage)
    matrix = scipy.sparse.csr_matrix(values).asformat(layout)
    child = encode(group.create_group(name), f"{layout}_matrix")
    child.attrs["shape"] = matrix.shape
    for part in ("data", "indices"):
        child.create_dataset(part, data=getattr(matrix, part), **storage)
    child["indptr"] = matrix.indptr
    return child


def put_anndata(root, values, obs=None, var=None, cells=None, features=None, **storage):
    put_matrix(root, "X", values, **storage)
    put_frame(root, "obs", cells or names("c", values.shape[0]), obs)
    put_frame(root, "var", features or names("g", values.shape[1]), var)


def h5ad(values, path="a.h5ad", **options):
    """The file, still open so that a test can add to it."""
    root = h5py.File(path, "w")
    put_anndata(root, values, **options)
    return root


def loaded(line, cells, features):
    """The matrix that a line makes, for the given barcodes and ids."""
    entries = table(line + " | show matrix")
    values = np.zeros((len(cells), len(features)))
    row, col = ({name: i for i, name in enumerate(axis)} for axis in (cells, features))
    values[entries["barcode"].map(row).astype(int), entries["id"].map(col).astype(int)] = entries[
        "value"
    ]
    return values


def assert_loads(line, values):
    cells, features = values.shape
    assert np.allclose(loaded(line, names("c", cells), names("g", features)), values)
