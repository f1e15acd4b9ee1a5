from pathlib import Path

import numpy as np
import pytest

from figures import layout_faults, pixels, shapes, texts
from support import INTEGRATE, refusal, run, table, write_tenx

BLUE, ORANGE = (0x00, 0x72, 0xB2), (0xE6, 0x9F, 0x00)
TYPE = "CD4-positive alpha-beta memory T cell of the lamina propria"
SITE = "biopsy of the terminal ileum in week twelve"


def svg(arguments, *paths):
    return run(f"plot --format svg {arguments}", *paths).stdout


@pytest.fixture(scope="module", params=[2, 40])
def study(request, tmp_path_factory):
    """A folder of streams with so many batches and types, all with long names."""
    groups, folder = request.param, tmp_path_factory.mktemp("study")
    simulate = f"simulate --batches {groups} --types {groups} --genes 300 --type-effect 2"
    simulate += f" --cells {max(600 // groups, 80)}"
    cells = table(f"{simulate} | show cells")
    cells["name"] = f"{TYPE} " + cells["type"].astype(str)
    cells["site"] = f"{SITE} " + cells["batch"]
    cells[["batch", "barcode", "name", "site"]].to_csv(folder / "names.csv", index=False)
    run(
        f"cd {{}} && {simulate} | annotate names.csv | pool | unpool --by site"
        " | qc --min-genes 1 > counts && normalize counts | hvg | pca > components"
        f" && < counts {INTEGRATE} | snn | leiden | umap --epochs 30 | markers --by name"
        " | pseudotime --root 0 --min-density 0 > joint"
        " && simulate brem --cells 100 --genes 50"
        f" | brem -k {groups}:{groups + 1} --starts {groups} --rounds 5 > mixture",
        folder,
    )
    return folder


@pytest.mark.parametrize(
    "call, stream, words",
    [
        ("--color name,total_counts", "joint", ["UMAP 1", "UMAP 2", TYPE, "total_counts"]),
        ("umap --split batch", "joint", [SITE, "cluster"]),
        ("integration --by name --cells 500", "joint", ["Before", "After", SITE, TYPE]),
        ("dotplot", "joint", [TYPE, "scaled mean", "100%"]),
        ("heatmap", "joint", [TYPE, "z-score"]),
        ("violin", "counts", [SITE, "n_features"]),
        ("composition --by name", "joint", [TYPE, SITE, "share of cells (%)"]),
        ("matches", "joint", [SITE, "probability", "no match"]),
        ("variance", "components", [SITE, "mean", "variability"]),
        ("scree", "components", [SITE, "variance explained (%)"]),
        ("scree", "joint", ["component", "technical"]),
        ("pseudotime --by name --top 2", "joint", [TYPE, "pseudotime", "log expression"]),
        ("lineages --by name", "joint", [TYPE, "UMAP 1"]),
        ("tree --by name", "joint", [TYPE, "number of clusters"]),
        ("qc", "counts", [SITE, "genes detected", "kept"]),
        ("scatter -x gene1 -y total_counts --by name", "joint", [TYPE, "gene1, log expression"]),
        ("shares --by name --split batch --only '" + TYPE + " type1'", "joint", [TYPE, SITE]),
        ("vague", "mixture", ["vague cells"]),
        ("trace", "mixture", ["log likelihood", "(kept)"]),
        ("selection", "mixture", ["AIC", "BIC"]),
    ],
)
def test_every_kind_is_labelled_with_nothing_overlapping(study, call, stream, words):
    run(f"plot {call} --dpi 36 -o figure.pdf {{}}", study / stream)
    assert layout_faults("figure.pdf") == []
    written = "".join(run("pdftotext -raw figure.pdf -").stdout.decode().split())
    assert [word for word in words if word.replace(" ", "") not in written] == []


