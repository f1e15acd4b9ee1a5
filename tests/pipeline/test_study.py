"""scmc follows a study's design, runs what the input calls for, and keeps its inputs."""

from pathlib import Path

import pytest

from support import attempt, refusal, run, table, write_planted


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
    assert sides("--by site") == {("x", "y")}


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
    assert speakers == ["scmc"] * 3 + ["bipartite", "leiden", "umap", "markers", "compare", "save"]
    assert lines[2] == "scmc: analysing 480 cells of 6 samples"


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
    assert "is an input" in refusal(f"scmc {words}")
    assert Path(file).read_bytes() == before


def test_a_stream_that_refers_to_a_shared_file_is_of_no_use_without_it():
    run("CELLPIPE_SHARED_FD=3 simulate --cells 200 3<>payloads >short.cells")
    assert Path("short.cells").stat().st_size < Path("payloads").stat().st_size
    whole = run("CELLPIPE_SHARED_FD=3 show matrix short.cells 3<payloads").stdout
    assert whole == run("simulate --cells 200 | show matrix").stdout
    assert "refers to a file" in attempt("show matrix short.cells").stderr
