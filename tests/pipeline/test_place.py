"""Giving new batches the labels and the embedding of a reference."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support import (INTEGRATE, planted, planted_type, public_data, refusal, run, table,
                     write_planted, write_tenx)

PLACE = "normalize | place --onto ref.cells --label type"


def make_labelled(folders, stages):
    cells = table(f"load {folders} | show cells")
    cells.assign(type=[f"t{t}" for t in planted_type(cells)])[["batch", "barcode", "type"]].to_csv(
        "types.csv", index=False)
    run(f"load {folders} | annotate types.csv | {stages} > ref.cells")


def make_reference(integrate=INTEGRATE):
    write_planted("A")
    write_planted("B", seed=1)
    make_labelled("A B", integrate)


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
    assert "the genes that both have hold 8" in run(f"load new | {PLACE} > new.cells").stderr
    cells = table("show cells new.cells")
    assert list(cells["type"]) == list(truth(cells))
    write_tenx("few", counts[:, 600:], ids=[f"g{g}" for g in range(600, 1000)])
    assert "has only 400 of the 1000 genes" in refusal(f"load few | {PLACE}")


def test_any_labelled_data_serves_such_as_a_log_normalised_atlas():
    make_reference("normalize --target 300")
    write_planted("new", (60, 120, 30, 50), shifted=True, seed=2)
    cells = table(f"load new | {PLACE} | show cells")
    assert list(cells["type"]) == list(truth(cells))

    counts, kind = planted()
    write_tenx("logs", np.log1p(counts / counts.sum(axis=1, keepdims=True) * 1e4))
    pd.DataFrame({"barcode": [f"c{i}" for i in range(300)], "cell_type": [f"t{t}" for t in kind]}
                 ).to_csv("atlas.csv", index=False)
    run("load logs | annotate atlas.csv | save atlas.h5ad")
    cells = table("load new | normalize | place --onto <(load atlas.h5ad | normalize)"
                  " --label cell_type | show cells")
    assert list(cells["cell_type"]) == list(truth(cells))


def test_a_reference_of_one_type():
    write_planted("A", (0, 30))
    make_labelled("A", "normalize")
    write_planted("new", (50, 50), shifted=True, seed=2)
    cells = table(f"load new | {PLACE} | show cells")
    assert list(cells["type"]) == ["unknown"] * 50 + ["t1"] * 50


def test_without_a_label_a_new_type_is_still_flagged():
    make_reference()
    write_planted("new", (60, 120, 30, 50), shifted=True, seed=2)
    cells = table("load new | normalize | place --onto ref.cells | show cells")
    assert list(cells["unknown"]) == list(truth(cells) == "unknown")


@pytest.mark.parametrize("slim", ["cat", "pick --drop matrix"])
def test_a_coarse_label_knows_its_parts_and_unlabelled_cells_name_nothing(slim):
    write_planted("A", (100, 100, 100, 100))
    cells = table("load A | show cells")
    cells.assign(type=planted_type(cells) + 10)[["barcode", "type"]].to_csv("t.csv", index=False)
    Path("names.csv").write_text("type,kind\n10,immune\n11,immune\n12,stroma\n")
    run(f"load A | annotate t.csv | normalize | {slim} | annotate --on type names.csv > ref.cells")
    for sizes, kind in [((0, 80), "immune"), ((0, 0, 80), "stroma"), ((0, 0, 0, 80), "unknown")]:
        write_planted("new", sizes, seed=2)
        found = table("load new | normalize | place --onto ref.cells --label kind | show cells")
        assert set(found["kind"]) == {kind}


def test_cells_beyond_the_sample_follow_their_like():
    rng = np.random.default_rng(0)
    for folder, sizes in [("A", (100, 100, 100)), ("new", (6000, 6000, 2000, 300))]:
        kind = np.repeat(np.arange(len(sizes)), sizes)
        counts = rng.poisson(np.where(np.arange(120) // 15 == kind[:, None], 12, 1))
        write_tenx(folder, counts, [f"{t}_{i}" for i, t in enumerate(kind)])
    make_labelled("A", "normalize")
    cells = table(f"load new | {PLACE} | show cells")
    assert list(cells["type"]) == list(truth(cells))


def test_refusals():
    make_reference()
    assert "--onto" in refusal("place < ref.cells", status=2)
    assert "run normalize first" in refusal("load A | place --onto ref.cells")
    assert "unpool" in refusal("place --onto ref.cells ref.cells")
    assert 'no cell column "kind"' in refusal("place --onto ref.cells --label kind ref.cells")
    run("load A > raw.cells; pick --drop-features 'g1*' ref.cells > cut.cells")
    assert "run normalize first" in refusal("place --onto raw.cells raw.cells")
    assert "lost genes" in refusal("place --onto cut.cells raw.cells")

    # A reference that 0.1.0 slimmed has no summary.
    run("pick --drop matrix ref.cells | pick --drop 'reference*' > old.cells")
    assert "run pick --drop matrix on that again" in refusal("place --onto old.cells raw.cells")
    cells = table("show cells ref.cells")
    cells.assign(odd=cells.index % 2)[["batch", "barcode", "odd"]].to_csv("odd.csv", index=False)
    run("pick --drop matrix ref.cells | annotate odd.csv > late.cells")
    assert 'no summary of the column "odd"' in refusal("place --onto late.cells --label odd")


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
        return cells["type"], labels[cells.index], cells["type_confidence"]

    found, given, _ = place("cat")
    assert (found == given).mean() > least
    kinds = {kind for kind in labels if kind.startswith("B")}
    found, given, confidence = place("pick" + "".join(f" --where 'type!={k}'" for k in kinds))
    assert (found[given.isin(kinds)] == "unknown").mean() > 0.8
    assert (found[~given.isin(kinds)] == "unknown").mean() < 0.1
    sure = confidence > 0.9
    assert (found == given)[sure].mean() > 0.95 and sure[~given.isin(kinds)].mean() > 0.5


def test_sorted_cells_of_another_species_and_a_foreign_tissue():
    folder, blood = public_data("baron_pancreas_human_mouse"), public_data("kang_ifnb_2k")
    run("load {} | annotate {} | normalize > mouse.cells", folder / "mouse", folder / "cells.tsv")
    run("load {} | annotate {} | normalize > human.cells", folder / "human", folder / "cells.tsv")
    run("load {} | annotate {} | normalize > blood.cells", blood / "CTRL", blood / "cells.tsv")

    def alpha_cells_on(reference):
        return table(f"pick --where label=alpha human.cells | place --onto <({reference})"
                     " --label label | show cells")["label"]

    assert (alpha_cells_on("cat mouse.cells") == "alpha").mean() > 0.9
    assert (alpha_cells_on("pick --where label!=alpha mouse.cells") == "unknown").mean() > 0.9
    assert (alpha_cells_on("cat blood.cells") == "unknown").all()


def test_fresh_monocytes_are_known_to_cultured_ones():
    blood = public_data("kang_ifnb_2k")
    run("load {} {} | annotate {} | normalize > ref.cells",
        blood / "CTRL", blood / "STIM", blood / "cells.tsv")
    cells = table("load {} | qc | normalize | place --onto ref.cells --label label | show cells",
                  public_data("formats") / "cellranger_h5" / "v3_pbmc_1k_v2_full.h5")
    assert (cells["label"] == "CD14 Mono").sum() > 200


def test_a_reference_of_monocytes_knows_no_lymphocytes():
    blood = public_data("kang_ifnb_2k")
    run("load {} | annotate {} | pick --where 'label=CD14 Mono' | normalize > ref.cells",
        blood / "STIM", blood / "cells.tsv")
    cells = table("load {} | annotate {} | normalize | place --onto ref.cells --label label |"
                  " show cells", blood / "CTRL", blood / "cells.tsv")
    unknown = cells.groupby("label_input")["unknown"].mean()
    assert unknown["CD14 Mono"] < 0.1 and unknown[["B", "CD4 Naive T", "NK"]].min() > 0.9


def test_sorted_b_cells_are_not_t_cells_though_they_share_the_naive_markers():
    folder = public_data("kang_muscat_4samples")
    run("load {} {} {} | annotate {} | normalize > ref.cells",
        *(folder / name for name in ["ctrl101", "ctrl107", "stim107", "cells.tsv"]))
    run("load {} | annotate {} | normalize > new.cells", folder / "stim101", folder / "cells.tsv")

    def place(kind, reference):
        return table(f"pick --where 'label={kind}' new.cells | place --label label"
                     f" --onto <({reference} ref.cells) | show cells")["label"]

    without = "pick --where 'label!=B cells'"
    assert (place("B cells", without) == "unknown").mean() > 0.9
    assert (place("CD4 T cells", without) == "CD4 T cells").mean() > 0.9
    assert (place("B cells", "cat") == "B cells").mean() > 0.9
