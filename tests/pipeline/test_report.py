import base64
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

from figures import texts
from study import write_study
from support import INTEGRATE, PREPARE, refusal, run, table, write_planted, write_tenx

ODD = '<b>&"x'
VERDICT = "Did the integration work?"
FINISH = "snn | leiden | umap --epochs 50 | markers | compare | metrics"


class Page(HTMLParser):
    """A report's tags, the text of its elements, its tables' rows and its figures."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.lines, self.rows, self.answers, self.addresses = set(), [], [], [], []
        self.inside, self.headings = None, []
        self.feed(html.decode())
        self.text = "\n".join(self.lines)
        self.answer = dict(zip(self.headings, self.answers))
        self.sections = self.headings[len(self.answers):]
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
            if self.inside == "h2":
                self.headings.append(data)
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
    fourth = cells[cells["barcode"].str.startswith("3_")].mode().iloc[0]
    assert page.answers == [
        "700 of 700 cells.",
        "4 clusters.",
        "Yes: the batches mix where they share a cell type.",
        f"{ODD} vs A: too few samples to test.",
    ]
    assert f"cluster {fourth['cluster']} is specific to {ODD}" in page.text
    assert f"one batch only: cluster {fourth['cluster']} in {ODD}." in page.text
    assert [fourth["batch_cluster"], f"cluster {fourth['cluster']}", "100"] in [
        row[:3] for row in page.rows
    ]
    after, before = map(int, re.search(r"(\d+)% of a cell’s.*?(\d+)% before", page.text).groups())
    assert before < 10 and 40 < after * 7 / 6 < 60  # a seventh of the cells have no partner


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("study"))


def test_a_study_has_its_findings_and_its_methods(study):
    page = report("report {}", study)
    assert page.sections == [
        "Samples and quality",
        "Clusters and cell types",
        "Integration",
        "What differs",
        "Pathways",
        "Methods",
    ]
    assert page.answer["Which cell types are there?"] == "3 named types, in 3 clusters."
    assert page.answer["What differs?"] == "case vs control: genes differ in 3 of 3 cell types."
    assert "<b>induced is higher in case than in control, in 3 cell types." in page.lines
    assert "repressed is lower in case than in control, in 3 cell types." in page.lines
    assert "b" not in page.tags
    assert ["s3", "case", "126"] in [row[:3] for row in page.rows]
    for row in table("show compare {}", study).itertuples():
        shares = [f"{share:.1%}" for share in (row.share_reference, row.share_condition)]
        found = next(found for found in page.rows if found[:3] == [row.cluster, *shares])
        assert found[4:6] == [f"{row.genes_up:.0f}", f"{row.genes_down:.0f}"]

    methods, references = page.text.split("\nMethods\n")[1].split("\nReferences\n")
    references = references.split("\n")
    for name in "Leiden", "scMC", "UMAP", "quasi-likelihood", "camera":
        number = int(re.search(name + r"[\w -]* \[(\d+)\]", methods)[1])
        assert name.lower() in references[number - 1].lower()
    assert "case vs control" in methods
    assert not re.search("[{}]|paired|adjusted for|Doublets|droplets|hashtags|mitoch", methods)


def test_a_comparison_that_finds_nothing_shows_no_finding(study):
    Path("split.csv").write_text("batch,side\ns0,a\ns1,b\ns2,a\ns3,b\ns4,a\ns5,b\n")
    line = "annotate --on batch split.csv {} | compare --by side --adjust condition"
    page = report(f"{line} | enrich --sets {{}} | report", study, study.parent / "sets.gmt")
    assert page.answer["What differs?"] == "b vs a: no gene differs significantly."
    assert page.answer["Which pathways stand out?"] == "No gene set is significant."
    assert "No gene differs significantly." in page.lines
    assert "The tests were adjusted for condition." in page.text
    assert not any("repressed" in figure for figure in page.figures)


def test_the_methods_follow_the_settings(base):
    line = "load {} | qc --no-auto --max-mito 7 | normalize | hvg | pca --components 12 | snn"
    text = report(f"{line} | leiden -r 0.7 | report", base[0]).text
    for words in "over 7% mitochondrial", "12 principal components", "at resolution 0.7":
        assert words in text
    assert "own cells" not in text and "were joined" not in text


def test_limits_by_deviations_are_not_called_the_automatic_ones(base):
    text = report("load {} | qc --mads 4 | report", base[0]).text
    assert "Cells over 4 median absolute deviations" in text and "own cells" not in text


def test_a_raw_hashed_sample_accounts_for_every_barcode():
    random = np.random.default_rng(0)
    depth = np.r_[random.uniform(3000, 6000, 200), random.uniform(5, 60, 2000)]
    tags = random.poisson(2, (len(depth), 2))
    tags[:110, 0] += 200
    tags[100:200, 1] += 200
    counts = np.c_[random.poisson(depth[:, None] / 300, (len(depth), 300)), tags]
    write_tenx("raw", counts, types=["Gene Expression"] * 300 + ["Multiplexing Capture"] * 2)
    line = "load raw | droplets | hashtags | qc | doublets --rate 0 | pick --where doublet=false"
    page = report(f"{line} | report")
    assert page.answers == ["190 of 200 cells.", "95% of the cells have one of 2 tags."]
    assert ["raw", "2,200", "2,000", "0", "10", "190", "95.0%"] in page.rows
    assert page.sections == ["Samples and quality", "Methods"] and len(page.figures) == 3


def test_it_holds_every_result(result, page):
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
    assert any({"Before", "After", ODD} <= set(figure) for figure in page.figures)


def test_a_failed_integration_is_called_so(result):
    page = report("report --embedding uncorrected {}", result)
    assert page.answer[VERDICT] == "No: the batches still lie apart."
    assert "Matched, but not mixed: cluster " in page.text and "What to try" in page.lines


def test_a_doubtful_match_is_named_with_its_probability(base):
    run(f"load {{}} {{}} | {PREPARE} > prepared", *base)
    matches = table("bipartite prepared | show matches", text=True)
    matches["probability"] = ["0.55", "1", "1"]
    matches.iloc[:, :6].to_csv("matches.tsv", sep="\t", index=False)
    run("bipartite --matches matches.tsv prepared | eigcorrect | align > joint")
    page = report("report joint")
    assert page.answer[VERDICT] == "Partly: the batches mix, but some matches are doubtful."
    assert re.search(r"Doubtful matches: \w:\d \(probability 0.55\)", page.text)
    assert "What to try" in page.lines and any("0.55" in figure for figure in page.figures)


def test_shared_types_left_unmatched_are_called_so(base):
    line = f"load {{}} {{}} | {PREPARE} | bipartite --threshold 1 | eigcorrect | align | report"
    page = report(line, *base)
    assert page.answer[VERDICT] == "No: nothing was matched, so nothing was corrected."
    assert "Possibly missed matches: " in page.text and "--label" in page.text


def test_the_verdict_counts_cells_outside_the_sample_that_is_drawn(result):
    page = report("report --cells 30 {}", result)
    assert "86% of the cells are in clusters that mix with other batches, and 14%" in page.text


def test_batches_with_nothing_in_common_are_not_said_to_mix():
    a = write_planted("A", (100, 100, 0, 0))
    b = write_planted("B", (0, 0, 100, 100), shifted=True)
    page = report(f"load {{}} {{}} | {INTEGRATE} | report", a, b)
    assert page.answers == ["Yes: no shared cell type was found, so the batches were kept apart."]


def test_the_same_bytes_at_any_thread_count(result):
    pages = [run(f"report --cells 300 --threads {n} {{}}", result).stdout for n in (1, 3)]
    assert pages[0] == pages[1]
    assert any("A random 300 of 700 cells." in figure for figure in Page(pages[0]).figures)


@pytest.mark.parametrize(
    "batches, stages, sections",
    [
        (2, "cat", []),
        (2, f"{PREPARE} | bipartite", ["Clusters and cell types", "Integration"]),
        (1, f"{INTEGRATE} | snn | leiden", ["Clusters and cell types"]),
    ],
)
def test_it_speaks_only_of_what_was_run(base, batches, stages, sections):
    page = report("load " + "{} " * batches + f"| {stages} | report", *base)
    assert page.sections == ["Samples and quality", *sections, "Methods"]
    assert VERDICT not in page.answer and "to see this" not in page.text
    assert batches > 1 or not re.search("matched|integrated", page.text)


def test_markers_are_listed_without_the_matrix(result, page):
    slim = report("pick --drop matrix {} | report", result)
    assert "best markers" in slim.lines
    assert len(slim.figures) == len(page.figures) - 1


def test_the_parts_of_one_layout_are_drawn_together(result):
    page = report("save {} -o a.h5ad && load --batch batch a.h5ad | report", result)
    assert sum("UMAP 1" in figure and "Before" not in figure for figure in page.figures) == 1


def test_one_cell():
    write_tenx("one", [[5, 0, 2]])
    page = report(f"load one | qc --min-genes 1 | {PREPARE} | umap | markers | report")
    assert page.answers == ["1 of 1 cell.", "1 cluster."]
    assert not re.search(r"\b(nan|inf)\b", page.text)


def test_a_mixture_and_a_trajectory_get_sections():
    line = "simulate brem --cells 150 --genes 100 | normalize | brem -k 3 | pseudotime --root 0"
    line += " --min-density 0"
    assert {"Mixture model", "Pseudotime"} <= set(report(f"{line} | report").lines)


def test_a_cut_stream_leaves_no_page(result):
    refusal("head -c 100000 {} | report -o page.html", result)
    assert not Path("page.html").exists()
