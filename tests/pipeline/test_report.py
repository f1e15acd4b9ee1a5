import base64
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from figures import texts
from support import INTEGRATE, PREPARE, refusal, run, table, write_planted, write_tenx

ODD = '<b>&"x'
FINISH = "snn | leiden | umap --epochs 50 | markers | compare | metrics"


class Page(HTMLParser):
    """A report's tags, the text of its elements, its tables' rows and its figures."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.lines, self.rows, self.answers, self.addresses = set(), [], [], [], []
        self.inside = None
        self.feed(html.decode())
        self.text = "\n".join(self.lines)
        images = (address for address in self.addresses if "base64," in address)
        self.figures = [texts(base64.b64decode(image.split(",")[1])) for image in images]

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.inside = dict(attrs).get("class") == "answer" and "answer" or tag
        self.addresses += [value for name, value in attrs if name in ("src", "href")]
        if tag == "tr":
            self.rows.append([])

    def handle_data(self, data):
        if data.strip():
            self.lines.append(data)
            if self.inside in ("td", "code"):
                self.rows[-1].append(data)
            if self.inside == "answer":
                self.answers.append(data)


def report(line, *paths):
    return Page(run(line, *paths).stdout)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    """Three shared types, and a fourth in the oddly named batch alone."""
    folder = tmp_path_factory.mktemp("result")
    a = write_planted(folder / "A")
    b = write_planted(folder / "B", (100, 100, 100, 100), shifted=True)
    path = folder / "result.cells"
    run(f"load {{}} {{}} | qc | {INTEGRATE} | {FINISH} -o {{}}", a, f"{ODD}={b}", path)
    return path


@pytest.fixture(scope="module")
def page(result):
    return report("report --title '</title><script>' {}", result)


def test_it_leads_with_the_answers(result, page):
    cells = table("show cells {}", result, text=True)
    fourth = cells["cluster"][cells["barcode"].str.startswith("3_")].mode()[0]
    assert page.answers == [
        "Yes: matched clusters mix, and stay distinct.",
        "6 of the batches’ 7 clusters, with 86% of the cells.",
        f"Cluster {fourth} is specific to {ODD}.",
    ]
    after, before = map(int, re.search(r"(\d+)% of a cell’s.*?(\d+)% before", page.text).groups())
    assert before < 10 and 40 < after < 60
    assert "Full mixing would give about 50%" in page.text


def test_it_holds_every_result(result, page):
    assert "to see this" not in page.text
    starts = [row[:4] for row in page.rows]
    for match in table("show matches {}", result, text=True).to_numpy():
        assert list(match[:4]) in starts
    values = {row[0]: row[1] for row in page.rows if len(row) > 1}
    for metric in table("show metrics {}", result).itertuples():
        assert float(values[metric.metric]) == pytest.approx(metric.value, abs=0.001)
    for _, markers in table("show markers {}", result).groupby("cluster"):
        assert ", ".join(markers["name"][:10]) in page.lines
    assert any(row[:1] == ["umap"] and "--epochs 50" in row for row in page.rows)
    assert [ODD, "400", "400"] in [row[:3] for row in page.rows]


def test_names_stay_text_and_nothing_is_fetched(page):
    assert not page.tags & {"b", "script", "iframe", "object", "a"}
    assert all(address.startswith("data:") for address in page.addresses)
    assert "url(" not in page.text and "@import" not in page.text
    assert page.lines.count("</title><script>") == 2
    assert {"Before", "After", ODD} <= set(page.figures[0])


def test_a_failed_integration_is_called_so(result):
    page = report("report --embedding uncorrected {}", result)
    assert page.answers[0] == "No: the batches still lie apart."


def test_batches_with_nothing_in_common_are_not_said_to_mix():
    a = write_planted("A", (100, 100, 0, 0))
    b = write_planted("B", (0, 0, 100, 100), shifted=True)
    page = report(f"load {{}} {{}} | {INTEGRATE} | report", a, b)
    assert page.answers[0].startswith("No: nothing was matched")
    assert page.answers[2] == "That was not tested."


def test_the_same_bytes_at_any_thread_count(result):
    pages = [run(f"report --cells 300 --threads {n} {{}}", result).stdout for n in (1, 3)]
    assert pages[0] == pages[1]
    assert "A random 300 of 700 cells." in Page(pages[0]).figures[0]


@pytest.mark.parametrize(
    "stages, figures, wanted",
    [
        ("cat", 0, {"qc", "pca", "bipartite", "eigcorrect", "markers", "compare", "metrics"}),
        (f"{PREPARE} | bipartite", 3, {"qc", "eigcorrect", "markers", "compare", "metrics"}),
    ],
)
def test_an_early_stream_names_the_stages_to_add(base, stages, figures, wanted):
    page = report(f"load {{}} {{}} | {stages} | report", *base)
    assert set(re.findall(r"^Add (\w+)", page.text, re.MULTILINE)) == wanted
    assert len(page.figures) == figures


def test_markers_are_listed_without_the_matrix(result, page):
    slim = report("pick --drop matrix {} | report", result)
    assert "strongest markers" in slim.lines
    assert len(slim.figures) == len(page.figures) - 1


def test_the_parts_of_one_layout_are_drawn_together(result):
    page = report("save {} -o a.h5ad && load --batch batch a.h5ad | report", result)
    assert "h3" not in page.tags and "UMAP 1" in page.figures[1]


def test_one_cell():
    write_tenx("one", [[5, 0, 2]])
    page = report(f"load one | qc --min-genes 1 | {PREPARE} | umap | markers | report")
    assert page.answers[0] == "There is one batch, and so nothing to integrate."
    assert not re.search(r"\b(nan|inf)\b", page.text)


def test_a_mixture_and_a_trajectory_get_sections():
    line = "simulate brem --cells 150 --genes 100 | normalize | brem -k 3 | pseudotime --root 0"
    assert {"Mixture model", "Pseudotime"} <= set(report(f"{line} | report").lines)


def test_a_cut_stream_leaves_no_page(result):
    refusal("head -c 100000 {} | report -o page.html", result)
    assert not Path("page.html").exists()
