"""examples/papers, and the recipes of man/papers.md."""

import re
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from support import BIN, ROOT, public_data, run, table

PAGE = ROOT / "man" / "papers.md"


def rerun(options, *paths):
    line = f"{{}} {{}} --quick {options}"
    script = ROOT / "examples" / "papers" / "run.py"
    return run(line, sys.executable, script, *paths, env={"CELLPIPE_BIN": str(BIN)})


def row(text, *start):
    """The rest of the Markdown row that starts with these cells."""
    return re.search(rf"^\| {re.escape(' | '.join(start))} \|(.*)\|$", text, re.M)[1].split("|")


def test_the_simulated_parts_run_without_data_and_update_the_page():
    shutil.copy(PAGE, "page.md")
    done = rerun("--update page.md")
    printed, page = done.stdout.decode(), Path("page.md").read_text()
    assert "perturbed: skipped" in done.stderr and "tables: skipped" in done.stderr
    assert float(row(printed, "three-batches", "default")[2]) > 0.8
    assert float(row(printed, "clusters", "2")[-1]) > 0.8
    assert set(printed.splitlines()) <= set(page.splitlines())
    untouched = re.compile("<!-- tables -->.*<!-- end of tables -->", re.S)
    assert untouched.search(page)[0] == untouched.search(PAGE.read_text())[0]


def test_the_real_parts_run():
    public_data("cite_inhouse")
    data = public_data("kang_ifnb_2k").parent
    printed = rerun("--only perturbed --only tables {}", data).stdout.decode()
    assert float(row(printed, "3, seven proteins", "default")[0]) > 0.9
    uncorrected, _, default = map(float, row(printed, "B"))
    assert uncorrected < 0.9 < default


@pytest.mark.parametrize("method, flag", [("default", ""), ("published", "--paper")])
def test_the_methods_are_those_of_scmc(method, flag, base, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples" / "papers")
    from scmc_paper import pipeline

    ours = table(f"load {{}} {{}} | {pipeline(method)} | show embedding", *base)
    pd.testing.assert_frame_equal(ours, table(f"scmc {flag} {{}} {{}} | show embedding", *base))


def test_the_export_recipes():
    small = "--layout 60,60 --batches 2 --genes 300 --type-share 0.5"
    clustered = "normalize | hvg | pool | pca | snn | leiden"
    run(f"simulate {small} | {clustered} -o joint.cells")
    run(f"simulate {small} --modality peaks | {clustered} -o atac.cells")
    recipes = PAGE.read_text().split("## Outside tools")[1]
    run("set -e\n" + "".join(re.findall("```sh\n(.*?)```", recipes, re.S)))

    assert len(pd.read_csv("embedding.tsv", sep="\t")) == 240
    for chosen, universe in [("genes.txt", "universe.txt"), ("open.bed", "peaks.bed")]:
        chosen, universe = (Path(name).read_text().splitlines() for name in (chosen, universe))
        assert len(chosen) > 5 and set(chosen) < set(universe) and len(universe) == 300
    assert universe[0] == "chr1\t500\t1000"
