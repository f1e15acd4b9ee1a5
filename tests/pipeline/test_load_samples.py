"""How load names, splits, pairs and checks what it has read."""

from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

from hdf5_files import h5ad
from support import planted, refusal, run, table, write_tenx

SMALL = np.array([[1, 0, 2], [0, 3, 4]])


def values(line):
    rows = table(f"{line} | show matrix")
    return dict(zip(zip(rows.batch, rows.barcode, rows.id), rows.value))


def test_repeated_symbols_are_told_apart_and_matched_by_id():
    ids, names = ["G1", "G2", "G3"], ["X", "X", "X-1"]
    write_tenx("A", SMALL, ids=ids, names=names)
    write_tenx("B", SMALL[:, ::-1], ids=ids[::-1], names=names[::-1])
    assert list(table("load A | show features").name) == ["X", "X-2", "X-1"]
    assert table("load A B | pool | show features").name.nunique() == 3
    found = values("load A B | pool")
    assert found == {(b, c, g): v for b in "AB" for (_, c, g), v in values("load A").items()}


@pytest.mark.parametrize(
    "ids, names",
    [
        (["ACTB", "CD4", "LYZ"], None),
        (["ENSG01.5", "ENSG02.1", "ENSG03.12"], None),
        (["ENSMUSG07", "ENSMUSG08", "ENSMUSG09"], ["Actb", "Cd4", "Lyz"]),
    ],
)
def test_samples_that_name_genes_differently_are_joined(ids, names):
    write_tenx("A", SMALL, ids=["ENSG01", "ENSG02", "ENSG03"], names=["ACTB", "CD4", "LYZ"])
    write_tenx("B", SMALL[:, ::-1], ids=ids[::-1], names=names and names[::-1])
    found = values("load A B | pool")
    assert found == {(b, c, g): v for b in "AB" for (_, c, g), v in values("load A").items()}
    assert "joined 3 of 3" in run("load A B | pool").stderr


def test_folders_loaded_side_by_side_keep_their_order():
    write_tenx("large", np.random.default_rng(0).poisson(1, (300, 500)))
    write_tenx("small", SMALL)
    Path("t.csv").write_text(",AAACCTGA-1\nACTB,3\n")
    paths = "large " + " ".join(f"s{i}=small" for i in range(14)) + " t.csv z=small"
    one, *others = (run(f"load --threads {threads} {paths}") for threads in (1, 2, 8))
    assert all((other.stdout, other.stderr) == (one.stdout, one.stderr) for other in others)
    for folder in "large", "small":
        run(f"cp -r {folder} bad_{folder} && sed -i '$ s/.*/1 1 x/' bad_{folder}/matrix.mtx")
    said = refusal("load --threads 4 small bad_large bad_small large").splitlines()
    assert len(said) == 2 and "small: 2 cells" in said[0] and "bad_large" in said[1]


def test_gene_lists_that_differ():
    write_tenx("A", SMALL, ids=["g1", "g2", "g3"])
    write_tenx("B", SMALL, ids=["g4", "g3", "g2"])
    write_tenx("C", SMALL, ids=["x", "y", "z"])
    features = table("load A B | pool | show features", text=True)
    assert list(features.id[features.measured == "true"]) == ["g2", "g3"] and len(features) == 4
    said = refusal("load A C | pool")
    assert "g1" in said and '"x"' in said


def test_log_values_are_noticed_and_do_not_mix_with_counts():
    write_tenx("A", SMALL)
    write_tenx("B", np.log1p(SMALL))
    write_tenx("tpm", SMALL * 1000.25)
    write_tenx("scaled", SMALL - 2)
    assert "log scale" in run("load B").stderr
    assert values("load B | normalize") == values("load B")
    assert values("load --values given A | normalize") == values("load A")
    assert 'batch "B" has log values' in refusal("load A B")
    assert "log scale" not in run("load A tpm && load --values counts A B").stderr
    assert "negative" in refusal("load --values counts scaled")