@pytest.fixture
def tiny():
    """Six cells of 10,000 counts each, so that a count x is normalised to ln(1 + x)."""
    counts = np.array([[3, 0], [3, 0], [0, 0], [0, 8], [3, 0], [0, 8]])
    rest = 10000 - counts.sum(axis=1, keepdims=True)
    write_tenx("one", np.hstack([counts, rest]), names=["A", "B", "REST"])
    rows = zip("xxxxyy", "ppqqqq")
    lines = [f"c{i},{kind},{side}\n" for i, (kind, side) in enumerate(rows)]
    Path("cells.csv").write_text("barcode,kind,side\n" + "".join(lines))
    run("load one | annotate cells.csv | normalize > tiny")


def test_dot_areas_are_the_shares_of_expressing_cells(tiny):
    discs = shapes(svg("dotplot --by kind --genes A,B,REST tiny"), curved=True)
    area = (discs[:, 2] - discs[:, 0]) ** 2
    # Six dots by rows, then the legend, which starts at 100%.
    assert area[:6] / area[6] == pytest.approx([2 / 4, 1 / 4, 1, 1 / 2, 1 / 2, 1], abs=0.01)


def test_bars_are_the_shares_of_cells(tiny):
    figure = svg("composition --by kind --split side tiny")
    bars = shapes(figure, curved=False)[-5:]
    width = bars[:, 2] - bars[:, 0]
    assert width / width[2] == pytest.approx([1 / 2, 1 / 2, 1, 2 / 6, 4 / 6], abs=0.001)
    assert {"4 cells", "2 cells", "6 cells"} <= set(texts(figure))


def test_violins_mark_the_medians_of_normalised_values(tiny):
    figure = svg("violin --by kind --genes B tiny")
    medians = shapes(figure, curved=True)[:, [0, 2]].mean(axis=1)
    zero, _, top, _ = shapes(figure, curved=False)[-1]
    assert (medians - zero) / (top - zero) == pytest.approx([0, 0.5], abs=0.001)
    assert "2" in "".join(texts(figure))  # ln 9 is 2.2; the raw count would reach 8
    assert "6" not in "".join(texts(figure))


def test_the_heatmap_is_red_above_the_mean_and_blue_below(tiny):
    run("plot heatmap --by side --genes A -o figure.pdf tiny")
    image = pixels("figure.pdf")
    row = image[np.argmax((image[..., 0] - image[..., 2] > 30).sum(axis=1))]
    red, blue = (np.flatnonzero(sign * (row[:, 0] - row[:, 2]) > 30) for sign in (1, -1))
    # Both cells of p have the gene, and then only the third of the four of q.
    assert red.min() < blue.min() < red.max() < blue.max()
    assert len(red) / len(blue) == pytest.approx(1.25 / 0.75, rel=0.1)


@pytest.fixture(scope="module")
def pooled(base, tmp_path_factory):
    path = tmp_path_factory.mktemp("pooled") / "pooled.cells"
    run("load {} {} | normalize | pool | hvg | pca | snn | leiden -o {}", *base, path)
    return path


def test_cells_are_drawn_where_they_lie_in_their_colours(pooled):
    points = table("show embedding pca {}", pooled)
    types = points["barcode"].str[0]
    points.assign(first=np.where(types == "0", "a", "b"))[["batch", "barcode", "first"]].to_csv(
        "first.csv", index=False
    )
    run("annotate first.csv {} | plot --color first -o figure.pdf", pooled)
    image = pixels("figure.pdf")[:, :490]
    (blue_y, blue_x), (orange_y, orange_x) = (
        np.nonzero((image == colour).all(axis=2)) for colour in (BLUE, ORANGE)
    )
    place = points.iloc[:, 2:4].to_numpy()
    share = (place - place.min(axis=0)) / np.ptp(place, axis=0)
    x, y = np.r_[blue_x, orange_x], np.r_[blue_y, orange_y]
    seen = (blue_x.mean() - x.min()) / np.ptp(x), (y.max() - blue_y.mean()) / np.ptp(y)
    assert seen == pytest.approx(share[types == "0"].mean(axis=0), abs=0.03)


