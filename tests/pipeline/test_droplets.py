"""droplets, on raw matrices whose cells and empty droplets are known."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from support import public_data, run, table, write_tenx

GENES = 400


def write_raw(folder, empty_size=100, alpha=None, seed=0):
    """300 cells like the ambient RNA, 100 small ones unlike it, and 3,500 empty droplets."""
    rng = np.random.default_rng(seed)
    soup, other = rng.dirichlet(np.full(GENES, 0.5), 2)
    kinds = {"large": rng.lognormal(np.log(40 * empty_size), 0.25, 300),
             "small": rng.uniform(200, 400, 100),
             "empty": np.r_[rng.lognormal(np.log(empty_size), 0.4, 1200), rng.uniform(0, 60, 2300)]}
    kind = np.repeat(list(kinds), [len(sizes) for sizes in kinds.values()])
    share = np.where((kind == "small")[:, None], 0.6 * soup + 0.4 * other, soup)
    if alpha:
        share = rng.gamma(alpha * share) / alpha
    counts = rng.poisson(share * np.concatenate(list(kinds.values()))[:, None])
    write_tenx(folder, scipy.sparse.coo_matrix(counts), [f"{k}_{i}" for i, k in enumerate(kind)])
    return counts


def kept(line):
    kinds = table(f"{line} | show cells").barcode.str.split("_").str[0]
    return kinds.value_counts().reindex(["large", "small", "empty"], fill_value=0)


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    folder = tmp_path_factory.mktemp("droplets") / "raw"
    counts = write_raw(folder)
    run("load {} -o {}", folder, folder.with_suffix(".cells"))
    return folder.with_suffix(".cells"), counts


@pytest.mark.parametrize("empty_size, alpha", [(100, None), (100, 300), (400, None)])
def test_cells_stay_and_the_false_discovery_rate_holds(empty_size, alpha):
    write_raw("raw", empty_size, alpha)
    run("load raw -o raw.cells")
    found = kept("droplets raw.cells")
    assert found["large"] >= 297 and found["small"] >= 95
    assert found["empty"] <= 8  # 4 are allowed on average, and 8 is two deviations more
    assert kept("droplets --fdr 0.2 raw.cells")["empty"] <= 0.2 * 500


def test_the_tables_describe_the_curve(raw):
    path, counts = raw
    run("droplets {} -o cells.cells", path)
    cells, totals = len(table("show cells cells.cells")), counts.sum(1)
    summary = table("show droplets cells.cells").iloc[0]
    assert (summary.barcodes, summary.cells) == (3900, cells)
    assert 400 < summary.inflection < summary.retain < summary.knee < 5000
    curve = table("show barcode_ranks cells.cells")
    assert list(curve["rank"]) == [(totals >= total).sum() for total in curve.total_counts]
    assert curve.cells.sum() == cells
    assert table("show removed cells.cells").values.tolist() == [
        ["raw", "droplets", 3900, 3900 - cells]]


def test_cells_like_the_ambient_rna_are_kept_by_their_size(raw):
    assert kept(f"droplets --retain 50000 {raw[0]}")["large"] < 15


def test_a_second_run_changes_nothing(raw):
    once = table("droplets {} | show cells", raw[0])
    assert table("droplets {} | droplets | show cells", raw[0]).equals(once)


@pytest.mark.parametrize("kind", ["deep", "shallow", "log", "tags"])
def test_what_is_not_raw_passes_unchanged(kind):
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(np.log(30 if kind == "deep" else 1.5), 0.7, (1500, 1)),
                         (1500, 50))
    write_tenx("s", np.log1p(counts) if kind == "log" else counts,
               types=["Multiplexing Capture"] * 50 if kind == "tags" else None)
    assert run("load s | droplets | show matrix").stdout == run("load s | show matrix").stdout


def test_barcodes_without_counts_go():
    write_tenx("s", np.r_[np.full((30, 20), 50), np.zeros((2000, 20), int)])
    assert len(table("load s | droplets | show cells")) == 30


def test_many_small_fractions_can_still_be_an_empty_droplet():
    write_tenx("s", np.r_[np.full((30, 150), 50.5), np.full((600, 150), 0.25)])
    assert len(table("load s | droplets | show cells")) == 30


def test_merged_batches_are_called_one_by_one_at_any_thread_count(raw):
    write_tenx("filtered", raw[1][:400])
    run("(cat {}; load filtered) > two.cells", raw[0])
    apart = table("droplets two.cells | show cells")
    pd.testing.assert_frame_equal(table("pool two.cells | droplets | show cells"), apart)
    assert (apart.batch == "filtered").sum() == 400
    one, three = (run(f"droplets --threads {n} {raw[0]}").stdout for n in (1, 3))
    assert one == three


@pytest.mark.parametrize("stage", ["qc", "doublets"])
def test_later_stages_ask_for_it(raw, stage):
    assert f"run droplets before {stage}" in run(f"{stage} -q {raw[0]}").stderr


def test_as_many_cells_as_emptydrops_finds_in_a_real_matrix():
    """DropletUtils 1.18 calls 153 of the 329 above 100 counts, with all above 1,071."""
    run("load {} | qc --no-auto --min-counts 101 -o large.cells", public_data("raw_hgmm_100/raw"))
    large = table("show cells large.cells")
    called = table("load {} | droplets | show cells", public_data("raw_hgmm_100/raw")).barcode
    assert len(large) == 329 and abs(len(called) - 153) <= 0.05 * 329
    assert large.barcode[large.total_counts > 1071].isin(called).all()
