"""scmc follows a study's design, runs what the input calls for, and keeps its inputs."""

from pathlib import Path

import numpy as np
import pytest

from support import attempt, refusal, run, table, write_planted, write_tenx


def write_study(*rows, header="condition,donor"):
    for number in range(len(rows)):
        write_planted(f"s{number}", (40, 40), seed=number)
    lines = [f"s{number},s{number},{row}\n" for number, row in enumerate(rows)]
    Path("samples.csv").write_text(f"sample,path,{header}\n" + "".join(lines))


def sides(options=""):
    found = table(f"scmc --sheet samples.csv {options} | show compare")
    return set(zip(found["reference"], found["condition"]))


def test_the_sheet_gives_the_comparison():
    write_study("case,a,x", "case,b,y", "control,c,x", "control,d,y", header="condition,donor,site")
    assert sides() == {("control", "case")}
    assert sides("--reference case") == {("case", "control")}
    assert sides("--by site") == sides("--by Site") == {("x", "y")}


def test_clusters_without_a_name_are_compared_apart():
    for number, name in enumerate(["a", "b"]):
        write_planted(name, (60, 50, 40), seed=number)
    Path("types.gmt").write_text("first\t\t" + "\t".join(f"g{g}" for g in range(8)) + "\n")
    found = table("scmc a b --markers types.gmt | show compare")
    assert dict(zip(found["cluster"], found["cells_reference"])) == {
        "first": 60, "unknown 1": 50, "unknown 2": 40}


def test_two_samples_without_a_condition_are_compared():
    write_study("a", "b", header="donor")
    assert sides() == {("s0", "s1")}


def test_a_design_that_cannot_be_tested_does_not_fail_the_run():
    write_study("case,x", "case,x", "control,y", "control,y", header="condition,site")
    said = run("scmc -q --sheet samples.csv --adjust site -o r.cells").stderr
    assert "warning" in said and "site" in said
    assert len(table("show markers r.cells")) > 0


def test_the_log_is_short_and_in_order():
    write_study(*["case", "control"] * 3, header="condition")
    lines = run("scmc --sheet samples.csv -o r.h5ad").stderr.splitlines()
    speakers = [line.split(":")[0] for line in lines]
    assert speakers == ["scmc"] * 4 + ["bipartite", "leiden", "markers", "compare", "save"]
    assert lines[2].endswith("the raw counts of 100 cells, so 6 of 6 samples have none")
    assert lines[3] == "scmc: analysing 480 cells of 6 samples"


def test_like_warnings_are_one_line():
    write_study(*["case", "control"] * 3, header="condition")
    line = "scmc --sheet samples.csv --max-mito 5 -o r.cells"
    (said,) = run(line + " -q").stderr.splitlines()
    assert said.startswith("qc: warning: s0: no gene's name")
    assert said.endswith("(likewise s1, s2, s3 and 2 more)")
    assert run(line + " -v").stderr.count("qc: warning") == 6


def test_a_tiny_sample_is_named_in_place_of_the_settings_that_it_lowers():
    write_study("a", "b", header="donor")
    write_planted("tiny", (6, 6))
    said = run("scmc -q s0 s1 tiny -o r.cells").stderr
    assert "too few to cluster well, in tiny" in said and "pca:" not in said
    assert "pca: warning: tiny" in run("scmc -q s0 s1 tiny --with 'pca -n 30' -o r.cells").stderr


def test_a_hashed_pool_takes_its_design_from_a_table_of_tags():
    write_planted("pool", (100, 100))
    tag = np.arange(200) % 4
    counts = np.random.default_rng(0).poisson(3 + 300 * np.eye(4)[tag])
    barcodes = Path("pool/barcodes.tsv").read_text().split()
    write_tenx("tags", counts, barcodes, names=list("ABCD"))
    Path("tags.csv").write_text("hashtag,condition\nA,case\nB,case\nC,control\nD,control\n")
    said = run("scmc --batch hashtag --hashtags tags --annotate tags.csv pool -o r.cells").stderr
    assert "cells with one hashtag: 200;" in said and "case vs control" in said
    cells = table("show cells r.cells").set_index("barcode")
    assert list(cells.condition[barcodes] == "case") == list(tag < 2)


