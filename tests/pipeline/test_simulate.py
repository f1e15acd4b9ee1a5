"""`simulate`: the design, the truth, and the sizes of the effects."""

import numpy as np
import pandas as pd
import pytest

from support import refusal, run, table

TINY = "--genes 20 --depth 50"


def census(options):
    cells = table(f"simulate {options} {TINY} | show cells")
    return pd.crosstab(cells["batch"], cells["type"])


def counts(options):
    """The cells, and their dense counts in the same order."""
    run(f"simulate {options} -o made.cells")
    cells = table("show cells made.cells").set_index(["batch", "barcode"])
    entries = table("show matrix made.cells").set_index(["batch", "barcode", "id"])["value"]
    return cells, entries.unstack(fill_value=0).reindex(cells.index, fill_value=0)


def log_ratio(matrix, first, second):
    return np.log(matrix[first].sum() / matrix[second].sum())


def test_the_demo_has_a_type_in_one_batch():
    assert census("").values.tolist() == [[350, 250, 250, 150, 0], [250, 250, 200, 150, 150]]


@pytest.mark.parametrize(
    "name, cells, types",
    [
        ("balanced", 2000, [4, 4]),
        ("imbalanced", 2000, [6, 4]),
        ("three-batches", 3000, [4, 5, 3]),
        ("trajectory", 2000, [4, 4]),
        ("six-batches", 12097, [7, 6, 6, 5, 5, 5]),
        ("nested", 19318, [3] * 8 + [4] * 8),
    ],
)
def test_scenarios_have_the_papers_shapes(name, cells, types):
    sizes = census(name)
    assert sizes.values.sum() == cells
    assert sorted((sizes > 0).sum(axis=1)) == sorted(types)


def test_layouts_are_repeated_and_scaled():
    sizes = census("--layout 3,1,0/1,1,2 --batches 3 --cells 40,8")
    assert sizes.values.tolist() == [[30, 10, 0], [2, 2, 4], [30, 10, 0]]
    assert census("--types 1 --cells 1,2,3").values.tolist() == [[1], [2], [3]]


def test_batches_lack_types():
    sizes = census("--batches 50 --cells 200 --types 9 --missing 3")
    assert set(sizes.sum(axis=1)) == {200} and set((sizes == 0).sum(axis=1)) == {3}
    assert (sizes > 0).sum().between(20, 45).all()
    sizes = census("--batches 3 --cells 60 --types 4 --specific 2")
    assert sizes.values.tolist() == [[30, 30, 0, 0], [20, 20, 20, 0], [20, 20, 0, 20]]


def test_effects_and_depths_have_the_sizes_asked_for():
    cells, matrix = counts(
        "--layout 60,60 --batches 2 --genes 400 --shape 20 --outliers 0 --depth 20000,100000"
        " --type-share 1 --type-effect 0.5 --batch-effect 0.2 --interaction-share 0"
    )
    first = cells.index.get_level_values("batch") == "batch1"
    kind = (cells["type"] == "type1").values
    depth = matrix.sum(axis=1)
    assert depth[first].median() == pytest.approx(20000, rel=0.1)
    assert depth[~first].median() == pytest.approx(100000, rel=0.1)
    assert np.log(depth[first]).std() == pytest.approx(0.3, rel=0.2)
    # A ratio holds two independent factors.
    by_type = log_ratio(matrix, first & kind, first & ~kind)
    assert by_type.std() == pytest.approx(0.5 * np.sqrt(2), rel=0.1)
    by_batch = log_ratio(matrix, first & kind, ~first & kind)
    assert by_batch.std() == pytest.approx(0.2 * np.sqrt(2), rel=0.1)
    assert (by_type - log_ratio(matrix, ~first & kind, ~first & ~kind)).std() < 0.12


def test_batches_of_one_set_are_alike():
    cells, matrix = counts(
        "--layout 20 --batches 4 --nest 2 --nest-effect 0.5 --batch-effect 0 --genes 200"
        " --interaction-share 0 --shape 20 --depth 50000"
    )
    batch = cells.index.get_level_values("batch")
    assert log_ratio(matrix, batch == "batch1", batch == "batch2").std() < 0.15
    assert log_ratio(matrix, batch == "batch2", batch == "batch3").std() > 0.6
    assert cells.groupby("batch")["set"].first().tolist() == ["set1", "set1", "set2", "set2"]


def test_a_trajectory_orders_its_cells():
    cells, matrix = counts("--types 2 --cells 150 --span 0:0.7,0.3:1 --genes 300 --type-share 1")
    ends = cells.groupby("batch")["time"].agg(["min", "max"]).values
    assert ends == pytest.approx(np.array([[0, 0.7], [0.3, 1]]), abs=0.03)
    shares = np.sqrt(matrix.div(matrix.sum(axis=1), axis=0)).loc["batch1"]
    axis = np.linalg.svd(shares - shares.mean(), full_matrices=False)[0][:, 0]
    assert abs(np.corrcoef(axis, cells.loc["batch1", "time"])[0, 1]) > 0.8


def test_the_dirichlet_model_follows_its_true_parameters():
    cells, matrix = counts("brem --layout 1500,1500 --genes 1 --protein-depth 500")
    effect = cells["true_random_effect"].values
    assert np.log(effect).std() == pytest.approx(0.7, rel=0.05)
    alpha = table("show loadings true_alpha --modality protein made.cells").set_index("id")
    protein = matrix[alpha.index].values
    total = protein.sum(axis=1)
    own_alpha = alpha[cells["type"].str.replace("type", "true_alpha_")].values.T
    expected = total[:, None] * own_alpha / 50
    pearson = ((protein - expected) ** 2 / expected).sum(axis=1) / 9
    excess = pearson / ((total + 50 * effect) / (1 + 50 * effect))
    assert excess[effect < 1].mean() == pytest.approx(1, rel=0.06)
    assert excess[effect > 1].mean() == pytest.approx(1, rel=0.06)


@pytest.mark.parametrize("name", ["demo", "trajectory", "brem"])
def test_bytes_depend_on_the_seed_alone(name):
    line = f"simulate {name} --cells 600 --genes 1200 --depth 1500"
    one = run(f"{line} --threads 1").stdout
    assert run(f"{line} --threads 8").stdout == one
    assert run(f"{line} --seed 7").stdout != one


def test_a_scenario_may_follow_options_and_name_the_output():
    run(f"simulate -o nested --cells 10 three-batches {TINY}")
    assert len(table("show cells nested")) == 30


@pytest.mark.parametrize(
    "options, cause",
    [
        ("unheard-of", "three-batches"),
        ("demo brem", "one scenario"),
        ("--layout 1,2/3", "does not have 2 types"),
        ("--layout 1,x", '"x"'),
        ("--layout 5/0", "batch 2 would have no cells"),
        ("--depth 0", "--depth"),
        ("--span 0.8:0.2", "FROM before TO"),
        ("--span 0:1 --types 1", "two types"),
        ("--types 3 --specific 2 --missing 2", "more than the 3 types"),
        ("--types 1000 --genes 1000000", "at most"),
    ],
)
def test_senseless_settings_are_refused(options, cause):
    assert cause in refusal(f"simulate {options}", status=2)
