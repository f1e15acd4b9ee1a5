"""Matrix Market in its many layouts, and what load says when the files are wrong."""

import gzip
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

from support import refusal, run, skip_if_sanitised, table, write_tenx

BANNER = "%%MatrixMarket matrix coordinate"
ENTRIES = "1 1 5\n3 1 1\n2 2 7\n3 2 2\n"
MATRIX = f"{BANNER} integer general\n%\n3 2 4\n{ENTRIES}"
TRANSPOSED = f"{BANNER} integer general\n2 3 4\n1 1 5\n1 3 1\n2 2 7\n2 3 2\n"
COUNTS = {("a", "g1"): 5, ("a", "g3"): 1, ("b", "g2"): 7, ("b", "g3"): 2}


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())


def sample(prefix, matrix=MATRIX, barcodes="a\nb\n", features="g1\ng2\ng3\n", ending=""):
    write(f"{prefix}matrix.mtx{ending}", matrix)
    write(f"{prefix}barcodes.tsv{ending}", barcodes)
    write(f"{prefix}features.tsv{ending}", features)


def counts(line):
    rows = table(f"{line} | show matrix")
    return dict(zip(zip(rows.barcode, rows.id), rows.value))


def batches(line):
    return list(table(f"{line} | show cells").batch.unique())


@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize("name, ending, prefix", [("genes", "", ""), ("features", ".gz", "GSM1_")])
def test_feature_lists_of_every_version(columns, name, ending, prefix):
    rows = [[f"g{i}", f"G{i}", "Gene Expression"][:columns] for i in (1, 2, 3)]
    write(f"s/{prefix}matrix.mtx{ending}", MATRIX)
    write(f"s/{prefix}barcodes.tsv{ending}", "a\nb\n")
    write(f"s/{prefix}{name}.tsv{ending}", "".join("\t".join(row) + "\n" for row in rows))
    assert counts("load s") == COUNTS
    assert table("load s | show features").name[0] == ("g1" if columns == 1 else "G1")


@pytest.mark.parametrize(
    "matrix",
    [
        MATRIX.replace(" 1 ", "\t1\t"),
        MATRIX.replace("\n", "\r\n").upper(),
        "\ufeff" + MATRIX.rstrip(),
        f"{BANNER} integer general\n3 2 4\n3 1 1\n1 1 5\n3 2 2\n2 2 7\n",
        f"{BANNER} real general\n\n 3  2  4\n1e+00 1 5.0\n3 1 1.000e+00 \n\n2 2 .7e1\n3 2 20e-1\n",
        f"{BANNER} integer general\n3 2 6\n3 2 2\n2 2 3\n3 1 1\n1 2 0\n2 2 4\n1 1 5\n",
    ],
)
def test_spellings_of_one_matrix(matrix):
    sample("s/", matrix)
    assert counts("load s") == COUNTS


def test_symmetric_pattern_is_mirrored():
    sample("s/", f"{BANNER} pattern symmetric\n2 2 2\n1 1\n2 1\n", features="g1\ng2\n")
    assert counts("load s") == {("a", "g1"): 1, ("a", "g2"): 1, ("b", "g1"): 1}


@pytest.mark.parametrize(
    "matrix, cause",
    [
        (MATRIX.replace("3 2 4", "3 2 5"), "promises 5 entries, and 4 follow"),
        (MATRIX.replace("3 2 4", "3 2 3"), "more entries follow than the 3"),
        (MATRIX.replace("3 1 1", "0 1 1"), "line 5: row 0"),
        (MATRIX.replace("2 2 7", "4 2 7"), "line 6: row 4"),
        (MATRIX.replace("2 2 7", "2 3 7"), "line 6: column 3"),
        (MATRIX.replace("2 2 7", "2 2"), "line 6: expected a row, a column and a value"),
        (MATRIX.replace("2 2 7", "2 2 nan"), 'line 6: "nan"'),
        (MATRIX.replace("2 2 7", "2 2 inf"), 'line 6: "inf"'),
        (MATRIX.replace("2 2 7", "2 2 3000000000"), '"b" has the value 3000000000 for "g2"'),
        (MATRIX.replace("2 2 7", "2 2 16777217"), "past the limit"),
        (f"{BANNER} integer general\n50000 100000 2500000000\n1 1 1\n", "2500000000"),
        (f"{BANNER} integer general\n3 2 2500000000\n1 1 1\n", "promises 2500000000"),
        (MATRIX.replace("coordinate", "array"), '"array"'),
        (MATRIX.replace("integer", "complex"), '"complex"'),
        (TRANSPOSED, "looks transposed"),
        ("", "empty"),
    ],
)
def test_faulty_matrix_is_refused_in_one_line(matrix, cause):
    sample("s/", matrix)
    said = refusal("load s -o out.cells")
    assert cause in said and "s/matrix.mtx" in said and said.count("\n") == 1
    assert not Path("out.cells").exists()


@pytest.mark.parametrize("sizes", ["3 2 2000000000", "19999999 99999999 2000000000"])
def test_claimed_sizes_reserve_no_memory(sizes):
    skip_if_sanitised()
    sample("s/", MATRIX.replace("3 2 4", sizes))
    assert "2000000000" in refusal("ulimit -v 300000; load --threads 2 s")


def test_lists_must_fit_the_matrix():
    sample("s/", barcodes="a\nb\nc\n")
    assert "lists 3 barcodes, but s/matrix.mtx has 2" in refusal("load s")
    sample("s/", features="g1\ng2\n")
    assert "lists 2 features, but s/matrix.mtx has 3" in refusal("load s")
    sample("s/", barcodes="AAAC-1\nAAAC-1\n")
    assert '"AAAC-1" occurs twice' in refusal("load s")
    Path("s/barcodes.tsv").unlink()
    assert "no barcodes.tsv" in refusal("load s")