def test_cells_with_two_hashtags_make_no_sample_under_paper():
    write_planted("pool", (100, 100))
    stained = np.eye(4)[np.arange(200) % 4]
    stained[:20] += np.roll(stained[:20], 1, axis=1)
    write_tenx("tags", np.random.default_rng(0).poisson(3 + 300 * stained),
               Path("pool/barcodes.tsv").read_text().split(), names=list("ABCD"))
    samples = table("scmc --paper --batch hashtag --hashtags tags pool | show batches")
    assert dict(zip(samples.batch, samples.cells)) == dict.fromkeys("ABCD", 45)


def test_options_for_leiden_are_heeded_beside_antibodies():
    run("simulate --batches 1 --cells 200 --types 4 --proteins 10 | save cite/")
    assert table("scmc --no-qc cite --with 'leiden -k 2' | show cells").cluster.nunique() == 2


def test_one_sample_is_compared_by_a_cell_column():
    write_study("a", header="donor")
    cells = table("load s0 | show cells")
    cells.assign(side=["ctrl", "stim"] * 40).to_csv("cells.csv", index=False)
    found = table("scmc s0 --annotate cells.csv --by side | show compare")
    assert set(found.contrast) == {"stim vs ctrl"}
    assert "compare" not in run("scmc s0 -o r.cells").stderr


def test_a_sheet_given_as_a_sample_is_recognised():
    write_study("a", header="donor")
    assert "--sheet samples.csv" in refusal("scmc samples.csv -o r.cells", status=2)


@pytest.mark.parametrize("conditions, warning", [
    (["case", "case"], "fewer than two values"),
    (["Control", "control"], "spell them alike")])
def test_conditions_that_look_mistaken_get_a_warning(conditions, warning):
    write_study(*conditions, header="Condition")
    assert warning in run("scmc -q --sheet samples.csv -o r.cells").stderr


def test_options_reach_any_stage_as_text():
    write_study("a", "b", header="donor")
    line = "scmc s0 s1 --max-mito 12 -r 0.3 --with 'sample-snn -k 7' --with {} | show history"
    history = run(line, "umap --as '$(touch x)'").stdout.decode()
    for setting in ["--max-mito 12", "leiden --resolution 0.3", "--neighbors 7", "$(touch x)"]:
        assert setting in history
    assert history.count("leiden --resolution") == 1 and not Path("x").exists()


def test_antibodies_call_for_brem():
    run("simulate brem --cells 150 --batches 1 --genes 300 | save cite/")
    assert "probability" in table("scmc --no-qc cite | show cells")
    assert "probability" not in table("scmc --no-qc --no-brem cite | show cells")


@pytest.mark.parametrize("words, file", [
    ("a.h5ad -o a.h5ad", "a.h5ad"),
    ("a.h5ad -o link.h5ad --force", "a.h5ad"),
    ("saved/ -o ./saved/", "saved/matrix.mtx.gz"),
    ("--sheet samples.csv -o r.cells --report samples.csv", "samples.csv"),
    ("--sheet samples.csv -o r.cells --report s1/barcodes.tsv", "s1/barcodes.tsv"),
    ("s0 s1 --markers types.gmt -o r.cells --report types.gmt", "types.gmt"),
])
def test_no_output_replaces_an_input(words, file):
    write_study("a", "b", header="donor")
    Path("types.gmt").write_text("first\t\tg1\tg2\tg3\n")
    run("load s0 | save a.h5ad && load s0 | save saved/ && ln -s a.h5ad link.h5ad")
    before = Path(file).read_bytes()
    cause = "is part of a 10x folder" if file == "s1/barcodes.tsv" else "is an input"
    assert cause in refusal(f"scmc {words}")
    assert Path(file).read_bytes() == before


def test_a_stream_that_refers_to_a_shared_file_is_of_no_use_without_it():
    run("CELLPIPE_SHARED_FD=3 simulate --cells 200 3<>payloads >short.cells")
    assert Path("short.cells").stat().st_size < Path("payloads").stat().st_size
    whole = run("CELLPIPE_SHARED_FD=3 show matrix short.cells 3<payloads").stdout
    assert whole == run("simulate --cells 200 | show matrix").stdout
    assert "refers to a file" in attempt("show matrix short.cells").stderr
