"""Nothing of the user's is lost: no input is replaced, and no sound result dropped."""

import os
from pathlib import Path

import pytest

from support import INTEGRATE, attempt, refusal, run, write_tenx

SMALL = "simulate -q --cells 150 --genes 600"


@pytest.fixture
def result():
    run(f"{SMALL} | {INTEGRATE} | snn | leiden | umap | markers -o r.cells")


def listing(path):
    """Every frame, in order, without the history."""
    lines = run("show {}", path).stdout.decode().splitlines()
    return [line for line in lines if "(history)" not in line]


@pytest.mark.parametrize("line", [
    "show cells a.cells -o a.cells",
    "show cells -o a.cells < a.cells",
    "show cells a.cells -o soft",
    "show cells hard -o ./a.cells",
    "show cells a.cells >> a.cells",
    "normalize a.cells >> a.cells",
    "report a.cells -o a.cells",
    "place --onto a.cells -o soft < hard",
])
def test_no_output_replaces_a_stream_that_is_read(line):
    run(f"{SMALL} -o a.cells")
    os.symlink("a.cells", "soft")
    os.link("a.cells", "hard")
    before = Path("a.cells").read_bytes()
    assert "is an input" in refusal(line)
    assert Path("a.cells").read_bytes() == before


def test_a_stream_may_be_rewritten_in_place():
    run(f"{SMALL} -o a.cells && normalize a.cells -o a.cells")
    assert b"size_rna" in run("show cells a.cells").stdout


@pytest.mark.parametrize("last", ["qc", "show cells"])
@pytest.mark.parametrize("saved, file", [("x.h5ad", "x.h5ad"), ("x/", "x/matrix.mtx.gz")])
def test_the_end_of_a_pipe_does_not_replace_counts(last, saved, file):
    run(f"{SMALL} | save {saved}")
    before = Path(file).read_bytes()
    assert "name another" in attempt(f"load {saved} | {last} -o {file}").stderr
    assert Path(file).read_bytes() == before


@pytest.mark.parametrize("failing", [
    "load missing/ | normalize > b.cells",
    "load missing/ > b.cells",
    "normalize --bogus < a.cells > b.cells",
    "scmc --bogus > b.cells",
    "{ simulate --cells 20 --genes 300 --batches 1; load missing/; } > b.cells",
    "sleep 3 | timeout -s KILL 2 normalize > b.cells",
])
def test_what_a_failed_stage_leaves_fails_its_reader(failing):
    run(f"{SMALL} | pool -o a.cells")
    assert attempt(failing).returncode != 0
    for order in ["a.cells b.cells", "b.cells a.cells"]:
        assert "stream" in refusal(f"cat {order} | show")


def test_a_stage_that_changes_nothing_drops_nothing(result):
    run("show embedding uncorrected r.cells | annotate --embedding own - r.cells -o own.cells")
    assert "dropped" not in run("normalize own.cells -o again.cells").stderr
    assert listing("again.cells") == listing("own.cells")
    for stage in ["snn", "snn | leiden"]:
        again = run(f"< r.cells {stage} | show markers")
        assert "dropped" not in again.stderr
        assert again.stdout == run("show markers r.cells").stdout


def test_matches_outlive_a_stage_that_changes_nothing():
    run(f"{SMALL} | normalize | hvg | pca | snn | leiden | confident | bipartite -o m.cells")
    assert "out of date" not in run("normalize m.cells | hvg | eigcorrect").stderr
    assert "matches" in run("normalize --target 100 m.cells").stderr


def test_whatever_is_dropped_is_named(result):
    said = run("normalize --target 100 r.cells").stderr
    for name in ["X_eigcorrect", "X_align", "snn", "cluster", "X_umap", "markers"]:
        assert name in said
    Path("new.tsv").write_text("batch\tcluster\nbatch1\ta\nbatch2\tb\n")
    assert "markers" in run("annotate --on batch new.tsv r.cells").stderr


@pytest.mark.parametrize("stage", ["pick --sample 50", "unpool", "qc --min-genes 400"])
def test_tables_that_go_with_the_cells_are_named(result, stage):
    said = run(f"{stage} r.cells").stderr
    assert all(name in said for name in ("markers", "matches", "snn"))


def test_tables_that_a_merge_drops_are_named():
    assert "markers" in run(f"{SMALL} | normalize | markers -q --by type | save r.h5ad").stderr
    run(f"{SMALL} | normalize | hvg | pca | snn | leiden | confident | bipartite -o m.cells")
    assert "matches" in run("pool m.cells").stderr


@pytest.mark.parametrize("file, line", [
    ("a.csv", "load a.csv | normalize"),
    ("a.csv", "load a.csv | report"),
    ("s.tar", "load s.tar | qc --min-genes 1"),
    ("s.tar.xz", "load s.tar.xz | show cells"),
    ("s.tar.bz2", "load s.tar.bz2 | show cells"),
    ("s/barcodes.tsv", "load s | show cells"),
])
def test_the_end_of_a_pipe_does_not_replace_other_inputs(file, line):
    write_tenx("s", [[1, 2], [3, 4]])
    Path("a.csv").write_text("gene,AAAC,AAAG\nACTB,1,2\nCD3D,3,4\n")
    run("tar cf s.tar s && xz -k s.tar && bzip2 -k s.tar")
    before = Path(file).read_bytes()
    assert "name another" in attempt(f"{line} -o {file}").stderr
    assert Path(file).read_bytes() == before
    run("for i in 1 2; do load s -o old.txt; load s | show cells -o barcodes.tsv; done")
