"""The shell entry points: scmc, cellpipe and the completion."""

from pathlib import Path

import h5py
import numpy as np
import pytest

from support import (BIN, CLEAN, REDUCE_AND_INTEGRATE, ROOT, attempt, refusal, run, table,
                     write_planted)

CLUSTER = "snn | leiden | umap | markers | compare --auto --by batch"
PROGRAMS = sorted(path.stem for path in (ROOT / "filters").glob("*.c"))


def test_scmc_is_the_plain_pipeline(base):
    plain = run(f"load --afresh {{}} {{}} | {CLEAN} | {REDUCE_AND_INTEGRATE} | {CLUSTER}",
                *base).stdout
    assert run("scmc {} {}", *base).stdout == plain
    quiet = run("scmc {} -q -o x.cells --threads=1 {}", *base)
    assert (quiet.stderr, quiet.stdout, Path("x.cells").read_bytes()) == ("", b"", plain)


def test_options_reach_their_stages(base):
    history = run("scmc --paper --no-qc --seed 7 {} {} | show history", *base).stdout.decode()
    published = ["--method fano", "--min-share 0.01", "--match all", "--method paper"]
    for setting in published + ["--seed 7"]:
        assert setting in history
    for absent in ["align", "qc", "--seed 0"]:
        assert absent not in history


def test_h5ad_and_report_and_the_h5ad_split_again(base):
    run("scmc {} {} -o r.h5ad --report r.html", *base)
    with h5py.File("r.h5ad") as file:
        assert file["obsm/X_umap"].shape == (600, 2)
        assert sorted(np.bincount(file["obs/cluster/codes"])) == [200] * 3
    assert list(table("load r.h5ad | show compare")["status"]) == ["shared"] * 3
    assert "B vs A" in Path("r.html").read_text()
    cells = table("scmc --batch batch r.h5ad --report again.html | show cells")
    assert cells["batch"].value_counts().to_dict() == {"A": 300, "B": 300}


def test_h5ad_is_the_same_without_a_report(base):
    run("scmc {0} {1} -o plain.h5ad && scmc {0} {1} -o beside.h5ad --report r.html", *base)
    assert Path("plain.h5ad").read_bytes() == Path("beside.h5ad").read_bytes()
    assert list(table("load plain.h5ad | show batches")["batch"]) == ["A", "B"]


def test_one_batch_gets_a_report(base):
    run("scmc {} -o one.h5ad --report one.html", base[0])
    page = Path("one.html").read_text()
    assert "Markers" in page and "matched" not in page
    assert "--batch" not in run("load one.h5ad").stderr


@pytest.mark.parametrize("locale", ["C", "C.UTF-8", "tr_TR.ISO-8859-9"])
def test_awkward_paths(locale):
    folders = [write_planted("día 1's \"$x\""), write_planted("-é *;", shifted=True)]
    line = f"export LC_ALL={locale}; " + "scmc -o {} --report {} -- {} {}"
    run(line, "-ré sult'.cells", 'a "b".html', *folders)
    cells = table("show cells ./{}", "-ré sult'.cells")
    assert list(cells["batch"].unique()) == [folder.name for folder in folders]
    assert Path('a "b".html').exists()


@pytest.mark.parametrize("words, status, cause", [
    ("", 2, "name the batches"),
    ("a --bogus", 2, "--bogus"),
    ("a --threads 0", 2, "--threads"),
    ("a --seed x", 2, "--seed"),
    ("a -o x.rds", 2, "x.rds"),
    ("a -o x.cells --report x.cells", 2, "different names"),
    ("a --sheet s.csv", 2, "every path comes from the sheet"),
    ("a -o nowhere/x.h5ad", 1, "nowhere/x.h5ad"),
    ("absent", 1, "absent"),
    ("absent -o x.cells", 1, "absent"),
    ("absent -o x.h5ad", 1, "absent"),
    ("absent -o x.h5ad --report x.html", 1, "absent"),
])
def test_a_refusal_is_one_line(words, status, cause):
    (line,) = refusal(f"scmc {words}", status=status).splitlines()
    assert cause in line
    assert not list(Path().iterdir())


def test_head_is_silent(base):
    assert attempt("scmc -q {} {} | head -c 10", *base).stderr == ""
    assert attempt("load -q {} | show matrix | head -1", base[0]).stderr == ""


def test_launcher():
    assert run("cellpipe --path").stdout.decode() == f"{BIN.resolve()}\n"
    assert sorted(run("cellpipe --list").stdout.decode().split()) == sorted(PROGRAMS + ["scmc"])
    assert b"link cells that share nearest neighbours" in run("cellpipe help").stdout
    assert run("cellpipe help pca").stdout == run("pca --help").stdout
    assert "no program" in refusal("cellpipe ../bin/pca", status=2)
    version = run("pca --version").stdout.split()[1:]
    for script in ["scmc", "cellpipe"]:
        assert run(f"{script} --version").stdout.split() == [script.encode(), *version]


@pytest.mark.parametrize("typed, offered", [
    ("cellpipe eig", ["eigcorrect"]),
    ("cellpipe help bip", ["bipartite"]),
    ("cellpipe snn --ne", ["--neighbors"]),
    ("cellpipe hvg --method ''", ["auto", "vst", "fano", "open"]),
    ("cellpipe show some", []),
    ("scmc --pap", ["--paper"]),
])
def test_completion(typed, offered):
    script = f"""
        source '{ROOT}/.packaging/completion.bash'
        COMP_WORDS=({typed}) && COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _cellpipe "${{COMP_WORDS[0]}}" "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo "${{COMPREPLY[@]}}"
    """
    assert run(script).stdout.decode().split() == offered


def test_the_page_of_scmc_has_every_option():
    page = (ROOT / "man" / "scmc.1").read_text().replace("\\-", "-")
    options = run("scmc --complete").stdout.decode().split()
    assert len(options) == 31 and all(option in page for option in options)
