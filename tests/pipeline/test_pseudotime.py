"""pseudotime on simulated and real trajectories."""

import numpy as np
import pytest
from scipy import stats

from support import INTEGRATE, public_data, refusal, run, table, write_planted, write_tenx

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
    assert stats.kendalltau(cells["time"], cells["pseudotime"])[0] >= 0.8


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


def write_process(folder, islands=(), start=0.0, seed=0):
    """400 cells of a process in four stages, then cells of unrelated types.

    Genes come in blocks of 20, which rise, fall, peak and dip; then one block marks each island,
    and the sixth is high only in a batch that starts late.
    """
    rng = np.random.default_rng(seed)
    time = np.linspace(start, 1, 400)
    bump = np.exp(-((time - 0.5) / 0.2) ** 2)
    mean = np.ones((400 + sum(islands), 500))
    mean[:400, :80] = 0.3 + 5 * np.repeat(np.c_[time, 1 - time, bump, 1 - bump], 20, axis=1)
    mean[:, 120:140] = 3 if start else 1
    stage = [f"s{min(int(t * 4), 3)}" for t in time]
    for n, size in enumerate(islands):
        mean[len(stage):len(stage) + size, 80 + 20 * n:100 + 20 * n] = 15
        stage += [f"island{n}"] * size
    write_tenx(folder, rng.poisson(mean))
    with open(f"{folder}.csv", "w") as out:
        out.write("barcode,stage\n" + "".join(f"c{i},{s}\n" for i, s in enumerate(stage)))
    return f"load {folder} | annotate {folder}.csv"


def test_unrelated_types_get_no_time_be_they_large_or_small():
    run(f"{write_process('A', islands=(100, 6))} | {EMBED} > base.cells")
    done = run("pseudotime --by stage --root s0 --end island0 base.cells > traced.cells")
    assert 'links the end "island0"' in done.stderr and "no time for 106 cells" in done.stderr
    cells = table("show cells traced.cells")
    assert list(cells["pseudotime"].isna()) == list(cells["stage"].str.startswith("island"))
    assert list(table("show lineages traced.cells")["path"]) == ["s0 > s1 > s2 > s3"]


def test_trends_have_the_planted_shapes():
    run(f"{write_process('A')} | {EMBED} | pseudotime --by stage --root s0 > traced.cells")
    trends = table("show trends traced.cells")
    assert trends["explained"].is_monotonic_decreasing
    best = trends[:80].set_index("id").loc[[f"g{g}" for g in range(80)]]
    assert list(best["pattern"]) == list(np.repeat(["rises", "falls", "peaks", "dips"], 20))
    middle = table("show cells traced.cells")["pseudotime"].quantile([0.3, 0.7])
    assert best["peak_time"][40:60].between(*middle).all()
    slim = "pick --drop matrix traced.cells | pseudotime --by stage --root s0 | show"
    assert b"trends" not in run(slim).stdout


def test_trends_agree_with_least_squares_and_leave_out_the_batch():
    run(f"({write_process('A')}; {write_process('B', start=0.5, seed=1)}) | pool | {EMBED} |"
        " pseudotime --by stage --root s0 --min-density 0 --max-p 1 > traced.cells")
    cells = table("show cells traced.cells").set_index(["batch", "barcode"])
    values = table("show matrix traced.cells").pivot(
        index=["batch", "barcode"], columns="id", values="value").loc[cells.index].fillna(0)
    stage = np.eye(10)[(cells["pseudotime_1"].rank(method="first").astype(int) - 1) // 80]
    batch = np.eye(2)[np.repeat([0, 1], 400)]
    without, full = (((values - x @ np.linalg.lstsq(x, values, rcond=None)[0]) ** 2).sum()
                     for x in (batch, np.c_[batch, stage]))
    trends = table("show trends traced.cells").set_index("id").loc[values.columns]
    assert trends["explained"].to_numpy() == pytest.approx(1 - full / without, abs=1e-4)
    p = stats.f.sf((without - full) / 9 / (full / 789), 9, 789)
    assert np.log(trends["p"].to_numpy()) == pytest.approx(np.log(p), rel=1e-2, abs=1e-2)
    assert trends.loc[[f"g{g}" for g in range(120, 140)], "explained"].max() < 0.06


def test_what_cannot_be_traced_is_refused():
    run(f"load {{}} | {EMBED} | snn | leiden -o base.cells", write_planted("A"))
    assert "--root" in refusal("pseudotime base.cells", status=2)
    assert "both the root and an end" in refusal("pseudotime --root 0 --end 0 base.cells", status=2)
    assert "which holds 0, 1, 2" in refusal("pseudotime --root 7 base.cells")
    assert "has 1 group" in refusal("pseudotime --by batch --root A base.cells")
    assert "separate cell types" in refusal("pseudotime --root 0 base.cells")
    bridged = table("pseudotime --root 0 --min-density 0 base.cells | show cells")
    assert bridged["pseudotime"].notna().all()
    assert "run leiden" in refusal(f"load A | {EMBED} | pseudotime --root 0")
