"""aggregate, against sums in pandas."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import refusal, table, write_tenx

LOAD = "load A B | annotate cells.tsv"


@pytest.fixture
def cells():
    """Two batches that share g1 to g3; a row of counts and labels for each cell."""
    rng = np.random.default_rng(0)
    counts = rng.poisson(3, (40, 4))
    write_tenx("A", counts[:20], ids=["g0", "g1", "g2", "g3"], names=list("WXYZ"))
    write_tenx("B", counts[20:, ::-1], ids=["g3", "g2", "g1", "g9"], names=list("ZYXV"))
    cells = pd.DataFrame({"batch": np.repeat(["A", "B"], 20)})
    cells["barcode"] = [f"c{i % 20}" for i in range(40)]
    cells["cluster"] = ["rare", ""] + list(rng.choice(["CD4 T", 'say "B"'], 38))
    cells["age"] = np.repeat([31, 64], 20)
    cells["noise"] = rng.random(40)
    cells.to_csv("cells.tsv", sep="\t", index=False)
    return cells.join(pd.DataFrame(counts[:, 1:], columns=["g1", "g2", "g3"]))


def test_counts_and_design_match(cells):
    counts = table(f"{LOAD} | aggregate --by batch,cluster --design design.tsv").set_index("id")
    design = pd.read_csv("design.tsv", sep="\t", index_col="pseudobulk")
    groups = cells[cells.cluster != ""].groupby(["batch", "cluster"])
    expected = groups[["g1", "g2", "g3"]].sum()
    assert list(counts.columns) == list(design.index) == ["_".join(key) for key in expected.index]
    assert (counts.to_numpy().T == expected.to_numpy()).all() and (counts.dtypes == int).all()
    assert list(design.columns) == ["batch", "cluster", "age", "cells", "library_size"]
    assert list(design.cells) == list(groups.size()) and list(design.age) == [31] * 3 + [64] * 2
    assert list(design.library_size) == list(counts.sum())
    assert table(f"{LOAD} | normalize | pool | aggregate").set_index("id").equals(counts)


def test_small_groups_can_go_and_rows_take_names(cells):
    counts = table(f"{LOAD} | aggregate --by cluster --min-cells 2 --rows name")
    assert list(counts.columns) == ["name", "CD4 T", 'say "B"'] and list(counts.name) == list("XYZ")


def test_names_that_would_collide_stay_distinct():
    write_tenx("A", [[1], [2]])
    Path("cells.csv").write_text("barcode,cells,b\nc0,x_y,z\nc1,x,y_z\n")
    counts = table("load A | annotate cells.csv | aggregate --by cells,b --design design.tsv")
    assert counts.to_dict("list") == {"id": ["g0"], "x_y_z": [2], "x_y_z.2": [1]}
    assert Path("design.tsv").read_text().startswith("pseudobulk\tcells\tb\tbatch\tcells_\t")


def test_fractions_are_kept_unless_rounded():
    write_tenx("A", [[100.5, 300], [200.25, 1]])
    assert list(table("load A | aggregate").A) == [300.75, 301]
    assert list(table("load A | aggregate --round").A) == [301, 301]


def test_a_refusal_leaves_no_file(cells):
    write_tenx("logs", np.log1p(np.arange(12).reshape(3, 4)))
    assert "raw counts" in refusal("load logs | aggregate --design design.tsv -o counts.tsv")
    assert "donor" in refusal(f"{LOAD} | aggregate --by donor --design design.tsv -o counts.tsv")
    assert not Path("design.tsv").exists() and not Path("counts.tsv").exists()