@pytest.mark.parametrize("ending, magic", [("png", b"\x89PNG"), ("svg", b"<?x"), ("PDF", b"%PDF")])
def test_each_format_has_the_same_bytes_on_every_run(pooled, ending, magic):
    for threads in 1, 3:
        run(f"plot --color cluster,g7 --threads {threads} -o {threads}.{ending} {{}}", pooled)
    first = Path(f"1.{ending}").read_bytes()
    assert first.startswith(magic) and b"Date" not in first
    assert first == Path(f"3.{ending}").read_bytes()


def test_batches_with_their_own_spaces_are_drawn_apart(base):
    written = texts(run("load {} {} | normalize | hvg | pca | plot --format svg", *base).stdout)
    assert written.count("PC 1") == 2 and {"A", "B"} <= set(written)


def test_names_stay_text(base):
    line = "load '<b>&\"x'={} 'naïve γδ'={} | qc | plot violin --format svg"
    assert {'<b>&"x', "naïve γδ"} <= set(texts(run(line, *base).stdout))


def test_a_protein_is_told_from_the_gene_of_its_name():
    kinds = ["Gene Expression"] * 2 + ["Antibody Capture"] * 2
    write_tenx("cite", [[1, 3, 5, 1], [2, 2, 1, 9]], names=["CD4", "B", "CD4", "CD8"], types=kinds)
    run("load cite | normalize > cite.cells")
    assert "log expression" in texts(svg("violin --genes cd4 cite.cells"))
    for call in "--genes protein:CD4", "--genes CD4 --modality protein":
        written = texts(svg(f"violin {call} cite.cells"))
        assert "CD4 (protein)" in written and "centred log ratio" in written


def test_a_gene_that_a_batch_lacks_is_marked():
    write_tenx("a", [[1, 2, 3]], ids=["g1", "g2", "g3"])
    write_tenx("b", [[1, 2, 3]], ids=["g2", "g3", "g4"])
    done = run("load a b | normalize | plot dotplot --genes g1,g2 --format svg")
    assert {"g1 (not measured in every batch)", "g2"} <= set(texts(done.stdout))


@pytest.mark.parametrize(
    "call",
    ["", "--color g0", "violin -g g0,g1", "dotplot -g g1", "heatmap -g g0", "variance", "scree"],
)
def test_one_cell_can_be_drawn(call):
    write_tenx("one", [[5, 0, 2]])
    figure = run(f"load one | normalize | hvg | pca | plot {call} --format svg").stdout
    assert texts(figure) and not {"nan", "-nan", "inf"} & set(texts(figure))


@pytest.mark.parametrize(
    "call, status, cause",
    [
        ("--color NOPE", 1, '"NOPE"'),
        ("--color barcode", 1, "at most 250"),
        ("umap", 1, "run umap first"),
        ("dotplot", 1, "run markers first"),
        ("matches", 1, "run bipartite first"),
        ("integration", 1, "run eigcorrect first"),
        ("trace", 1, "run brem first"),
        ("pseudotime", 1, "run pseudotime first"),
        ("violin --genes batch", 1, "needs numbers"),
        ("knee", 1, "run droplets"),
        ("volcano", 1, "run compare or markers first"),
        ("enrichment", 1, "run enrich first"),
        ("dotplot --genes NOPE", 1, '"NOPE"'),
        ("--order 0,NOPE", 1, '--order names "NOPE"'),
        ("--only NOPE", 1, '--only names "NOPE"'),
        ("--palette NOPE=red", 1, '--palette names "NOPE"'),
        ("--limits 0,1", 1, "has none"),
        ("--palette sunset", 2, "viridis"),
        ("--color g1 --limits 3,1", 2, "rising order"),
        ("scatter -x g1", 2, "both axes"),
        ("pie", 2, "dotplot"),
        ("scree --split batch", 2, "no use for --split"),
        ("-o figure.jpg", 2, ".png, .svg or .pdf"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(pooled, call, status, cause):
    assert cause in refusal(f"plot -o figure.png {call} < {{}}", pooled, status=status)
    assert list(Path().iterdir()) == []
