"""What save writes, read with h5py, SciPy and pandas, and then by load."""

import gzip
import os
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from hdf5_files import counts, h5ad, loaded, names
from support import BIN, refusal, run, table, write_planted, write_tenx

ANALYSE = "normalize | hvg | pca | snn -k 15 | leiden | umap | markers"
OUTPUTS = ["out.h5ad", "--compress out.h5ad", "out/"]


def matrix(group):
    parts = tuple(group[part][:] for part in ("data", "indices", "indptr"))
    return scipy.sparse.csr_matrix(parts, shape=group.attrs["shape"]).toarray()


def column(element):
    if isinstance(element, h5py.Group):
        labels = column(element["categories"]) + [None]
        return [labels[code] for code in element["codes"][:]]
    return list(element.asstr() if element.dtype == object else element)


def write_cite(folder="cite"):
    """Three genes and two antibodies, one of which has a gene's name."""
    values = counts(20, 5) + np.array([1, 0, 0, 70000, 0])
    types = ["Gene Expression"] * 3 + ["Antibody Capture"] * 2
    write_tenx(folder, values, names=["CD4", "Bé", "a/b", "CD4", "CD8"], types=types)
    return values


@pytest.mark.parametrize("output", OUTPUTS)
def test_load_gives_back_every_count_and_name(output):
    write_cite()
    run(f"load x=cite | normalize | save {output}")
    for what in ("matrix", "features"):
        before = table(f"load x=cite | show {what}")
        assert table(f"load x={output.split()[-1]} | show {what}").equals(before)


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_matrix_of_many_chunks_at_any_thread_count(output):
    h5ad(counts(900, 700) * np.where(np.arange(700) == 5, 1 / 3, 1)).close()
    files = []
    for threads in (1, 3):
        run(f"load a.h5ad | normalize | save --threads {threads} {output}")
        files.append([p.read_bytes() for p in sorted(Path().glob("out*/*")) or [Path("out.h5ad")]])
    assert files[0] == files[1]
    back = run(f"load a={output.split()[-1]} | show matrix").stdout
    assert back == run("load a.h5ad | show matrix").stdout


@pytest.mark.parametrize("options", ["", "--compress"])
def test_a_matrix_of_millions_of_entries_is_whole_and_can_grow(options):
    values = np.random.default_rng(0).integers(0, 9, (2600, 2000))
    values[-300:] = 0
    h5ad(values).close()
    run("load a.h5ad | normalize -o in.cells")
    for threads in (1, 3):
        run(f"save {options} --threads {threads} {threads}.h5ad in.cells")
    assert Path("1.h5ad").read_bytes() == Path("3.h5ad").read_bytes()
    with h5py.File("3.h5ad", "r+") as root:
        x = matrix(root["X"])
        root["X/indices"].resize((6000000,))
        root["X/indices"][4000000:] = 7
        assert (matrix(root["layers/counts"]) == values).all()
    totals = values.sum(1, keepdims=True).clip(1)
    assert np.allclose(x, np.log1p(1e4 * values / totals), atol=1e-5)
    message = refusal(f"ulimit -f 5000; save {options} cut.h5ad in.cells")
    assert "File too large" in message and not Path("cut.h5ad").exists()


def test_large_modalities_stand_side_by_side():
    values = counts(700, 1000)
    types = ["Gene Expression"] * 600 + ["Antibody Capture"] * 400
    h5ad(values, var={"feature_types": types}).close()
    run("load a.h5ad | normalize | save out.h5ad")
    with h5py.File("out.h5ad") as root:
        x = matrix(root["X"])
        assert (matrix(root["layers/counts"]) == values).all()
    genes, logs = values[:, :600], np.log1p(values[:, 600:])
    assert np.allclose(x[:, :600], np.log1p(1e4 * genes / genes.sum(1, keepdims=True)), atol=1e-5)
    assert np.allclose(x[:, 600:], logs - logs.mean(1, keepdims=True), atol=1e-4)