@pytest.mark.parametrize("name", ["matrix.mtx.gz", "barcodes.tsv.gz"])
@pytest.mark.parametrize("cut", [1, 8, 20])
def test_cut_gzip_is_refused(name, cut):
    sample("s/", ending=".gz")
    Path("s", name).write_bytes(Path("s", name).read_bytes()[:-cut])
    assert f"s/{name}: the gzip data is cut off" in refusal("load s")


def test_renamed_files_may_be_transposed_or_have_headers():
    sample("geo/GSM1_", TRANSPOSED, '"x"\n"1"\t"a"\n"2"\t"b"\n', "gene_id\ng1\ng2\ng3\n")
    assert counts("load geo") == COUNTS
    sample("s/", TRANSPOSED)
    assert counts("load --rows cells s") == COUNTS


def test_third_column_that_is_no_type_makes_no_modality():
    sample("s/", features="g1\tA\tprotein_coding\ng2\tB\tlncRNA\ng3\tC\tlncRNA\n")
    assert "3 rna features" in run("load s").stderr


def test_peaks_are_named_by_their_place():
    sample("s/")
    Path("s/features.tsv").unlink()
    write("s/peaks.bed", "chr1\t5\t9\nchr1\t20\t30\nchrX\t1\t2\n")
    assert "3 peaks features" in run("load s").stderr
    assert counts("load s")["b", "chr1:20-30"] == 7


def test_each_prefix_of_a_folder_is_a_sample():
    sample("geo/GSM1_", ending=".gz")
    sample("geo/GSM10_", barcodes="c\nd\n", ending=".gz")
    assert batches("load geo") == ["GSM1", "GSM10"]
    for words in ["geo/GSM1", "geo/GSM1_", "geo/GSM1_matrix.mtx.gz", "geo --sample GSM1"]:
        assert counts(f"load {words}") == COUNTS and batches(f"load {words}") == ["GSM1"]
    assert "GSM1, GSM10" in refusal("load geo --sample GSM2")
    assert "No such file" in refusal("load geo/GSM")
    Path("geo/GSM1_barcodes.tsv.gz").unlink()
    assert "GSM1_matrix.mtx.gz: no barcodes.tsv" in refusal("load geo")


def test_filtered_matrix_of_a_run_is_taken():
    sample("raw/day1.5/outs/filtered_feature_bc_matrix/")
    sample("raw/day1.5/outs/raw_feature_bc_matrix/", barcodes="c\nd\n")
    for path in ["", "/outs/", "/outs/filtered_feature_bc_matrix"]:
        assert counts(f"load raw/day1.5{path}") == COUNTS
        assert batches(f"load raw/day1.5{path}") == ["day1.5"]
    assert batches("cd raw/day1.5/outs && load . x=raw_feature_bc_matrix") == ["day1.5", "x"]
    assert 'named "day1.5"' in refusal("load raw/day1.5 raw/day1.5/outs")


def test_several_matrices_are_listed():
    sample("s/filtered_gene_bc_matrices/hg19/")
    sample("s/filtered_gene_bc_matrices/mm10/", barcodes="c\nd\n")
    said = refusal("load s")
    assert "hg19" in said and "mm10" in said and "--genome" in said
    assert counts("load s --genome hg19") == COUNTS


def test_archives_also_from_a_pipe():
    sample("one/", ending=".gz")
    write("one/._matrix.mtx.gz", "metadata")
    shutil.copytree("one", "two")
    with tarfile.open("first.tar.gz", "w:gz") as archive:
        archive.add("one")
    assert counts("load first.tar.gz") == counts("cat first.tar.gz | load -") == COUNTS
    assert batches("load first.tar.gz") == ["first"]
    assert batches("tar c one two | load") == ["one", "two"]
    assert "cut off" in refusal("head -c -4 first.tar.gz | load")
    assert "cut off" in refusal("load <(tar c one | head -c 1100)")


@pytest.mark.parametrize("genes", ["g\nh\n", "g\nh\ng-U\nh-U\ng-A\nh-A\n"])
def test_splicing_states_are_summed(genes):
    entries = "".join(f"1 {column + 1} {2 ** column}\n" for column in range(6))
    write("s/alevin/quants_mat.mtx", f"{BANNER} real general\n1 6 6\n{entries}")
    write("s/alevin/quants_mat_rows.txt", "a\n")
    write("s/alevin/quants_mat_cols.txt", genes)
    assert counts("load s") == {("a", "g"): 1 + 4 + 16, ("a", "h"): 2 + 8 + 32}
    assert counts("load s --splicing mature") == {("a", "g"): 1 + 16, ("a", "h"): 2 + 32}


@pytest.mark.parametrize("order", ["csr", "csc"])
def test_large_matrix_is_exact_on_any_number_of_threads(order):
    dense = np.random.default_rng(0).poisson(0.5, (500, 700))
    write_tenx("s", scipy.sparse.coo_matrix(dense).asformat(order))
    rows = table("load --threads 3 s | show matrix")
    found = np.zeros_like(dense)
    found[rows.barcode.str[1:].astype(int), rows.id.str[1:].astype(int)] = rows.value
    assert (found == dense).all()
    assert run("load --threads 1 s").stdout == run("load --threads 8 s").stdout
    lines = Path("s/matrix.mtx").read_text().splitlines()
    lines[99999] = lines[120000] = "1 1 x"
    write("s/matrix.mtx", "\n".join(lines))
    assert "line 100000:" in refusal("load --threads 4 s")
