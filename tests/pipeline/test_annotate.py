from pathlib import Path

import numpy as np
import pytest

from hdf5_files import h5ad
from support import refusal, run, table, write_planted, write_tenx


@pytest.fixture(autouse=True)
def two_batches(own_folder):
    write_tenx("A", np.ones((2, 2), int), ["x", "y"], names=["ACTB", "CD4"])
    write_tenx("B", np.ones((2, 2), int), ["x", "z"], names=["ACTB", "CD4"])


def annotated(text, options="", before="", after="show cells"):
    Path("t.csv").write_text(text)
    return table(f"load A B | {before} annotate {options} t.csv | {after}", text=True)


@pytest.mark.parametrize("before", ["", "pool |"])
def test_one_barcode_in_two_batches(before):
    cells = annotated("type,Barcode,batch\nT,x,B\nNK,x,A\nB,z,B\nB,q,B\n", before=before)
    assert list(cells.type.replace("NA", "")) == ["NK", "", "T", "B"]


def test_barcode_alone_warns_when_batches_share_it():
    assert list(annotated("barcode,n\nx,1\nz,2.5\n").n) == ["1", "NA", "1", "2.5"]
    assert "several batches" in run("load A B | annotate t.csv").stderr


def test_row_names_of_r_with_the_batch_in_front():
    cells = annotated('"n" "ok"\n"A_x" 1 TRUE\n"A_y" 2 FALSE\n"B_x" 3 TRUE\n"B_z" 4 TRUE\n')
    assert list(cells.n) == ["1", "2", "3", "4"] and list(cells.ok)[:2] == ["true", "false"]


def test_joining_on_another_column():
    Path("first.csv").write_text("barcode,cluster\nx,0\ny,1\nz,1\n")
    cells = annotated("cluster\ttype\n1\tCD4 T\n0\tB\n", "--on cluster", "annotate first.csv |")
    assert list(cells.type) == ["B", "CD4 T", "B", "CD4 T"]
    assert list(annotated("batch,day\nB,2\nA,1\n", "--on batch").day) == ["1", "1", "2", "2"]


def test_second_table_replaces_only_the_cells_that_it_lists():
    Path("first.csv").write_text("barcode,type\nx,old\ny,old\nz,old\n")
    cells = annotated("barcode,type\nz,new\n", before="annotate first.csv |")
    assert list(cells.type) == ["old", "old", "old", "new"]


def test_labels_that_look_like_numbers_stay_as_written():
    cells = annotated("barcode,a,b\nx,01,1.1\ny,1,1.10\nz,2,2\n")
    assert list(cells.a)[:2] == ["01", "1"] and list(cells.b)[:2] == ["1.1", "1.10"]


def test_features_and_embeddings():
    features = annotated("gene,set\nCD4,T\n", "--features", after="show features")
    assert list(features.set[features.name == "CD4"]) == ["T", "T"]
    text = "barcode,u,v,w\nx,1,2,a\ny,3,4,b\nz,5,6,c\n"
    for chosen in ("--columns u,v", ""):
        points = annotated(text, f"--embedding mine {chosen}", after="pool | show embedding mine")
        assert points.values[:, 2:].astype(float).tolist() == [[1, 2], [3, 4], [1, 2], [5, 6]]
    said = run("load A | annotate --embedding e t.csv").stderr
    assert "read an embedding of 2 columns for 2 of 2 cells, from 2 of 3 rows" in said
    assert '"a" in column "w"' in refusal("load A | annotate --embedding e --columns u,w t.csv")


def test_one_sure_decimal_comma_settles_its_column():
    cells = annotated("barcode\tsure\tunsure\nx\t1,250\t1,250\ny\t0,5\t7\n")
    assert list(cells.sure)[:2] == ["1.25", "0.5"] and list(cells.unsure)[:2] == ["1,250", "7"]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("barcode,type\nx,T\nx,B\n", 'lines 2 and 3 are both for barcode "x"'),
        ("barcode,type\nx-1,T\n", 'the table has "x-1", the stream "x"'),
        ("well,type\nx,T\n", 'no column "barcode"; the header has well, type'),
        ("barcode,type\n,T\n", "line 2: the row has no barcode"),
        ("barcode\nx\n", "no column to add"),
    ],
)
def test_faulty_table(text, cause):
    Path("t.csv").write_text(text)
    assert cause in refusal("load A B | annotate t.csv -o out.cells")
    assert not Path("out.cells").exists()