def test_centred_log_ratios_of_a_lone_modality_fill_the_zeros():
    values = counts(20, 3)
    write_tenx("tags", values, types=["Antibody Capture"] * 3)
    run("load tags | normalize -o n.cells && save out.h5ad n.cells")
    with h5py.File("out.h5ad") as root:
        assert (matrix(root["layers/counts"]) == values).all() and not values.all()
        assert np.allclose(matrix(root["X"]), loaded("cat n.cells", names("c", 20), names("g", 3)))


def test_saved_size_factors_do_not_normalise_a_file_loaded_as_a_sample():
    write_cite()
    expected = run("load x=cite | normalize | tee n.cells | show matrix").stdout
    run("save out.h5ad n.cells")
    assert "run normalize" in refusal("load x=out.h5ad | hvg | pca > /dev/null")
    assert run("load x=out.h5ad | normalize | show matrix").stdout == expected


def test_normalised_values_and_counts():
    values = write_cite()
    run("load cite | normalize -o n.cells && save -o out.h5ad n.cells")
    genes = values[:, :3]
    with h5py.File("out.h5ad") as root:
        x = matrix(root["X"])
        assert (matrix(root["layers/counts"]) == values).all()
        assert column(root["var/_index"]) == ["CD4", "Bé", "a/b", "CD4-1", "CD8"]
        assert column(root["var/feature_types"])[2:4] == ["Gene Expression", "Antibody Capture"]
    assert np.allclose(x[:, :3], np.log1p(1e4 * genes / genes.sum(1, keepdims=True)), atol=1e-5)
    assert np.allclose(x, loaded("cat n.cells", names("c", 20), names("g", 5)), atol=1e-5)


def test_without_normalize_x_holds_the_counts_and_no_time_is_recorded():
    values = write_cite()
    run("load cite | save out.h5ad")
    with h5py.File("out.h5ad") as root:
        assert (matrix(root["X"]) == values).all() and not list(root["layers"])
        paths = ["/"]
        root.visit(paths.append)
        assert {h5py.h5g.get_objinfo(root[path].id).mtime for path in paths} == {0}


@pytest.mark.parametrize("output", ["out.h5ad", "out"])
def test_batches_are_merged_under_distinct_names(output):
    write_tenx("a", [[1, 2, 0], [0, 1, 1]], ["b_c", "x"])
    write_tenx("a_b", [[3, 4, 5]], ["c"], ids=["g2", "g1", "g3"])
    run(f"load a a_b | save {output}")
    found = loaded(f"load {output}", ["a_b_c", "a_x", "a_b_c-1"], names("g", 4))
    assert found.tolist() == [[1, 2, 0, 0], [0, 1, 1, 0], [0, 4, 3, 5]]


def test_cell_columns_keep_their_types():
    obs = {
        "kind": ["T", "", "T"],
        "age": np.array([3, 4, 5]),
        "a/b": np.array([0.5, np.nan, 1]),
        "ok": np.array([True, False, True]),
    }
    h5ad(counts(3), obs=obs).close()
    run("load a.h5ad | save out.h5ad && load a.h5ad | save out")
    with h5py.File("out.h5ad") as root:
        assert list(root["obs"].attrs["column-order"]) == "batch barcode kind age a_b ok".split()
        assert column(root["obs/kind"]) == ["T", None, "T"]
        assert [root["obs"][key].dtype.kind for key in ("age", "a_b", "ok")] == ["i", "f", "b"]
    cells = pd.read_csv("out/cells.tsv", sep="\t")
    assert list(cells["ok"]) == [True, False, True] and cells["kind"].isna()[1]
    assert pd.read_csv("out/contents.tsv", sep="\t")["types"][0] == "ccccnnl"


def test_the_newest_embedding_stays_the_default():
    with h5ad(counts()) as root:
        obsm = root.create_group("obsm", track_order=True)
        obsm["X_uncorrected"], obsm["X_align"] = np.zeros((12, 3)), np.ones((12, 3))
    run("load a.h5ad | save out.h5ad")
    assert (table("load out.h5ad | show embedding").iloc[:, 2:] == 1).all(axis=None)


