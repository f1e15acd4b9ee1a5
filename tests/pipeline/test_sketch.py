"""`pick --sketch`."""

import pytest

from support import refusal, run, table


@pytest.fixture(scope="module")
def rare(tmp_path_factory):
    """5,000 cells, of which three types are 0.5% each."""
    path = tmp_path_factory.mktemp("sketch") / "rare.cells"
    layout = "--layout 3500,1425,25,25,25 --genes 1000 --type-effect 1.2"
    run(f"simulate {layout} | normalize | hvg | pca -o {{}}", path)
    return path


@pytest.mark.parametrize("seed", range(3))
def test_rare_types_survive(rare, seed):
    kept = table(f"pick --sketch 200 --seed {seed} {{}} | show cells", rare)["type"]
    assert len(kept) == 200
    # An even sample would hold one cell of each.
    assert all((kept == kind).sum() >= 3 for kind in ["type3", "type4", "type5"])


def test_conditions_come_first(rare):
    kept = table("pick --where type=type2 --sketch 50 {} | show cells", rare)
    assert kept["type"].tolist() == ["type2"] * 50


def test_threads_change_nothing(rare):
    one = run("pick --sketch 300 --threads 1 {}", rare).stdout
    assert run("pick --sketch 300 --threads 8 {}", rare).stdout == one


def test_an_embedding_is_needed():
    run("simulate --cells 5 -o counts.cells")
    assert "pca" in refusal("pick --sketch 3 counts.cells")
