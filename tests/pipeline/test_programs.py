"""What every program promises on its command line."""

import os
import pty
import re
import stat
from pathlib import Path

import pytest

from support import INTEGRATE, ROOT, refusal, run, table

PROGRAMS = sorted(path.stem for path in (ROOT / "filters").glob("*.c"))
SMALL = "simulate -q --cells 90 --types 3 --genes 400"


@pytest.mark.parametrize("name", PROGRAMS)
def test_help_and_the_manual_page_list_every_option(name):
    help, page, words, version = run(
        f"for o in help man complete version; do {name} --$o && printf '\\0'; done"
    ).stdout.decode().split("\0")[:4]
    options = set(re.findall(r"^--\S+", words, re.M))
    assert {"--output", "--threads", "--quiet", "--help", "--version"} <= options
    assert options == set(re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", help, re.M))
    assert all(option.replace("-", r"\-") in page for option in options)
    assert help.startswith(f"{name}: ") and "Example" in help
    assert re.fullmatch(rf"{name} \(cellpipe\) [\d.]+\n", version)
    said = refusal(f"{name} --nonsense", status=2)
    assert said == f"{name}: unknown option --nonsense; --help lists the options\n"


@pytest.mark.parametrize("line, cause", [
    ("hvg -n", "-n needs a value"),
    ("hvg -n 1.5", "--features needs a whole number"),
    ("hvg --span nan", "--span needs a number"),
    ("hvg --method best", "one of auto, vst, fano"),
    ("qc --max-mito 101", "at most 100"),
    ("qc --threads 0", "at least 1"),
    ("qc --min 3", "--min could be --min-genes, --min-counts, --min-cells"),
    ("qc --quiet=no", "--quiet takes no value"),
    ("qc --min-genes 500 --max-genes 100", "--min-genes 500 is above --max-genes 100"),
    ("leiden --as barcode", 'cannot be "barcode"'),
])
def test_a_wrong_call_is_refused_before_any_input(line, cause):
    assert cause in refusal(line, status=2)


def test_each_stage_sums_up_unless_quiet_and_only_settings_enter_the_history():
    stages = ["qc", *INTEGRATE.split(" | "), "unpool", "pool", "pick"]
    run(f"{SMALL} -o in.cells")
    loud = run("cat in.cells | " + " | ".join(stages))
    assert {line.split(":")[0] for line in loud.stderr.splitlines()} == set(stages)
    quiet = run(" --quiet --threads 3 | ".join(["qc in.cells", *stages[1:]]) + " -q -o out.cells")
    assert (quiet.stderr, quiet.stdout, Path("out.cells").read_bytes()) == ("", b"", loud.stdout)
    assert [line.split()[0] for line in table("show history out.cells").stage[1:]] == stages


def test_a_line_of_the_history_runs_again_as_it_stands():
    pick = r"""pick -w "type!=it's \$HOME" """
    first = run(f"{SMALL} | {pick} | qc --mads 3 | {INTEGRATE} --seed 4").stdout
    assert run(" | ".join(table("show history", stdin=first).stage)).stdout == first


def test_a_terminal_is_neither_written_to_nor_waited_for():
    ends = pty.openpty()
    terminal = os.ttyname(ends[1])
    assert "the output is binary" in refusal(f"{SMALL} > {terminal}", status=2)
    assert "no input" in refusal(f"normalize < {terminal}", status=2)
    for end in ends:
        os.close(end)


def test_output_over_the_input_through_a_link_and_into_a_fifo():
    expected = run(f"{SMALL} | normalize").stdout
    run(f"{SMALL} -o a.cells; chmod 640 a.cells; ln -s a.cells link; normalize link -o link")
    assert Path("link").is_symlink() and Path("a.cells").read_bytes() == expected
    assert stat.S_IMODE(os.stat("a.cells").st_mode) == 0o640
    assert run(f"mkfifo fifo; {SMALL} | normalize -o fifo & cat fifo; wait $!").stdout == expected
    assert Path("fifo").is_fifo() and sorted(os.listdir()) == ["a.cells", "fifo", "link"]


@pytest.mark.parametrize("output", ["", "-o /dev/stdout"])
def test_appending_makes_a_stream_of_two_segments(output):
    run(f"for b in 2 1; do {SMALL} | pick -w batch=batch$b | normalize {output} >> all.cells; done")
    assert list(table("show cells all.cells").batch) == ["batch2"] * 90 + ["batch1"] * 90
