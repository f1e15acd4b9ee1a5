"""Counts as dense and long tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support import refusal, run, table

A, B = "AAACCTGA-1", "TTTGGTTC-1"
CLEAN = f",{A},{B}\nACTB,3,0\nNA,0,0\nCD4,1,25.5\n"


def stream(text, options=""):
    return run(f"load {options} x=-", stdin=text.encode()).stdout


def test_values_and_names():
    rows = table("load | show matrix", stdin=CLEAN.encode())
    assert rows[["barcode", "id", "value"]].values.tolist() == [
        [A, "ACTB", 3],
        [A, "CD4", 1],
        [B, "CD4", 25.5],
    ]
    assert list(table("load | show features", stdin=CLEAN.encode(), text=True).id)[1] == "NA"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace("25.5", "25,5"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\r").replace("25.5", "2.55e+01"),
        "\ufeffgene" + CLEAN.replace("\n", "\r\n").rstrip(),
        "Counts of day 2\n\n" + CLEAN.replace("\nNA", "\n\n,,\nNA") + "\n",
        "# made by a script\n" + CLEAN,
        f'"{A}" "{B}"\n"ACTB" 3 0\n"NA"   0 0\n"CD4" 1 25.5\n',
        f'"","{A}","{B}"\n"ACTB","3","0"\n"NA","0","0"\n"CD4","1","25.5"\n',
        CLEAN.replace(",", ";"),
        f"{A},{B},gene\n3,0,ACTB\n0,0,NA\n1,25.5,CD4\n",
        f"{A},{B},\n3,0,ACTB\n0,0,NA\n1,25.5,CD4\n",
        f",ACTB,NA,CD4\n{A},3,0,1\n{B},0,0,25.5\n",
    ],
)
def test_saved_another_way(text):
    assert stream(text) == stream(CLEAN)


@pytest.mark.parametrize(
    "text, cause",
    [
        (CLEAN.replace("NA,0,0", "NA,0"), "line 3: expected 3 fields"),
        (CLEAN.replace("NA,0,0", "NA,0,0,0"), "line 3: expected 3 fields"),
        (CLEAN.replace("NA,0,0", "NA,,0"), f'line 3: "" in column "{A}"'),
        (CLEAN.replace("25.5", "NA"), f'line 4: "NA" in column "{B}"'),
        (CLEAN.replace("25.5", "1e39"), 'line 4: "1e39"'),
        (CLEAN.replace("25.5", '"1,234"'), 'line 4: "1,234"'),
        (CLEAN.replace("CD4", '"CD4'), "line 4: a quote"),
        (CLEAN.replace(",", ";").replace("25.5", "1.200"), 'line 4: "1.200" may have'),
        (CLEAN.replace(",", "\t").replace("25.5", "1.200"), 'line 4: "1.200" may have'),
        ("gene\tcell\tcount\ng\ta\t2\nh\ta\t2.400\n", 'line 3: "2.400" may have'),
        ("gene,cell,count,note\ng,a,2,x\nh,,2,y\n", "line 3: expected a gene"),
        (f"{A},{B}\n3,0\n0,0\n1,25\n", "the rows have no names"),
        ("ACTB,CD4\n3,0\n1,25\n", "the rows have no names"),
        ("A10,B2\n0,1\n0,0\n1,5\n0,2\n", "the rows have no names"),
        (CLEAN.replace("ACTB,3", "ACTB,three"), 'line 2: "three"'),
        (CLEAN + "Total,4,25.5\n", '"Total", is no gene or cell'),
        ("ACTB,3,0\nCD4,1,2\n", "line 1: expected a header"),
        (f",{A},{B}\n", "no rows"),
        pytest.param(f",{'x' * 2000},{A}\nACTB,a,1\nCD4,b,2\n", "name", id="long name"),
        ("", "empty"),
        ("X\n\0\0\0\3", "R data"),
        ("a\0,\0b\0", "UTF-8"),
        ("chr1\t10\t90\tAAAC-1\t1\n", "--peaks"),
        ("%%MatrixMarket matrix coordinate integer general\n1 1 0\n", "has no names"),
    ],
)
def test_faults_are_named(text, cause):
    said = refusal("load -", stdin=text.encode())
    assert cause in said and "standard input" in said


def test_no_path_and_no_input_is_a_wrong_call():
    assert "name a folder" in refusal("load", status=2)
    assert "already a cellpipe stream" in refusal("load | load", stdin=CLEAN.encode())


def test_names_that_do_not_decide_need_the_option():
    wells = ",A10,B2\nfoo,1,2\nbar,3,4\nbaz,5,6\n"
    assert "--rows" in refusal("load", stdin=wells.encode())
    for rows, cells in [("genes", ["A10", "B2"]), ("cells", ["foo", "bar", "baz"])]:
        found = table(f"load --rows {rows} | show cells", stdin=wells.encode())
        assert list(found.barcode) == cells


def test_columns_that_describe_the_rows():
    text = f"Geneid,Symbol,Length,{A},{B}\nENSG000001,ACTB,900,3,0\nENSG000002,CD4,70,1,2\n"
    features = table("load | show features", stdin=text.encode())
    assert features[["name", "Length"]].values.tolist() == [["ACTB", 900], ["CD4", 70]]
    assert list(table("load | show matrix", stdin=text.encode()).value) == [3, 1, 2]
    text = f",type,ACTB,CD4\n{A},T,3,1\n{B},B,0,2\n"
    assert list(table("load | show cells", stdin=text.encode()).type) == ["T", "B"]


def test_gene_that_became_a_date_is_pointed_out():
    assert '"1-Mar"' in run("load", stdin=CLEAN.replace("NA", "1-Mar").encode()).stderr


def test_numbers_can_name_genes_and_three_decimals_can_be_values():
    text = f"entrez\t{A}\t{B}\n60\t1.250\t0\n920\t0\t0.500\n"
    rows = table("load | show matrix", stdin=text.encode())
    assert rows[["id", "value"]].values.tolist() == [[60, 1.25], [920, 0.5]]


@pytest.mark.parametrize(
    "text",
    [
        b"cell\tgene\tcount\nb\tg\t1\na\th\t2\nb\tg\t3\n",
        b",gene,cell,count,note\n0,g,b,1,checked\n1,h,a,2,\n2,g,b,3,\n",
    ],
)
def test_long_table_adds_up(text):
    rows = table("load | show matrix", stdin=text)
    assert rows[["barcode", "id", "value"]].values.tolist() == [["b", "g", 4], ["a", "h", 2]]


def test_large_table_either_way_round():
    dense = np.random.default_rng(0).poisson(0.2, (300, 1500)) * 10
    frame = pd.DataFrame(dense).rename(index="cell{}".format, columns="gene{}".format)
    frame.to_csv("cells.csv.gz")
    frame.T.to_csv("genes.tsv", sep="\t")
    rows = table("load cells.csv.gz | show matrix")
    found = np.zeros_like(dense)
    found[rows.barcode.str[4:].astype(int), rows.id.str[4:].astype(int)] = rows.value
    assert (found == dense).all()
    assert run("load --threads 1 x=cells.csv.gz").stdout == run("load x=genes.tsv").stdout
    with Path("genes.tsv").open("a") as out:
        out.write("late\t1\n")
    assert "line 1502:" in refusal("load genes.tsv")
