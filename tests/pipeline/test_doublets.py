"""doublets, on planted doublets, on data without any, and against genotypes."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from support import public_data, run, table, write_tenx

GENES = 300


def draw(rng, share, depth=800):
    """Counts of cells with these gene shares, whose sizes vary."""
    size = rng.lognormal(np.log(depth), 0.3, (len(share), 1))
    return rng.poisson(share / share.sum(1, keepdims=True) * size)


def types(rng, count):
    effect = rng.normal(0, 1.5, (count, GENES)) * (rng.random((count, GENES)) < 0.3)
    return rng.lognormal(0, 1, GENES) * np.exp(effect)


def write_capture(folder, doublets, cells=1000, **options):
    """Four types. The first cells are doublets of two different ones."""
    rng = np.random.default_rng(0)
    profile, kind = types(rng, 4), rng.integers(0, 4, cells)
    counts = draw(rng, profile[kind])
    counts[:doublets] += draw(rng, profile[(kind + rng.integers(1, 4, cells))[:doublets] % 4])
    write_tenx(folder, counts, **options)
    return counts


@pytest.mark.parametrize("doublets", [0, 10, 60])
def test_the_rate_is_a_prior_and_not_a_quota(doublets):
    write_capture("s", doublets)
    run("load s | doublets -o s.cells")
    cells, summary = table("show cells s.cells"), table("show doublets s.cells").iloc[0]
    assert cells.doublet[:doublets].sum() >= 0.85 * doublets
    assert cells.doublet[doublets:].mean() <= 0.02
    assert list(cells.doublet) == list(cells.doublet_score > 0.5)
    assert (summary.doublets, summary.expected_rate) == (cells.doublet.sum(), 0.008)


def test_a_heavily_loaded_capture_with_its_rate_given():
    write_capture("s", 120)
    called = table("load s | doublets --rate 0.15 | show cells").doublet
    assert called[:120].mean() >= 0.85 and called[120:].mean() <= 0.02


@pytest.mark.parametrize("counts", [np.eye(1, 100, dtype=int).repeat(120, 0),
                                    np.eye(120, dtype=int), np.full((120, 100), 10**6)],
                         ids=["one gene", "unlike", "alike"])
def test_cells_without_structure_get_scores(counts):
    write_tenx("s", counts)
    cells = table("load s | doublets | show cells")
    assert cells.doublet_score.between(0, 1).all() and not cells.doublet.any()


def test_a_high_expected_rate_calls_no_singlets_and_none_calls_nothing():
    write_capture("s", 30)
    assert table("load s | doublets --rate 0.3 | show cells").doublet[30:].mean() <= 0.02
    assert not table("load s | doublets --rate 0 | show cells").doublet.any()


@pytest.mark.parametrize("design", ["one type", "trajectory", "a large type"])
def test_singlets_are_left_alone(design):
    rng, cells = np.random.default_rng(1), 2500
    profile, time = types(rng, 5), np.sort(rng.random((cells, 1)), axis=0)
    stage = (5 * time[:, 0]).astype(int)
    if design == "a large type":
        counts = draw(rng, profile[stage], np.where(stage == 4, 2400, 800)[:, None])
    else:
        counts = draw(rng, profile[0] + time * (profile[1] - profile[0]) * (design != "one type"))
    write_tenx("s", counts)
    called = table("load s | doublets | show cells").doublet
    assert called.mean() <= 0.02 and called.groupby(stage).mean().max() < 0.1


def test_peaks_serve_where_there_is_no_rna():
    write_capture("s", 50, types=["Peaks"] * GENES)
    assert table("load s | doublets | show cells").doublet[:50].mean() > 0.85


@pytest.mark.parametrize("cells, scale, reason", [
    (99, np.abs, "too few"), (200, lambda x: x[:, :99], "too few"), (200, np.log1p, "no raw")])
def test_what_cannot_be_scored_has_no_doublets(cells, scale, reason):
    write_tenx("s", scale(write_capture("s", 10, cells)))
    assert reason in run("load s | doublets | pick --where doublet=false -o s.cells").stderr
    found = table("show cells s.cells")
    assert len(found) == cells and found.doublet_score.isna().all()


def test_each_capture_is_scored_alone_at_any_thread_count():
    write_capture("a", 30, 400)
    write_capture("b", 0, 300)
    run("load a b -o two.cells")
    apart = table("doublets two.cells | show cells")
    assert table("pool two.cells | normalize | doublets | show cells").doublet_score.equals(
        apart.doublet_score)
    one, three = (run(f"load a | doublets --threads {n}").stdout for n in (1, 3))
    assert one == three


def test_every_step_is_counted_through_a_merge():
    counts = write_capture("a", 40, 500)
    counts[-7:] = 0
    write_tenx("a", counts)
    write_capture("b", 0, 200)
    run("load a b | qc | doublets -o scored.cells")
    called = table("show doublets scored.cells").doublets
    line = "pick -w doublet=false scored.cells | pool | pick -w barcode!=c150 | show removed"
    assert table(line).values.tolist() == [
        ["a", "qc", 500, 7], ["a", "doublets", 493, called[0]],
        ["b", "qc", 200, 0], ["b", "doublets", 200, called[1]],
        ["a", "pick", 493 - called[0], 1], ["b", "pick", 200 - called[1], 1]]


@pytest.mark.parametrize("name, batch, least", [("doublet_pbmc_1a", "pbmc_1a", 0.55),
                                                ("doublet_mixology_5cl", "sc_10x_5cl", 0.8)])
def test_against_genotypes(name, batch, least):
    data = public_data(name)
    cells = table("load {} | annotate {} | doublets | show cells", data / batch, data / "cells.tsv")
    assert average_precision_score(cells.label == "doublet", cells.doublet_score) >= least


def test_plate_data_lose_no_type():
    data = public_data("paul_myeloid")
    cells = table("load {} {} | annotate {} | doublets | show cells",
                  data / "SB17", data / "SB19", data / "cells.tsv")
    assert cells.doublet.mean() <= 0.02 and cells.groupby("label").doublet.mean().max() < 0.1