def test_batch_labels_are_text_and_may_be_interleaved():
    labels = ["1", "01", "1.0", "day 2"] * 2
    counts = np.arange(1, 17).reshape(8, 2)
    obs = {"day": labels, "batch": list("xxxxyyyy")}
    h5ad(counts, "all.h5ad", cells=list("aaaabbbb"), obs=obs).close()
    assert values("load --batch day all.h5ad") == {
        (labels[c], "ab"[c // 4], f"g{g}"): counts[c, g] for c in range(8) for g in range(2)
    }
    cells = table("load --batch day --sample 01 all.h5ad | show cells", text=True)
    assert cells[["batch", "barcode", "batch_input"]].values.tolist() == [
        ["01", "a", "x"],
        ["01", "b", "y"],
    ]


def test_columns_that_make_no_batches():
    names = [f"c{i}" for i in range(30)]
    h5ad(np.ones((30, 2)), "all.h5ad", obs={"gap": ["a"] * 29 + [""], "own": names}).close()
    assert 'cell "c29" has no value' in refusal("load --batch gap all.h5ad")
    assert "30 batches of 30 cells" in refusal("load --batch own all.h5ad")
    assert "it has gap, own" in refusal("load --batch donor all.h5ad")


def test_value_that_is_not_finite_is_placed():
    h5ad(np.array([[1, 2], [np.inf, 4]]), "bad.h5ad", cells=["a", "b"], layout="dense").close()
    assert 'cell "b" has the value inf for "g0"' in refusal("load bad.h5ad")


def test_sheet_names_samples_and_gives_columns():
    write_tenx("study/a", SMALL)
    write_tenx("study/b", SMALL)
    Path("study/samples.csv").write_text("Sample;Path;donor;dose\nctrl;a;01;0,5\nstim;b;2;10\n")
    cells = table("load --sheet study/samples.csv | show cells", text=True)
    assert cells[["batch", "donor", "dose"]].values[::2].tolist() == [
        ["ctrl", "01", "0.5"],
        ["stim", "2", "10"],
    ]
    one = table("load --sheet study/samples.csv --sample stim | show cells", text=True)
    assert one.values.tolist() == cells.values[2:].tolist()
    assert "ctrl, stim" in refusal("load --sheet study/samples.csv --sample other")
    refusal("load --sheet study/samples.csv study/a", status=2)


@pytest.mark.parametrize(
    "sheet, cause",
    [
        ("sample,where\nx,a\n", 'no column "path"'),
        ("sample,path\nx,a\nx,a\n", 'line 3: sample "x" is listed twice'),
        ("sample,path\nx,a\ny,gone\n", 'line 3: no file or folder "gone"'),
        ("sample,path\nx,\n", "line 2: the sample has no path"),
        ("sample,path\n", "no samples"),
    ],
)
def test_faulty_sheet(sheet, cause):
    write_tenx("a", SMALL)
    assert cause in refusal("load --sheet -", stdin=sheet.encode())


def test_antibodies_among_genes_are_a_modality_of_their_own():
    types = ["Gene Expression", "Antibody Capture", "Gene Expression"]
    write_tenx("s", [[1, 5000, 3]], ids=["CD4", "CD4", "ACTB"], types=types)
    assert "2 rna + 1 protein" in run("load s").stderr
    assert list(table("load s | show matrix").value) == [1, 3, 5000]


def test_proteins_are_paired_by_barcode():
    write_tenx("rna", [[1], [2], [3]], ["a-1", "b-1", "c-1"])
    write_tenx("adt", [[30, 1], [10, 1], [99, 1]], ["c", "a", "d"], ids=["CD3", "unmapped"])
    found = values("load rna --protein adt")
    assert {key[1:]: v for key, v in found.items() if key[2] != "unmapped"} == {
        ("a-1", "g0"): 1,
        ("c-1", "g0"): 3,
        ("a-1", "CD3"): 10,
        ("c-1", "CD3"): 30,
    }
    said = run("load rna --protein adt").stderr
    assert "paired 2 cells" in said and "1 rna + 1 protein + 1 unmapped" in said
    write_tenx("other", [[1]], ["z"])
    assert '"a-1", the other "z"' in refusal("load rna --protein other")
    Path("adt.csv").write_text(",first,second\nb-1,7,0\n")
    assert values("load rna --protein adt.csv") == {
        ("rna", "b-1", "g0"): 2,
        ("rna", "b-1", "first"): 7,
    }
    refusal("load rna other --protein adt", status=2)


def test_cells_among_three_million_empty_barcodes():
    counts = scipy.sparse.coo_matrix(planted()[0])
    spread = scipy.sparse.coo_matrix(
        (counts.data, (counts.row * 10_000, counts.col)), shape=(3_000_000, 1000)
    )
    write_tenx("raw", spread)
    kept = table("load raw | qc | show cells")
    assert list(kept.barcode) == [f"c{i * 10_000}" for i in range(300)]


def test_sheet_gives_each_sample_its_own_limits():
    write_tenx("a", [[1, 0, 0], [1, 1, 0], [1, 1, 1]])
    Path("samples.csv").write_text("sample,path,min_genes\nx,a,3\ny,a,\n")
    kept = table("load --sheet samples.csv | qc --min-genes 2 --min-cells 0 | show cells")
    assert list(kept.batch + kept.barcode) == ["xc2", "yc1", "yc2"]
