"""The engines under examples/ give what the plain pipe gives."""

import os
import re
from pathlib import Path

import pytest
import yaml

from support import CLEAN, REDUCE_AND_INTEGRATE, ROOT, attempt, run, write_planted

EXAMPLES = ROOT / "examples"
SNAKEMAKE = "snakemake -s {} --config sheet=samples.csv"
SNAKEFILE = EXAMPLES / "snakemake" / "Snakefile"
# Out of alphabetical order, with names that a shell or a file system would trip on.
SHEET = "\ufeffSample;Path;min_genes\r\nz día/1;data/z;10\r\nit's $B;data/b 2;10\r\nA;data/a;10\r\n"


@pytest.fixture(autouse=True)
def samples(own_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))  # the engines keep caches there
    for seed, name in enumerate(["z", "b 2", "a"]):
        write_planted(f"data/{name}", (60, 60, 60), shifted=seed == 1, seed=seed)
    Path("samples.csv").write_text(SHEET)


def assert_as_plain_pipe(path, options=""):
    plain = run(f"load --sheet samples.csv | {CLEAN} | {REDUCE_AND_INTEGRATE} | show embedding")
    assert plain.stdout.count(b"\n") == 541
    assert run("show embedding {}", path).stdout == plain.stdout
    assert Path(path).read_bytes() == run(f"scmc --sheet samples.csv {options}").stdout


def test_sheet_is_printed_as_read():
    assert run("sheet samples.csv").stdout.decode().splitlines() == [
        "sample\tpath\tprotein_path\tmin_genes",
        "z día/1\tdata/z\t\t10",
        "it's $B\tdata/b 2\t\t10",
        "A\tdata/a\t\t10",
    ]
    assert run("sheet --names samples.csv").stdout.decode() == "z día/1\nit's $B\nA\n"


def test_parallel():
    line = "{} samples.csv joint.cells", EXAMPLES / "parallel" / "integrate.sh"
    run(*line)
    assert_as_plain_pipe("joint.cells")

    Path("joint.cells").unlink()
    Path("data/a/matrix.mtx").write_text("broken")
    assert attempt(*line).returncode != 0
    assert not Path("joint.cells").exists()


def redone_by_snakemake():
    log = run(f"{SNAKEMAKE} --cores 2", SNAKEFILE).stderr
    return sorted(re.findall(r"^ +log: results/logs/(.*)\.log$", log, re.M))


def test_snakemake_redoes_only_what_changed():
    assert len(redone_by_snakemake()) == 5
    assert_as_plain_pipe("results/joint.cells")
    assert Path("results/result.h5ad").exists() and Path("results/report.html").exists()

    write_planted("data/a", (60, 60, 60), seed=9)
    assert redone_by_snakemake() == ["export", "integrate", "prepare-A"]
    assert_as_plain_pipe("results/joint.cells")

    Path("samples.csv").write_text(SHEET.replace("data/a;10", "data/a;20"))
    assert redone_by_snakemake() == ["export", "integrate", "prepare-A"]


@pytest.mark.skipif("CELLPIPE_TEST_SLURM" not in os.environ, reason="run `make cluster-check`")
def test_snakemake_on_slurm():
    run(f"{SNAKEMAKE} --profile {{}}", SNAKEFILE, SNAKEFILE.with_name("slurm"))
    jobs = run("squeue --noheader --states all --format '%j %C %T'").stdout.decode().splitlines()
    assert sorted(jobs) == [
        f"{job} COMPLETED" for job in ["export 2", "integrate 8"] + ["prepare 2"] * 3
    ]
    assert_as_plain_pipe("results/joint.cells")


def run_task(process, folder, staged, number=0):
    """Run a script block of the Nextflow pipeline in a folder of links, as Nextflow would."""
    source = (EXAMPLES / "nextflow" / "main.nf").read_text()
    script = re.search(rf'process {process} .*?"""(.*?)"""', source, re.S)[1]
    script = script.replace("${task.cpus}", "2").replace("${number}", str(number))
    assert not re.search(r"(?<!\\)\$", script)
    for name, target in staged.items():
        link = Path(folder, name)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(Path(target).resolve())
    run(f"set -eu; cd {folder}" + script.replace("\\$", "$").replace("\\\\", "\\"))


def test_nextflow_script_blocks():
    run_task("LIST", "list", {"sheet": "samples.csv"})
    for number in [1, 2, 3]:
        staged = {"sheet": "samples.csv", "names.txt": "list/names.txt"}
        run_task("PREPARE", f"task{number}", staged, number)
    prepared = {f"prepared/{path.name}": path for path in Path().glob("task*/*.cells")}
    run_task("INTEGRATE", "last", prepared)
    assert_as_plain_pipe("last/joint.cells", "--report plain.html")
    assert Path("last/result.h5ad").exists() and Path("last/report.html").exists()


def test_the_two_slurm_profiles_agree():
    old, new = (yaml.safe_load((SNAKEFILE.with_name("slurm") / name).read_text())
                for name in ["config.yaml", "config.v8+.yaml"])
    assert new.pop("executor") == "cluster-generic"
    keys = {"cluster": "submit", "cluster-status": "status", "cluster-cancel": "cancel"}
    for key, command in keys.items():
        old[f"cluster-generic-{command}-cmd"] = old.pop(key)
    assert new == old
