"""pseudotime on simulated and real trajectories."""

import pytest
from scipy.stats import kendalltau

from support import INTEGRATE, public_data, refusal, run, table, write_planted

EMBED = "normalize | hvg | pca"
STAGES = ["Ductal", "Ngn3 low EP", "Ngn3 high EP", "Pre-endocrine", "Endocrine"]


@pytest.fixture
def pancreas():
    path = public_data("pancreas_endocrinogenesis")
    line = f"load {{}} | annotate {{}} | {EMBED} | snn | leiden -o pancreas.cells"
    run(line, path / "E15.5", path / "cells.tsv")


def first_cluster(cells, time):
    return time.groupby(cells["cluster"]).mean().idxmin()


def test_two_integrated_batches_follow_the_true_time():
    run(f"simulate trajectory | {INTEGRATE} | snn | leiden -o joint.cells")
    cells = table("show cells joint.cells")
    root = first_cluster(cells, cells["time"])
    cells = table(f"pseudotime --root {root} joint.cells | show cells")
    assert kendalltau(cells["time"], cells["pseudotime"])[0] >= 0.8


def test_the_stages_of_the_pancreas_come_in_order(pancreas):
    cells = table("show cells pancreas.cells")
    root = first_cluster(cells, cells["stage"].map(STAGES.index))
    for option in (f"--root {root}", "--by stage --root Ductal"):
        cells = table(f"pseudotime {option} pancreas.cells | show cells")
        assert list(cells.groupby("stage")["pseudotime"].mean().sort_values().index) == STAGES


def test_each_lineage_has_a_column_of_its_own_cells(pancreas):
    ends = "--end Alpha --end Beta --end Delta --end Epsilon"
    run(f"pseudotime --by label --root Ductal {ends} pancreas.cells -o traced.cells")
    lineages, cells = table("show lineages traced.cells"), table("show cells traced.cells")
    assert sorted(lineages["end"]) == ["Alpha", "Beta", "Delta", "Epsilon"]
    for lineage in lineages.itertuples():
        on_path = cells["label"].isin(lineage.path.split(" > "))
        assert (cells[lineage.column].notna() == on_path).all() and on_path.sum() == lineage.cells
    assert cells["pseudotime"].to_numpy() == pytest.approx(cells[lineages["column"]].mean(axis=1))

    again = table("pseudotime --by stage --root Ductal traced.cells | show cells")
    assert list(again.filter(like="pseudotime")) == ["pseudotime", "pseudotime_1"]


def test_what_cannot_be_traced_is_refused():
    run(f"load {{}} | {EMBED} | snn | leiden -o base.cells", write_planted("A"))
    assert "--root" in refusal("pseudotime base.cells", status=2)
    assert "both the root and an end" in refusal("pseudotime --root 0 --end 0 base.cells", status=2)
    assert "which has 0, 1, 2" in refusal("pseudotime --root 7 base.cells")
    assert "has 1 group" in refusal("pseudotime --by batch --root A base.cells")
    assert "run leiden" in refusal("snn base.cells | pseudotime --root 0")
