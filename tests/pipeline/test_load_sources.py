"""The outputs of particular tools, archives, and files paired by barcode."""

import gzip
import itertools
import struct
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.sparse

from hdf5_files import TEXT, counts, loaded, names, put_anndata, put_frame
from support import refusal, run, table, write_tenx

ONES = np.ones((4, 2), int)
POOLED = ["AAAC-1", "AAAG-1", "AAAC-2", "AAAC-3"]


@pytest.mark.parametrize(
    "matrix, given, key",
    [
        ("outs/count/filtered_feature_bc_matrix", "run", "sample_id"),
        ("outs/filtered_feature_bc_matrix", "run/outs/filtered_feature_bc_matrix/", "library_id"),
        ("outs/count/filtered_feature_bc_matrix", "run.tar", "sample_id"),
    ],
)
def test_libraries_of_aggr_are_batches(matrix, given, key):
    write_tenx(f"run/{matrix}", ONES, POOLED)
    rows = f"{key},molecule_h5,day\nz,a.h5,0\nm,b.h5,3\na,c.h5,7\n"
    Path("run/outs/aggregation.csv").write_text(rows)
    cells = table(f"tar cf run.tar run && load {given} | show cells")
    assert list(cells.batch) == ["z", "z", "m", "a"] and list(cells.day) == [0, 0, 3, 7]
    assert "molecule_h5" not in cells
    assert list(table(f"load --sample m {given} | show cells").barcode) == ["AAAC-2"]
    named = table(f"load x={given} | show cells")
    assert set(named.batch) == {"x"} and list(named.library) == list(cells.batch)


def test_libraries_without_names_and_with_too_few():
    write_tenx("s", ONES, POOLED)
    assert "--batch library" in run("load s").stderr
    assert list(table("load --batch library s | show cells").batch) == ["1", "1", "2", "3"]
    Path("s/aggregation.csv").write_text("sample_id\na\nb\n")
    assert "ends in -3" in refusal("load s")


def test_libraries_named_in_cell_ranger_hdf5():
    matrix = scipy.sparse.csr_matrix(ONES)
    parts = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}
    with h5py.File("a.h5", "w") as root:
        root.attrs.create("library_ids", ["z", "m", "a"], dtype=TEXT)
        for key, value in {**parts, "shape": [2, 4], "barcodes": POOLED}.items():
            root[f"matrix/{key}"] = value
        root["matrix/features/id"] = ["g0", "g1"]
    assert list(table("load a.h5 | show cells").batch) == ["z", "z", "m", "a"]


@pytest.mark.parametrize("matrix, genes", [("count_matrix", "all_genes"), ("DGE", "genes")])
def test_parse_folder(matrix, genes):
    for kind, value in ("filtered", 4), ("unfiltered", 9):
        folder = Path(f"s1/DGE_{kind}")
        folder.mkdir(parents=True)
        banner = "%%MatrixMarket matrix coordinate unsigned-integer general"
        (folder / f"{matrix}.mtx").write_text(f"{banner}\n2 2 1\n1 2 {value}\n")
        (folder / f"{genes}.csv").write_text("gene_id,gene_name,genome\nE1,CD3D,h\nE2,LYZ,h\n")
        (folder / "cell_metadata.csv").write_text("bc_wells,sample\n01_01_05,a\n02_07_33,b\n")
    assert table("load s1 | show matrix").values.tolist() == [["s1", "01_01_05", "E2", 4]]
    assert list(table("load s1 | show features").name) == ["CD3D", "LYZ"]
    assert list(table("load --batch sample s1 | show cells").batch) == ["a", "b"]


@pytest.mark.parametrize(
    "text",
    [
        "Cell_Index,CD3|CD3E|AHS0001|pAbO,CD3E|NM_000733.3|Reference_end\n7,900,2\n9,0,1\n",
        "Cell_Index\tGene\tRSEC_Reads\tRSEC_Adjusted_Molecules\n7\tCD3|CD3E|AHS0001|pAbO\t1\t900\n"
        "7\tCD3E|NM_000733.3|Reference_end\t1\t2\n9\tCD3E|NM_000733.3|Reference_end\t1\t1\n",
    ],
)
def test_rhapsody_antibodies_are_proteins(text):
    Path("s.csv").write_text("####\n## BD Targeted Pipeline\n####\n" + text)
    features = table("load s.csv | show features")
    assert dict(zip(features.name, features.modality)) == {"CD3": "protein", "CD3E": "rna"}
    assert sorted(table("load s.csv | show matrix").value) == [1, 2, 900]


@pytest.mark.parametrize("link", ["ln -f a/features.tsv b/", "ln -sf ../a/features.tsv b/"])
@pytest.mark.parametrize("packer, ending", [("z", "gz"), ("J", "xz"), ("j", "bz2")])
def test_archives_with_links(link, packer, ending):
    write_tenx("a", ONES), write_tenx("b", 2 * ONES)
    run(f"{link} && tar c{packer}f s.tar.{ending} a b")
    assert run(f"load s.tar.{ending}").stdout == run("load a b").stdout
    assert "cut off" in refusal(f"head -c -30 s.tar.{ending} | load -")


def test_what_cannot_be_read_is_called_what_it_is():
    assert "only a tar archive is read through xz" in refusal("echo ,a,b | xz | load -")
    run("mkdir store && echo {} > store/zarr.json")
    assert "zarr" in refusal("load store")


