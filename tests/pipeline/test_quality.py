"""qc's automatic limits, and gating on a feature with pick."""

import numpy as np
import pytest

from support import refusal, run, table, write_tenx

GENES = 2000
SIZES = {"sound": 400, "debris": 25, "platelet": 20, "dying": 15}


@pytest.fixture(scope="module")
def blood(tmp_path_factory):
    """Debris and platelets have a twentieth of the RNA; dying cells are 37% mitochondrial."""
    rng, kind = np.random.default_rng(0), np.repeat(list(SIZES), list(SIZES.values()))
    share = np.tile(rng.dirichlet(np.full(GENES, 0.5)), (len(kind), 1))
    share[kind == "platelet", 1:31] += 0.02
    share[:, 0] = 0
    mito = np.where(kind == "dying", 0.37, 0.03)
    share *= ((1 - mito) / share.sum(1))[:, None]
    share[:, 0] = mito
    size = np.where(np.isin(kind, ["debris", "platelet"]), 150, 3000)
    counts = rng.poisson(share * (size * rng.lognormal(0, 0.2, len(kind)))[:, None])
    folder = write_tenx(tmp_path_factory.mktemp("quality") / "blood", counts,
                        [f"{k}_{i}" for i, k in enumerate(kind)],
                        names=["MT-CO1"] + [f"G{i}" for i in range(1, GENES)])
    run("load {} -o {}", folder, folder.with_suffix(".cells"))
    return folder.with_suffix(".cells"), counts


@pytest.mark.parametrize("options, kinds", [
    ("", ["sound", "platelet"]),
    ("--min-genes 0", ["sound", "debris", "platelet"]),
    ("--min-genes 300", ["sound"]),
    ("--max-mito 100", ["sound", "platelet", "dying"]),
    ("--no-auto", list(SIZES)),
    ("--paper", ["sound", "dying"]),
])
def test_who_is_kept(blood, options, kinds):
    kept = table(f"qc {options} {blood[0]} | show cells").barcode.str.split("_").str[0]
    assert kept.value_counts().to_dict() == {kind: SIZES[kind] for kind in kinds}


def test_the_limits_and_all_cells_are_left_for_plots(blood):
    path, counts = blood
    run("qc {} | pick --sample 50 | pool -o kept.cells", path)
    genes, limits = (counts > 0).sum(1), table("show qc kept.cells").iloc[0]
    assert limits.min_genes == pytest.approx(np.median(genes) / 3, abs=1)
    assert limits.max_mito == 10 and np.isnan(limits.max_genes)
    cells = table("show qc_cells kept.cells")
    assert list(cells.n_features) == list(genes) and cells.kept.sum() == 420
    np.testing.assert_allclose(cells.percent_mito, 100 * counts[:, 0] / counts.sum(1))


def test_limits_follow_each_batchs_spread():
    """A panel of 150 genes: no cell has the 200 that a fixed limit would ask for."""
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(-1.5, 0.6, (500, 1)), (500, 150))
    counts[:, 0] = rng.poisson(counts.sum(1) / 4)
    write_tenx("s", counts, names=["mt-Co1"] + [f"G{i}" for i in range(149)])
    limits = table("load s | qc | show qc").iloc[0]
    logs, mito = np.log((counts > 0).sum(1)), 100 * counts[:, 0] / counts.sum(1)
    (genes, fall), (share, rise) = (
        (np.median(x), 1.4826 * np.median(abs(x - np.median(x)))) for x in (logs, mito))
    assert limits.min_genes == round(np.exp(genes - 3 * fall))
    assert limits.max_mito == pytest.approx(share + 4 * rise, abs=0.05)
    assert limits.cells_kept > 480


def test_scattered_mitochondrial_genes_and_genes_that_only_removed_cells_have():
    rng, mito = np.random.default_rng(0), [70, 71, 72, 130, 199]
    counts = rng.poisson(np.geomspace(0.01, 2, 200), (80, 200))
    write_tenx("s", counts, names=[f"MT-{i}" if i in mito else f"G{i}" for i in range(200)])
    least = np.median(counts.sum(1))
    run(f"load s | qc --no-auto --min-counts {least} -o s.cells")
    kept = counts[counts.sum(1) >= least]
    np.testing.assert_allclose(table("show cells s.cells").percent_mito,
                               100 * kept[:, mito].sum(1) / kept.sum(1))
    assert list(table("show features s.cells").rare) == list((kept > 0).sum(0) < 3)
    assert "from X/rna" in table("show s.cells").set_index("frame").detail["obs/percent_mito"]


def test_log_values_get_no_mitochondrial_limit(blood):
    write_tenx("s", np.log1p(blood[1][:50]), names=["MT-CO1"] + [f"G{i}" for i in range(1, GENES)])
    assert np.isnan(table("load s | qc | show qc").max_mito[0])


def test_scaled_values_are_not_taken_for_empty_droplets():
    values = np.random.default_rng(0).normal(size=(700, 40)).round(1)
    write_tenx("s", values + np.eye(700, 40) * 150)
    assert "qc:" not in run("load s | qc -q").stderr


def test_losing_over_a_fifth_is_a_warning():
    write_tenx("s", np.arange(1, 11)[:, None])
    assert run("load -q s | qc -q --min-counts 3").stderr == ""
    assert "warning: s: lost 30% of its cells" in run("load s | qc -q --min-counts 4").stderr


@pytest.mark.parametrize("line, kept", [
    ("pick -w 'CD4>1'", [2, 3]),
    ("pick -w CD4=0", [0]),
    ("pick -w 'g1>=1' -w 'protein:CD4<50'", [1, 3]),
    ("normalize --target 10 | pick -w 'CD4>1'", [3]),  # ln(1 + 2 * 10 / 20) is below 1
])
def test_gating_on_a_feature(line, kept):
    write_tenx("s", [[9, 0, 70], [9, 1, 5], [18, 2, 90], [5, 5, 0]], names=["SET", "CD4", "CD4"],
               types=["Gene Expression"] * 2 + ["Antibody Capture"])
    assert list(table(f"load s | {line} | show cells").barcode) == [f"c{i}" for i in kept]


def test_a_missing_column_is_not_taken_for_a_gene():
    write_tenx("s", [[1, 2]], names=["SET", "CD4"])
    said = refusal("load s | pick -w set=1")
    assert 'no cell column "set"' in said and 'no feature "set"' in said
