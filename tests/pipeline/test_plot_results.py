"""Plots of what other stages found, read back and set against their tables."""

from pathlib import Path

import numpy as np
import pytest

from figures import dashes, discs, layout_faults, lines, pixels, places, texts
from study import write_study
from support import run, table, write_planted, write_tenx

RED, BLUE = (0xD5, 0x5E, 0x00), (0x00, 0x72, 0xB2)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("study"))


def svg(call, path):
    return run(f"plot {call} --format svg {{}}", path).stdout


def scale(at, labels, axis):
    """A function from a position to a value, by two of the axis's labels."""
    (a, first), (b, second) = ((at[text][axis], value) for text, value in labels.items())
    return lambda position: first + (second - first) * (position - a) / (b - a)


@pytest.mark.parametrize("kind", ["volcano", "shares", "enrichment", "composition --by type"])
def test_every_plot_of_a_comparison_names_its_direction(study, kind):
    run(f"plot {kind} --dpi 36 -o figure.pdf {{}}", study)
    assert layout_faults("figure.pdf") == []
    assert "case vs control" in " ".join(texts(svg(kind, study)))


def test_the_volcano_counts_and_colours_each_side(study):
    genes = table("show compare_genes {}", study).query("cluster == 'T' and p_adjusted <= 0.05")
    up, down = (genes["log2_fold_change"] > 0).sum(), (genes["log2_fold_change"] < 0).sum()
    assert up > down > 0
    at = places(svg("volcano --only T", study))
    assert at[f"{down} higher in control"][0] < at[f"{up} higher in case"][0]
    assert genes["name"].iloc[0] in at
    run("plot volcano --only T --no-labels -o figure.pdf {}", study)
    image = pixels("figure.pdf")
    red, blue = (np.nonzero((image == colour).all(axis=2))[1] for colour in (RED, BLUE))
    assert blue.max() < red.min() and len(red) > len(blue)


def test_without_replicates_the_volcano_claims_no_significance(study):
    line = "pick --where batch=s0 --where batch=s3 {} | compare --by condition --clusters type"
    written = texts(run(f"{line} | plot volcano --format svg", study).stdout)
    assert "higher in case" in written and "−log10 p" not in written


@pytest.mark.parametrize("call", ["", "--by type --split condition"])
def test_each_sample_is_a_dot_at_its_share(study, call):
    figure = svg(f"shares --only B {call}", study)
    cells = table("show cells {}", study)
    shares = (cells["type"] == "B").groupby(cells["batch"]).mean() * 100
    dots = discs(figure)
    height = scale(places(figure), {"0": 0, "20": 20}, 1)
    baseline = 2.45  # of a label, below its tick
    assert list(height(dots["y"] + baseline)) == pytest.approx(list(shares), abs=0.1)
    assert dots["fill"].nunique() == 2 and dots["x"][:3].max() < dots["x"][3:].min()


def test_the_reference_comes_first_and_pairs_are_joined(study):
    Path("donors.csv").write_text("batch,donor\ns0,x\ns1,y\ns2,z\ns3,z\ns4,y\ns5,x\n")
    line = "annotate --on batch donors.csv {} | compare --by condition --clusters type"
    line += " --reference case --pair donor | plot shares --only B --format svg"
    figure = run(line, study).stdout
    at, dots = places(figure), discs(figure)
    assert at["case"][0] < at["control"][0]
    cells = table("show cells {}", study)
    ranks = (cells["type"] == "B").groupby(cells["batch"]).mean().rank()
    heights = np.sort(dots["y"])[::-1]
    joined = {
        frozenset(1 + np.abs(heights[:, None] - ends[:, 1]).argmin(axis=0))
        for ends in lines(figure)
        if len(ends) == 2 and (np.abs(ends[0] - ends[1]) > 0.1).all()
    }
    assert joined == {frozenset(ranks[[f"s{i}", f"s{5 - i}"]]) for i in range(3)}


def test_an_enriched_set_is_large_and_red_and_a_depleted_one_blue(study):
    figure = svg("enrichment --only T", study)
    at, dots = places(figure), discs(figure)

    def dot(name):
        found = dots.iloc[(dots["y"][:3] - at[name][1]).abs().argmin()]
        return found["radius"], int(found["fill"][1:3], 16) - int(found["fill"][5:], 16)

    (up, warmth), (_, chill), (flat, tint) = map(dot, ["<b>induced", "repressed", "flat"])
    assert warmth > 0 > chill and up > 2 * flat and tint == 0