def bgzf(text):
    packer = zlib.compressobj(wbits=-15)
    body = packer.compress(text) + packer.flush()
    header = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(body) + 25)
    return header + body + struct.pack("<II", zlib.crc32(text), len(text))


def test_bgzf_needs_its_closing_block():
    first, second = b",AAACAAAC-1\nACTB,1\n", b"CD4,2\n"
    expected = run("load", stdin=first + second).stdout
    assert run("load", stdin=bgzf(first) + bgzf(second) + bgzf(b"")).stdout == expected
    assert run("load", stdin=gzip.compress(first) + gzip.compress(second)).stdout == expected
    assert "cut off" in refusal("load", stdin=bgzf(first))


def test_h5mu_of_samples():
    with h5py.File("a.h5mu", "w") as root:
        root.attrs["axis"] = 1
        for name, cells in ("one", ["a", "b"]), ("two", ["c"]):
            put_anndata(root.create_group(f"mod/{name}"), np.ones((len(cells), 3)), cells=cells)
        put_frame(root, "obs", ["c", "b", "a"], {"age": np.array([3, 2, 1])})
    cells = table("load a.h5mu | show cells")
    assert cells.values.tolist() == [["one", "a", 1], ["one", "b", 2], ["two", "c", 3]]


@pytest.mark.parametrize("order", ["cell", "gene", "late"])
def test_a_long_matrix_market_file_in_any_order(order):
    values = counts(700, 200)
    values[[0, 1, 300, 699]] = 0
    write_tenx("s", ONES[:1], ["c"])
    cell, gene = np.nonzero(values)
    at = {"cell": np.arange(len(cell)), "gene": np.argsort(gene, kind="stable")}
    at["late"] = np.roll(at["cell"], -5)
    lines = [f"{gene[i] + 1} {cell[i] + 1} {values[cell[i], gene[i]]}\n" for i in at[order]]
    banner = f"%%MatrixMarket matrix coordinate integer general\n200 700 {len(cell)}\n"
    Path("s/matrix.mtx").write_text(banner + "".join(lines))
    Path("s/barcodes.tsv").write_text("\n".join(names("c", 700)))
    Path("s/features.tsv").write_text("\n".join(names("g", 200)))
    write_tenx("r", np.ones((700, 1), int), ids=["r"])
    for line in ("load s", "load --threads 3 s", "load r --atac s"):
        found = loaded(line, names("c", 700), names("g", 200) + ["r"])
        assert (found[:, :200] == values).all()


def test_atac_and_hashtags_are_paired_by_barcode():
    write_tenx("rna", [[1], [2], [3]], ["a-1", "b-1", "c-1"])
    write_tenx("atac", [[30], [10], [20], [99]], ["c-1", "a-1", "b-1", "d-1"], ["chr1:1-9"])
    write_tenx("tags", [[300, 5], [100, 5], [9, 9]], ["c", "a", "x"], ["HTO1", "unmapped"])
    Path("s.csv").write_text("sample,path,atac_path,hashtag_path\nrna,rna,atac,tags\n")
    for line in ("load rna --atac atac --hashtags tags", "load --sheet s.csv"):
        features = table(f"{line} | show features")
        assert list(features.modality) == ["rna", "peaks", "hashtag"]
        found = loaded(line, ["a-1", "b-1", "c-1"], features.id)
        assert found.tolist() == [[1, 10, 100], [2, 20, 0], [3, 30, 300]]
    assert list(table("sheet s.csv").columns[-2:]) == ["atac_path", "hashtag_path"]


def test_fragments_are_paired_with_rna():
    write_tenx("rna", [[1], [2]], ["a", "b"])
    Path("f.tsv").write_text("chr1\t5\t20\tb\t1\nchr1\t6\t30\tb\t1\nchr1\t7\t9\ta\t1\n")
    Path("p.bed").write_text("chr1\t0\t50\n")
    found = loaded("load rna --atac f.tsv --peaks p.bed", ["a", "b"], ["g0", "chr1:0-50"])
    assert found.tolist() == [[1, 1], [2, 2]]


@pytest.mark.parametrize("old, new", [("\t", ","), ("\t", ";"), ("Gene E", "Gene\xa0E")])
def test_a_feature_list_saved_by_a_spreadsheet(old, new):
    write_tenx("s", ONES, names=["CD4", "LYZ"])
    expected = table("load s | show features")[["id", "name", "modality"]]
    Path("s/features.tsv").write_text(Path("s/features.tsv").read_text().replace(old, new))
    assert table("load s | show features")[["id", "name", "modality"]].equals(expected)


def test_a_link_into_an_aggr_run():
    write_tenx("run/outs/count/filtered_feature_bc_matrix", ONES, POOLED)
    Path("run/outs/aggregation.csv").write_text("sample_id\nz\nm\na\n")
    Path("link").symlink_to("run/outs/count/filtered_feature_bc_matrix")
    assert list(table("load link | show cells").batch) == ["z", "z", "m", "a"]


@pytest.mark.parametrize("order", itertools.permutations(range(3)))
def test_the_columns_of_features_in_any_order(order):
    columns = ["ENSG00000167286", "ENSG00000289604"], ["CD3D", "ENSA"], ["Gene Expression"] * 2
    write_tenx("s", ONES, None, *(columns[c] for c in order))
    features = table("load s | show features")
    assert (list(features.id), list(features.name), list(features.type)) == columns
