"""A result that save wrote, loaded again; and what save may replace."""

import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from hdf5_files import counts, h5ad
from support import INTEGRATE, refusal, run, table, write_tenx
from test_save import column, write_cite


@pytest.fixture(scope="module")
def result(base, tmp_path_factory):
    folder = tmp_path_factory.mktemp("result")
    line = f"load {{}} {{}} | qc | {INTEGRATE} | snn | leiden | umap | markers -o {{}}"
    run(line, *base, folder / "r.cells")
    run("cd {} && save r.h5ad r.cells", folder)
    return folder


def frames(stream):
    """Each frame's first header line, which holds its type, role, lineage and checksum."""
    lines = re.findall(rb"(?:block|frame)\tname=[^\n]*?(?=\tcheck=)", stream)
    return [line for line in lines if not re.search(rb"name=(X/|uns/history)", line)]


def test_every_frame_comes_back_as_it_was(result):
    back = run("load {} | tee back.cells", result / "r.h5ad").stdout
    assert frames(back) == frames((result / "r.cells").read_bytes())
    assert run("show matrix back.cells").stdout == run("show matrix {}", result / "r.cells").stdout
    run("plot dotplot -o dots.png back.cells && report -o r.html back.cells")
    run("compare back.cells | show compare")
    assert "cluster_input" not in table("leiden back.cells | show cells")


def test_modalities_with_their_own_columns_and_transforms():
    write_cite()
    before = run("load cite | normalize | hvg | pca | tee r.cells").stdout
    assert frames(run("save r.h5ad r.cells && load r.h5ad").stdout) == frames(before)


def test_batches_that_save_merged_come_apart(base):
    expected = run("load {} {} | normalize | tee n.cells | show matrix", *base).stdout
    run("save n.h5ad n.cells")
    assert run("load n.h5ad | show matrix").stdout == expected
    assert list(table("load n.h5ad | show").block.unique()) == ["A", "B"]


@pytest.mark.parametrize("option", ["--afresh", "--batch batch"])
def test_a_result_can_be_analysed_again(result, option):
    line = f"load {option} {{}} | {INTEGRATE} | snn | leiden | markers | save x.h5ad"
    run(line, result / "r.h5ad")
    with h5py.File("x.h5ad") as root:
        assert not [key for key in root["uns"] if key.endswith("_input")]
        assert ("X_umap" in root["obsm"]) == (option != "--afresh")


def test_an_edited_column_is_the_users_own_and_outdates_the_markers(result):
    shutil.copy(result / "r.h5ad", "r.h5ad")
    with h5py.File("r.h5ad", "r+") as root:
        root["obs/cluster/categories"][0] = "T cells"
    assert "run markers" in refusal("load r.h5ad | show markers")
    assert "T cells" in set(table("load r.h5ad | snn -k 5 | show cells").cluster)
    assert len(table("load r.h5ad | show matches")) > 0


def test_markers_name_their_contrast(result):
    run("markers --by batch --group B --against A {} | save m.h5ad", result / "r.cells")
    with h5py.File("m.h5ad") as root:
        params = root["uns/rank_genes_groups/params"]
        assert (params["groupby"][()], params["reference"][()]) == (b"batch", b"A")


@pytest.mark.parametrize("option", ["", "--compress"])
def test_each_matrix_can_grow_on_its_own(option):
    write_tenx("a", counts())
    run(f"load a | normalize | save {option} a.h5ad")
    with h5py.File("a.h5ad") as root:
        x, layer = root["X"], root["layers/counts"]
        assert all(x[part].maxshape == (None,) for part in ("data", "indices", "indptr"))
        assert x["indices"] != layer["indices"] and column(x["indices"]) == column(layer["indices"])


@pytest.mark.parametrize("output", ["theirs.h5ad", "rewritten.h5ad", "raw/", "run/", "notes/"])
def test_save_replaces_only_what_it_wrote(output):
    write_tenx("a", np.ones((2, 2), int))
    run("load a -o a.cells && save ours.h5ad a.cells && cp -r a raw && gzip raw/*")
    run("mkdir notes run && cp -r raw run/outs && echo mine > notes/history.tsv")
    h5ad(counts(), "theirs.h5ad").close()
    with h5py.File("ours.h5ad") as ours, h5ad(counts(), "rewritten.h5ad") as root:
        for key in ours["uns"]:
            ours.copy(f"uns/{key}", root.require_group("uns"))
    files = [path for path in Path().rglob("*") if path.is_file()]
    before = [path.read_bytes() for path in files]
    assert "--force" in refusal(f"save {output} a.cells")
    assert [path.read_bytes() for path in files] == before
    run(f"save --force {output} a.cells && save {output} a.cells")
    assert len(table(f"load {output} | show cells")) == 2


@pytest.mark.parametrize("against", ["B", "it's --against me", None])
def test_markers_of_release_0_1_name_their_reference(against):
    """Such a stream has no table markers_test."""
    rows = "".join(f'cell{i + 1},"{against or "B" if i % 2 else "A"}"\n' for i in range(40))
    Path("kinds.csv").write_text("barcode,kind\n" + rows)
    run("simulate --batches 1 --cells 40 --genes 300 | annotate kinds.csv | normalize -o s.cells")
    options = f'--group A --against "{against}"' if against else ""
    run(f"markers --all --by kind {options} s.cells | pick --drop 'uns/markers_test/*' "
        "| save m.h5ad")
    with h5py.File("m.h5ad") as root:
        assert "markers_test" not in root["uns"]
        assert root["uns/rank_genes_groups/params/reference"].asstr()[()] == (against or "rest")


def test_a_saved_folder_takes_its_own_table_of_cells(result):
    run("save out/ {}", result / "r.cells")
    before = table("show cells {}", result / "r.cells")
    again = table("load out | annotate out/cells.tsv | show cells")
    assert list(again.cluster) == list(before.cluster)
    assert list(again.batch_input) == list(before.batch)
    for split in "cat", "unpool":
        line = split + " {} | annotate out/cells.tsv"
        assert "added 0 columns" in run(line, result / "r.cells").stderr