def test_scatter_puts_each_name_on_its_axis():
    write_tenx("one", [[90, 1, 9], [1, 90, 9]], names=["A", "B", "C"])
    Path("cells.csv").write_text("barcode,kind,age\nc0,a,1.5\nc1,b,3\n")
    run("load one | annotate cells.csv | normalize | plot scatter -x A -y age --by kind -o f.pdf")
    image = pixels("f.pdf")[:, :530]
    a, b = (np.argwhere((image == c).all(axis=2)).mean(axis=0) for c in (BLUE, (0xE6, 0x9F, 0)))
    assert (a - b > 300).all()  # further down, and further right


def test_qc_shows_the_removed_cells_and_the_limit():
    genes = np.r_[np.full(7, 10), np.arange(200, 1001, 20)]
    write_tenx("one", (np.arange(1000) < genes[:, None]).astype(int))
    figure = run("load one | qc --min-genes 100 | plot qc --format svg").stdout
    assert {"kept (41)", "removed (7)"} <= set(texts(figure))
    violins = run("load one | qc --min-genes 100 | plot violin --format svg").stdout
    (limit,), medians = dashes(violins), discs(violins)["x"]
    at = places(violins)
    # The two panels hold the same numbers, and the labels found are those of the first.
    value = scale(at, {"10": 1, "1,000": 3}, 0)(limit[0] - (medians[1] - medians[0]))
    assert value == pytest.approx(2, abs=0.01)


def test_the_knee_plot_has_the_calls_and_limits_of_droplets():
    random = np.random.default_rng(0)
    depth = np.r_[random.uniform(3000, 6000, 100), random.uniform(1, 60, 3000)]
    write_tenx("raw", random.poisson(depth[:, None] / 100, (len(depth), 100)))
    run("load raw | droplets | qc > cells")
    called = table("show droplets cells").iloc[0]
    figure = svg("knee", "cells")
    assert f"100 cells among {called['barcodes']:,} barcodes" in texts(figure)
    knee, inflection, ambient = dashes(figure)[:, 1]
    logs = np.log(called[["knee", "inflection", "ambient_limit"]].to_numpy(float))
    share = (logs[1] - logs[0]) / (logs[2] - logs[0])
    assert knee < ambient
    assert (inflection - knee) / (ambient - knee) == pytest.approx(share, abs=0.01)


def test_the_tree_has_the_clusters_of_every_cut():
    write_planted("A", (90, 60, 30))
    run("load A | normalize | hvg | pca | snn | leiden > cells")
    tips = [text for text in texts(svg("tree --top 3", "cells")) if text.endswith("cells")]
    assert sorted(tips) == ["cluster 0, 90 cells", "cluster 1, 60 cells", "cluster 2, 30 cells"]
    sizes = table("leiden -k 2 cells | show cells")["cluster"].value_counts()
    tips = [text for text in texts(svg("tree --top 2", "cells")) if text.endswith("cells")]
    assert sorted(int(tip.split()[-2]) for tip in tips) == sorted(sizes)


def test_a_lineage_runs_through_its_cells_from_the_root():
    time = np.linspace(0, 1, 200)
    mean = np.c_[np.outer(time, np.ones(40)), np.outer(1 - time, np.ones(40))] * 30 + 1
    write_tenx("one", np.random.default_rng(0).poisson(mean))
    stages = "".join(f"c{i},s{i // 50}\n" for i in range(200))
    Path("stages.csv").write_text("barcode,stage\n" + stages)
    run(
        "load one | annotate stages.csv | normalize | hvg | pca"
        " | pseudotime --by stage --root s0 > cells"
    )
    figure = svg("lineages --by stage", "cells")
    curve = max(lines(figure), key=len)
    x = table("show embedding cells").iloc[:, 2].to_numpy()
    left = places(figure)["PC 1"][0] - 110
    expected = left + 220 * (0.04 + (x[[0, -1]] - x.min()) / np.ptp(x)) / 1.08
    assert curve[[0, -1], 0] == pytest.approx(expected, abs=20)
    assert "to s3" in texts(figure)
