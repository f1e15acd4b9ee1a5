"""Placing new batches into a finished integration."""

import numpy as np
import pandas as pd
import pytest

from support import (INTEGRATE, planted, planted_type, public_data, refusal, run, table,
                     write_planted, write_tenx)

PLACE = "normalize | place --onto ref.cells --label type"


def make_reference(integrate=INTEGRATE):
    write_planted("A")
    write_planted("B", seed=1)
    cells = table("load A B | show cells")
    cells.assign(type=[f"t{t}" for t in planted_type(cells)])[["batch", "barcode", "type"]].to_csv(
        "types.csv", index=False)
    run(f"load A B | annotate types.csv | {integrate} > ref.cells")


def truth(cells):
    return np.array(["t0", "t1", "t2", "unknown"])[planted_type(cells)]


@pytest.mark.parametrize("stages", [INTEGRATE, INTEGRATE.removesuffix(" | align")])
def test_known_types_get_their_label_and_a_new_one_is_unknown(stages):
    make_reference(stages)
    write_planted("new", (60, 120, 30, 50), shifted=True, seed=2)
    cells = table(f"load new | {PLACE} | show cells")
    assert list(cells["type"]) == list(truth(cells))
    new = truth(cells) == "unknown"
    assert list(cells["unknown"]) == list(new)
    assert cells["type_confidence"][new].max() == 0 and cells["type_confidence"][~new].min() > 0.95


@pytest.mark.parametrize("sizes", [(0, 80, 0), (0, 0, 0, 80), (0, 1, 0), (2, 2, 2)])
def test_a_batch_of_one_type_or_of_a_few_cells(sizes):
    make_reference()
    write_planted("new", sizes, seed=2)
    cells = table(f"load new | {PLACE} | show cells")
    assert list(cells["type"]) == list(truth(cells))


def test_the_reference_stays_and_the_new_cells_mix_with_it():
    make_reference(f"{INTEGRATE} | snn | umap")
    write_planted("new", shifted=True, seed=2)
    run(f"load new | {PLACE} > new.cells; cat ref.cells new.cells | pool > all.cells")
    for space in ["align", "umap"]:
        before = table(f"show embedding {space} ref.cells")
        after = table(f"show embedding {space} all.cells")
        pd.testing.assert_frame_equal(after[:600], before)
        centre = after.iloc[:, 2:].groupby([after["batch"], planted_type(after)]).mean()
        gap = np.linalg.norm(centre.loc["new"] - centre.loc["A"], axis=1).max()
        assert gap < 0.1 * np.linalg.norm(centre.loc["A", 0] - centre.loc["A", 1])


def test_a_slim_reference_and_any_thread_count_give_the_same_bytes():
    make_reference()
    write_planted("new", shifted=True, seed=2)
    whole = run(f"load new | {PLACE} --threads 1").stdout
    run("pick --drop matrix ref.cells > slim.cells; mv slim.cells ref.cells")
    assert run(f"load new | {PLACE} --threads 8").stdout == whole
    run("pick --sketch 150 ref.cells > slim.cells; mv slim.cells ref.cells")
    cells = table(f"load new | {PLACE} | show cells")
    assert list(cells["type"]) == list(truth(cells))


def test_genes_are_matched_by_id_and_some_may_be_missing():
    make_reference()
    counts, kind = planted(seed=2)
    genes = np.random.default_rng(0).permutation(1000)[:850]
    write_tenx("new", counts[:, genes], [f"{t}_{i}" for i, t in enumerate(kind)],
               [f"g{g}" for g in genes])
    assert "lacks 150 of" in run(f"load new | {PLACE} > new.cells").stderr
    cells = table("show cells new.cells")
    assert list(cells["type"]) == list(truth(cells))
    write_tenx("few", counts[:, 600:], ids=[f"g{g}" for g in range(600, 1000)])
    assert "has only 400 of the 1000 genes" in refusal(f"load few | {PLACE}")


def test_refusals():
    make_reference()
    assert "--onto" in refusal("place < ref.cells", status=2)
    assert "run normalize first" in refusal("load A | place --onto ref.cells")
    assert "unpool" in refusal("place --onto ref.cells ref.cells")
    assert 'no cell column "kind"' in refusal("place --onto ref.cells --label kind ref.cells")
    run("load A > raw.cells; pick --drop-features 'g1*' ref.cells > cut.cells")
    assert "no correction vectors" in refusal("place --onto raw.cells raw.cells")
    assert "lost genes" in refusal("place --onto cut.cells raw.cells")


@pytest.mark.parametrize("data, new, least", [
    ("kang_ifnb_2k", ["STIM"], 0.85), ("kang_ctrl_8donors", ["donor101", "donor107"], 0.87)])
def test_real_cells(data, new, least):
    folder = public_data(data)
    labels = pd.read_csv(folder / "cells.tsv", sep="\t").set_index(["batch", "barcode"])["label"]
    labels.rename("type").to_csv("types.csv")
    old = [folder / name for name in labels.index.unique("batch") if name not in new]
    run("load" + " {}" * len(old) + " | annotate types.csv > old.cells", *old)
    run("load" + " {}" * len(new) + " > new.cells", *(folder / name for name in new))

    def place(edit):
        run(f"{edit} < old.cells | {INTEGRATE} > ref.cells")
        cells = table(f"< new.cells {PLACE} | show cells").set_index(["batch", "barcode"])
        return cells["type"], labels[cells.index]

    found, given = place("cat")
    assert (found == given).mean() > least
    kinds = {kind for kind in labels if kind.startswith("B")}
    found, given = place("pick" + "".join(f" --where 'type!={kind}'" for kind in kinds))
    assert (found[given.isin(kinds)] == "unknown").mean() > 0.8
    assert (found[~given.isin(kinds)] == "unknown").mean() < 0.1