def test_results_are_where_scanpy_and_seurat_users_look():
    write_planted("a", sizes=(60, 50, 40))
    run(f"load a | {ANALYSE} > r.cells && save out.h5ad r.cells && save out r.cells")
    cells, markers = table("show cells r.cells", text=True), table("show markers r.cells")
    umap = table("show embedding umap r.cells").iloc[:, 2:]
    with h5py.File("out.h5ad") as root:
        assert column(root["obs/cluster"]) == list(cells["cluster"])
        assert np.allclose(root["obsm/X_umap"], umap)
        assert root["varm/PCs"].shape == (1000, root["obsm/X_pca"].shape[1])
        assert root["var/highly_variable"][:].any() and "variance_ratio" in root["uns/pca"]
        graph = matrix(root["obsp/connectivities"])
        assert graph.any() and (graph == graph.T).all()
        assert root["uns/neighbors/params/use_rep"][()] == b"X_pca"
        assert root["uns/neighbors/params/n_neighbors"][()] == 15
        assert [line.split()[0] for line in column(root["uns/history"])][-1] == "markers"
        ranking = root["uns/rank_genes_groups"]
        assert ranking["params/groupby"][()] == b"cluster"
        for cluster, own in markers.groupby("cluster"):
            listed = [name.decode() for name in ranking["names"][str(cluster)]]
            assert listed[: len(own)] == list(own["name"])
            assert len(set(listed)) == len(listed) and set(listed) <= set(names("g", 1000))
            assert np.allclose(ranking["scores"][str(cluster)][: len(own)], own["statistic"])
    assert np.allclose(pd.read_csv("out/embedding_umap.tsv", sep="\t", index_col=0), umap)
    pd.testing.assert_frame_equal(pd.read_csv("out/markers.tsv", sep="\t"), markers)


def test_the_folder_is_plain_cell_ranger():
    values = write_cite()
    run("load cite | normalize | save out")
    with gzip.open("out/matrix.mtx.gz") as file:
        assert file.readline() == b"%%MatrixMarket matrix coordinate integer general\n"
    assert (scipy.io.mmread("out/matrix.mtx.gz").toarray() == values.T).all()
    assert gzip.decompress(Path("out/features.tsv.gz").read_bytes()).endswith(
        b"g4\tCD8\tAntibody Capture\n"
    )


def test_wrong_destinations_are_refused_and_left_alone():
    write_cite()
    run("load cite -o in.cells")
    assert "name the output" in refusal("save < in.cells", status=2)
    assert ".h5ad" in refusal("save in.cells < /dev/null", status=2)
    assert ".h5ad" in refusal("save out.rds in.cells", status=2)
    assert "already holds" in refusal("save cite in.cells")
    assert "No such file" in refusal("save absent/out.h5ad in.cells")
    assert "pipe" in refusal("save /dev/stdout in.cells | cat")
    assert "No space" in refusal("save /dev/full in.cells")
    assert sorted(os.listdir()) == ["cite", "in.cells"]


def test_a_large_file_takes_no_more_disk_than_its_size():
    run("simulate --batches 1 --cells 600 --genes 2000 --depth 50000 | save out.h5ad")
    about = os.stat("out.h5ad")
    assert about.st_size > 6e6 and about.st_blocks * 512 < about.st_size + 2e6


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_failed_write_leaves_what_was_there(output):
    write_planted("a")
    run("load a | normalize -o in.cells")
    Path("out.h5ad").write_text("old")
    for kilobytes in (1, 8, 40, 150):
        message = refusal(f"ulimit -f {kilobytes}; save --force {output} in.cells")
        assert message.count("\n") == 1 and "File too large" in message
        assert sorted(os.listdir()) == ["a", "in.cells", "out.h5ad"]
        assert Path("out.h5ad").read_text() == "old"


@pytest.mark.parametrize("output", ["out.h5ad", "out"])
def test_a_signal_leaves_nothing(output):
    h5ad(counts(3000, 2000)).close()
    run("load a.h5ad | normalize -o in.cells")
    with subprocess.Popen([BIN / "save", "--compress", output, "in.cells"]) as process:
        while len(os.listdir()) == 2 and process.poll() is None:
            time.sleep(0.001)
        process.terminate()
    if process.returncode == 0:
        pytest.skip("save finished before the signal")
    assert process.returncode == -signal.SIGTERM
    assert sorted(os.listdir()) == ["a.h5ad", "in.cells"]
