"""Installation and packages. They reuse the programs that are built, so they need `make` first."""

import os
import tarfile
from pathlib import Path

import pytest

from support import ROOT, attempt, run, table

PROGRAMS = [path.stem for path in (ROOT / "filters").glob("*.c")]
# One make at a time, and none that takes its jobs from the make that runs these tests.
MAKE = "MAKEFLAGS= flock {0}/Makefile make -s -C {0}"


def files(folder):
    return {str(path.relative_to(folder)) for path in Path(folder).rglob("*") if not path.is_dir()}


def assert_works_alone(prefix, base):
    """With nothing of the checkout on PATH."""
    only = "export PATH={0}/bin:/usr/bin:/bin; "
    prefix = Path(prefix).resolve()
    cells = table(only + "scmc {1} {2} | cellpipe show cells", prefix, *base)
    assert len(cells) == 600 and cells["cluster"].nunique() == 3
    assert run(only + "cellpipe --path", prefix).stdout.decode() == f"{prefix}/libexec/cellpipe\n"


def test_install_and_uninstall(base):
    where = ROOT, Path("sta gé").resolve()
    run(MAKE + " install DESTDIR={1} PREFIX=/opt/cp", *where)
    installed = files("sta gé/opt/cp")
    assert {path for path in installed if path.startswith("bin/")} == {"bin/cellpipe", "bin/scmc"}
    assert installed >= {f"share/man/man1/cellpipe-{name}.1" for name in PROGRAMS} | {
        "share/man/man1/scmc.1",
        "share/man/man5/cellpipe-stream.5",
        "share/bash-completion/completions/scmc",
        "share/doc/cellpipe/examples/snakemake/Snakefile",
    }
    assert_works_alone("sta gé/opt/cp", base)

    Path("sta gé/opt/cp/bin/another").touch()
    run(MAKE + " uninstall DESTDIR={1} PREFIX=/opt/cp", *where)
    assert files("sta gé") == {"opt/cp/bin/another"}


def test_debian_package(base):
    run(MAKE + " deb", ROOT, env={"DPKG_DEB_COMPRESSOR_TYPE": "none"})
    package = max((ROOT / "build").glob("cellpipe_*.deb"), key=os.path.getmtime)
    depends = run("dpkg-deb --field {} Depends", package).stdout.decode()
    assert all(name in depends for name in ["libc6", "liblapack", "libcairo2", "libopenblas0"])
    run("dpkg-deb --extract {} root", package)
    assert_works_alone("root/usr", base)


def test_conda_recipe_has_the_programs_version():
    version = run("cellpipe --version").stdout.decode().split()[-1]
    assert f"  version: {version}\n" in (ROOT / ".packaging/conda/recipe.yaml").read_text()


def test_tarball_holds_what_git_tracks():
    tracked = attempt("cd {} && test -e .git && git ls-files", ROOT)
    if tracked.returncode:
        pytest.skip("not a git checkout")
    run(MAKE + " dist", ROOT)
    with tarfile.open(max((ROOT / "build").glob("cellpipe-*.tar.gz"), key=os.path.getmtime)) as tar:
        held = {member.name.split("/", 1)[1] for member in tar if member.isfile()}
    assert held >= set(tracked.stdout.decode().splitlines())
    assert "bin/pca" not in held
