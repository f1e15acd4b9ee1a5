"""Colours, order, limits and titles; and how dot plots choose and arrange their genes."""

from pathlib import Path

import numpy as np
import pytest

from figures import discs, pixels, places, texts
from support import run, table, write_planted

NAMES = ["B", "NK", "T, naive"]
BLUE, ORANGE, GREEN = "#0072b2", "#e69f00", "#009e73"


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    """Planted type t has genes 50 t to 50 t + 49 on. Its name is the (2 - t)-th of NAMES."""
    folder = tmp_path_factory.mktemp("typed")
    write_planted(folder / "A", (60, 50, 40))
    write_planted(folder / "B", (0, 50, 40), seed=1)
    cells = table("cd {} && load A B | show cells", folder)
    cells["type"] = [NAMES[2 - int(code[0])] for code in cells["barcode"]]
    cells.to_csv(folder / "types.tsv", sep="\t", index=False)
    run(
        "cd {} && load A B | annotate types.tsv | normalize | tee apart | pool | hvg | pca"
        " | snn | leiden | markers > typed",
        folder,
    )
    return folder / "typed"


def svg(line, path):
    return run(line + " --format svg", path).stdout


def legend(figure):
    """Each name in a figure of cells, with the colour of its key."""
    keys = discs(figure)["fill"]
    return dict(zip(texts(figure)[-len(keys):], keys))


def test_a_type_keeps_its_colour_after_pick(typed):
    assert legend(svg("< {} plot --by type", typed)) == dict(zip(NAMES, [BLUE, ORANGE, GREEN]))
    picked = "pick --where 'type!=B' {} | "
    for rest in "plot", "pick --where batch=A | hvg | pca | plot":
        assert legend(svg(f"{picked}{rest} --by type", typed)) == {"NK": ORANGE, NAMES[2]: GREEN}
    assert legend(svg("pick --where batch=B {} | plot --by batch", typed)) == {"B": ORANGE}


def test_a_type_has_one_colour_in_batches_that_are_drawn_apart(typed):
    figure = svg("pick --where 'type!=NK' {} | hvg | pca | plot --by type", typed.parent / "apart")
    assert list(discs(figure)["fill"]) == [BLUE, GREEN, BLUE]


def test_order_moves_groups_with_their_colours(typed):
    found = legend(svg("< {} plot --by type --order 'T, naive' --order NK", typed))
    assert list(found.items()) == [(NAMES[2], GREEN), ("NK", ORANGE), ("B", BLUE)]
    found = legend(svg("< {} plot --by type --only NK", typed))
    assert list(found) == ["NK", "other"] and found["NK"] == ORANGE


@pytest.mark.parametrize("call", ["", "violin -g g1", "dotplot -g g1", "composition", "shares"])
def test_a_stored_order_holds_in_every_plot(typed, call):
    folder = typed.parent
    Path("sheet.csv").write_text(f"sample,path,dose\nB,{folder}/B,low\nA,{folder}/A,high\n")
    line = f"load --sheet sheet.csv | normalize | pool | hvg | pca | plot {call} --by dose"
    written = texts(run(f"{line} --format svg").stdout)
    assert written.index("low") < written.index("high")


@pytest.mark.parametrize(
    "palette, colours",
    [
        ("navy,#123456,red", ["#000080", "#123456", "#ff0000"]),
        ("'T, naive=black,B=red'", ["#ff0000", ORANGE, "#000000"]),
        ("Dark2", ["#1b9e77", "#d95f02", "#7570b3"]),
    ],
)
def test_palettes(typed, palette, colours):
    figure = svg(f"< {{}} plot --by type --palette {palette}", typed)
    assert list(legend(figure).values()) == colours


def test_limits_and_a_ramp_set_the_colours_of_numbers(typed):
    call = "< {} plot dotplot --by type -g g0 --palette black,white --limits"
    values = table("show matrix {}", typed).query("id == 'g0'")
    sums = values.groupby(values["barcode"].str[0])["value"].sum()
    means = (sums / [60, 100, 80]).to_numpy()[::-1]
    fills = discs(svg(f"{call} 0,2", typed))["fill"][:3]
    greys = [int(fill[1:3], 16) for fill in fills]
    assert greys == pytest.approx(255 * means / means.max() / 2, abs=1)


def test_cells_above_the_upper_limit_take_its_colour(typed):
    def red(limits):
        run(f"plot -c g0 --palette blue,red --limits {limits} -o f.pdf {{}}", typed)
        return (pixels("f.pdf")[:, :450] == (255, 0, 0)).all(axis=2).sum()

    assert red("0,100") == 0 < red(",q90") < red(",q10") / 2


def test_a_title_stays_text(typed):
    assert "<i>A & B" in texts(svg("< {} plot --title '<i>A & B'", typed))


@pytest.mark.parametrize("kind, axis", [("dotplot", 0), ("heatmap", 1)])
@pytest.mark.parametrize("order, blocks", [("B", [2, 1, 0]), ("NK,B", [1, 2, 0])])
def test_markers_keep_their_diagonal_under_another_grouping(typed, kind, axis, order, blocks):
    at = places(svg(f"< {{}} plot {kind} --by type --top 3 --order {order}", typed))
    genes = sorted((text for text in at if text[0] == "g"), key=lambda gene: at[gene][axis])
    assert [int(gene[1:]) // 50 for gene in genes] == list(np.repeat(blocks, 3))


def test_a_split_dot_plot_has_each_part_of_each_group(typed):
    figure = svg("< {} plot dotplot --by type --split batch -g g0", typed)
    rows = ["B, A", "B, B", "NK, A", "NK, B", "T, naive, A"]
    assert [text for text in texts(figure) if text in rows + ["T, naive, B"]] == rows
    values = table("show matrix {}", typed).query("id == 'g0'")
    on = values.groupby([values["barcode"].str[0], "batch"]).size()
    shares = [on["2", "A"] / 40, on["2", "B"] / 40, on["1", "A"] / 50, on["1", "B"] / 50, 1]
    radius = discs(figure)["radius"].to_numpy()
    assert (radius[:5] / radius[5]) ** 2 == pytest.approx(shares, abs=0.01)


def test_an_absent_gene_is_left_out_with_a_warning(typed):
    done = run("plot -q dotplot -g g1,NOPE,g2 --format svg {}", typed)
    assert "NOPE" in done.stderr and "warning" in done.stderr
    assert [text for text in texts(done.stdout) if text in ("g1", "NOPE", "g2")] == ["g1", "g2"]