def test_columns_come_in_the_order_asked_for():
    text = "barcode,u,v\nx,1,2\ny,1,2\nz,1,2\n"
    assert list(annotated(text, "--columns v,u").columns[2:]) == ["v", "u"]
    points = annotated(text, "--embedding e --columns v,u", after="show embedding e")
    assert list(points.values[0, 2:]) == ["2", "1"]


@pytest.fixture(scope="module")
def clustered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clustered")
    write_planted(folder / "s", sizes=(50, 40, 30))
    (folder / "gaps.csv").write_text("barcode,note,ok,n\n0_0,x,TRUE,0.1\n0_1,NA,FALSE,3\n")
    line = "load s | annotate gaps.csv | qc | normalize | hvg | pca | snn | leiden | markers"
    run(f"cd {{}} && {line} -o r.cells", folder)
    return folder / "r.cells"


@pytest.mark.parametrize(
    "what, option",
    [("cells", ""), ("features", "--features"), ("embedding pca", "--embedding pca")],
)
@pytest.mark.parametrize("digits", [None, "%.7g"])
def test_a_table_that_show_printed_changes_nothing(clustered, what, option, digits):
    run(f"show {what} {{}} > t.tsv", clustered)
    if digits:
        table("cat t.tsv").to_csv("t.tsv", index=False, float_format=digits)
    before = table("show {}", clustered)
    after = table(f"annotate {option} t.tsv {{}} | show", clustered)
    assert after[:-1].equals(before)


def test_an_edited_cell_changes_only_its_column(clustered):
    cells = table("show cells {}", clustered, text=True)
    cells.loc[5, "note"] = "y"
    cells.to_csv("t.csv", index=False)
    run("annotate t.csv {} -o a.cells && show markers a.cells", clustered)
    assert list(table("pick --where 'note!=' a.cells | show cells", text=True).note) == [
        "x",
        "NA",
        "y",
    ]


def test_names_from_a_subclustering_go_back_over_their_parents(clustered):
    Path("parts.csv").write_text("cluster,cluster_name\n0,CD4 T\n")
    run("leiden --as cluster_name {} -o all.cells", clustered)
    run("pick --where cluster=0 all.cells | annotate --on cluster parts.csv -o t.cells")
    cells = table("show cells t.cells | annotate --columns cluster_name - all.cells | show cells")
    assert list(cells.cluster_name) == [str(c) if c else "CD4 T" for c in cells.cluster]
    renumbered = "pick --where cluster=2 all.cells | hvg | pca | snn | leiden | show cells"
    assert "--columns" in refusal(f"{renumbered} | annotate - all.cells")


def test_a_header_in_words_and_flags_with_gaps():
    cells = annotated("Cell Barcode,ok\nx,TRUE\ny,NA\nz,False\n")
    assert list(cells.ok) == ["true", "NA", "true", "false"]


def test_spaces_and_last_digits_that_a_table_loses_are_no_edit():
    obs = {"kind": ["B cell ", " T"], "score": np.array([0.000123456789012345, 0.5])}
    h5ad(np.ones((2, 3)), obs=obs).close()
    Path("t.csv").write_text("barcode,kind,score\nc0,B cell ,0.0001234567890123\nc1, T,0.5\n")
    assert "added 0 columns" in run("load a.h5ad | annotate t.csv").stderr


def test_joined_names_under_a_header_in_capitals():
    write_tenx("s", [[1], [2]])
    Path("t.csv").write_text("CELL,BATCH,BARCODE,kind\ns_c0,s,c0,B\ns_c1,s,c1,T\n")
    cells = table("load s | annotate t.csv | show cells")
    assert cells.values.tolist() == [["s", "c0", "B"], ["s", "c1", "T"]]
