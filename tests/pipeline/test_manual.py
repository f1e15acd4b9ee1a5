"""Every command of the teaching pages runs, and gives what the text says."""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from support import ROOT, run, table

# head would break the pipe, and so hide whether the stages before it succeeded.
PRELUDE = f"""
set -eux
head() {{ sed -n "1,${{1#-}}p"; }}
python3() {{ '{sys.executable}' "$@"; }}
unset MAKEFLAGS
"""


def follow(page):
    """Run a page's shell blocks, in order, in one shell."""
    blocks = re.findall(r"^```sh\n(.*?)^```$", (ROOT / "man" / page).read_text(), re.M | re.S)
    run(PRELUDE + "".join(blocks))


def test_tutorial():
    follow("tutorial.md")
    study = table("show compare study.cells").set_index("cluster")
    assert study["status"].sort_index().to_dict() == {
        "type1": "shared", "type2": "shared", "type3": "shared", "type4": "specific"}
    assert set(study["reference"]) == {"control"} and study["specific_to"]["type4"] == "case"
    cells = table("show cells joint.cells")
    assert (cells["matched"] == (cells["type"] != "type5")).mean() > 0.99
    assert sorted(table("show compare result.cells")["status"]) == ["shared"] * 4 + ["specific"]
    scores = table("show metrics result.cells").set_index("metric")["value"]
    assert scores["ilisi"] > 0.8 and scores["ari"] > 0.95
    assert (table("show compare_genes study.cells")["p_adjusted"].dropna() > 0.05).all()
    assert (table("show enrichment study.cells")["p_adjusted"].dropna() > 0.05).all()
    assert table("show cells range.cells")["cluster"].nunique() == 4


def test_cookbook():
    follow("cookbook.md")
    singlets = table("show cells singlets.cells")
    assert set(singlets["call"]) == {"singlet"} and 1100 < len(singlets) <= 1140
    subset = table("show cells subset.cells")
    assert set(subset["name"]) == {"T", "NK"} and subset["subtype"].nunique() >= 2
    placed = table("show cells placed.cells").set_index("barcode")["name"]
    known = table("pick --where batch=stim1 named.cells | show cells").set_index("barcode")["name"]
    assert (placed[known.index] == known.replace("activated", "unknown")).mean() > 0.95
    assert table("show cells genes.cells")["gene2_corrected"].std() > 0
    verdicts = table("show compare compared.cells")
    assert list(verdicts["specific_to"].dropna()) == ["stim"]
    assert set(table("show cells both.cells")["batch"]) == {"d1v2", "d1v3", "d2v2", "d2v3"}


def test_table_from_seurat_and_scanpy():
    run("""set -e
        simulate --cells 200 --genes 1000 --proteins 8 > raw.cells
        save all.h5ad raw.cells
        pick --where batch=batch1 raw.cells | save ctrl/
        pick --where batch=batch2 raw.cells | save stim/
        scmc ctrl stim -o result.cells
        show cells result.cells | cut -f 1-3 > cells.tsv
        printf 'cluster,name\\n0,T\\n' > names.csv
        show markers result.cells | awk '$1 == 0 && n++ < 20 { s = s "\\t" $3 }
            END { print "first\\t" s }' > sets.gmt""")
    page = (ROOT / "man" / "seurat-scanpy.md").read_text()
    commands = re.findall(r"^\| .* \| `(.*)` \|$", page, re.M)
    assert len(commands) == page.count("\n| ") - page.count("| cellpipe |")
    for command in commands:
        run("(%s) < result.cells" % command.replace("\\|", "|"))


def test_three_ways_to_add_a_filter():
    run("cd {} && cp -a --parents Makefile .ci .packaging bin filters lib examples "
        "build/lib build/libcellpipe.a {}", ROOT, Path.cwd())
    follow("extending.md")
    entries = table("show matrix small.cells").groupby(["batch", "barcode"], sort=False)["value"]
    for way in ["table", "c", "python"]:
        found = pd.read_csv(f"by-{way}.tsv", sep="\t")["dominance"]
        np.testing.assert_allclose(found, entries.max() / entries.sum(), rtol=1e-5)


def test_links_lead_to_files_and_headings():
    for page in [ROOT / "README.md", *(ROOT / "man").glob("*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                assert anchor in anchors, (page.name, name, anchor)


def test_demo_prints_the_matches_and_ends_with_a_report():
    printed = run("{}", ROOT / "examples" / "demo.sh").stdout.decode()
    assert len(re.findall(r"^batch1 .* profile ", printed, re.M)) >= 4
    assert printed.endswith("/report.html in a browser.\n")
    assert "is specific to batch2" in Path("report.html").read_text()
