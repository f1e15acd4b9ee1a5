"""bipartite's tables, the user's say in them, and what the correction makes of them."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support import (
    BIN, PREPARE, ROOT, planted_type, public_data, refusal, run, table, write_planted
)

ENDS = ["batch_a", "cluster_a", "batch_b", "cluster_b"]
HEADER = "\t".join(ENDS)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """Both batches have types 0 and 1; only A has 2, and only B has 3. Clusters go by size."""
    folder = tmp_path_factory.mktemp("matching")
    a = write_planted(folder / "A", (100, 80, 60))
    b = write_planted(folder / "B", (100, 80, 0, 60), shifted=True)
    run(f"load {{}} {{}} | {PREPARE} -o {{}}", a, b, folder / "prepared.cells")
    return folder / "prepared.cells"


@pytest.fixture(autouse=True)
def at_hand(own_folder, prepared):
    Path("in.cells").symlink_to(prepared)


def pairs(line, name="matches"):
    found = table(f"{line} | show {name}", text=True)
    return list(zip(found["cluster_a"], found["cluster_b"]))


def gap(line, of_a, of_b):
    """The distance between a type of A and one of B, over that between types 0 and 1 of A."""
    points = table(f"{line} | show embedding")
    centre = points.iloc[:, 2:].groupby([points["batch"], planted_type(points)]).mean()
    return (np.linalg.norm(centre.loc["A", of_a] - centre.loc["B", of_b])
            / np.linalg.norm(centre.loc["A", 0] - centre.loc["A", 1]))


def label(names, every=1):
    """A stage that names the listed (batch, type), in one cell of `every`."""
    cells = table("show cells in.cells")
    cells["known"] = [names.get(key, "") for key in zip(cells["batch"], planted_type(cells))]
    cells[["batch", "barcode", "known"]][::every].to_csv("known.csv", index=False)
    return "annotate known.csv in.cells | bipartite --label known"


def test_matches_and_refusals_have_their_probability():
    assert pairs("bipartite in.cells") == [("0", "0"), ("1", "1")]
    assert table("bipartite in.cells | show matches")["probability"].min() > 0.9
    refused = table("bipartite in.cells | show refused")
    assert 2 in set(refused["cluster_a"]) and 2 in set(refused["cluster_b"])
    assert refused["probability"].max() < 0.1
    assert pairs("bipartite --threshold 1 in.cells") == []


@pytest.mark.parametrize("name", ["matches", "refused", "clusters"])
def test_the_correction_changes_no_table(name):
    assert (run(f"bipartite in.cells | eigcorrect | align | show {name}").stdout
            == run(f"bipartite in.cells | show {name}").stdout)


def test_an_unedited_table_changes_nothing():
    run("bipartite in.cells | show matches > m.tsv")
    own, given = (run(f"bipartite {option} in.cells | eigcorrect | align | show embedding").stdout
                  for option in ["", "--matches m.tsv"])
    assert own == given


def test_an_edited_table_decides():
    Path("m.csv").write_text("My matches\r\nBatch_A;cluster_a;batch_b;cluster_b;probability\r\n"
                             "B;2;A;2;0,01\r\nA;0;B;0;\r\nA;0;B;0;0,7\r\n")
    line = "bipartite --matches m.csv in.cells"
    assert pairs(line) == [("0", "0"), ("2", "2")]
    assert list(table(f"{line} | show matches")["probability"]) == [1, 1]
    assert gap("bipartite in.cells | eigcorrect | align", 2, 3) > 0.7
    assert gap(f"{line} | eigcorrect | align", 2, 3) < 0.1


@pytest.mark.parametrize("text, cause", [
    (f"{HEADER}\nA\t0\tB\t0\nA\t9\tB\t0\n", 'line 3: there is no cluster "9" in a batch "A"'),
    (f"{HEADER}\nA\t0\tA\t1\n", "line 2: both clusters"),
    (f"{HEADER}\tprobability\nA\t0\tB\t0\t80\n", "line 2: the probability 80"),
    ("batch_a\tcluster_a\tbatch_b\nA\t0\tB\n", "cluster_b"),
])
def test_a_wrong_table_is_refused_by_its_line(text, cause):
    Path("m.tsv").write_text(text)
    assert cause in refusal("bipartite --matches m.tsv in.cells")


@pytest.mark.parametrize("stages", ["eigcorrect", "eigcorrect --lambda 0 | align"])
def test_a_doubtful_match_corrects_less(stages):
    left = []
    for probability in [0.05, 1]:
        Path("m.tsv").write_text(f"{HEADER}\tprobability\nA\t0\tB\t0\t{probability}\n"
                                 f"A\t2\tB\t2\t{probability}\n")
        ends = (0, 0) if "align" in stages else (2, 3)
        options = " --sharpness 3" if "align" in stages else ""
        left.append(gap(f"bipartite -T 0 --matches m.tsv in.cells | {stages}{options}", *ends))
    assert left[0] > 1.5 * left[1]


@pytest.mark.parametrize("every", [1, 10])
def test_labels_overrule_the_model_and_leave_it_the_rest(every):
    line = label({("A", 1): "one", ("B", 1): "another", ("A", 2): "T", ("B", 3): "T",
                  ("B", 0): "unknown"}, every)
    assert pairs(line) == [("T", "T"), ("cluster 0", "cluster 0")]
    assert list(table(f"{line} | show matches")["evidence"]) == ["label", "profile"]
    cells = table(f"{line} | eigcorrect | show cells")
    assert list(cells["matched"]) == list(planted_type(cells) != 1)
    assert (cells["batch_cluster"] == "B:T").sum() == 60


def test_labels_split_a_cluster_that_holds_two_types():
    line = label({(batch, kind): f"t{kind}" for batch in "AB" for kind in range(4)})
    line = line.replace("| bipartite", "| leiden -k 1 | confident | bipartite")
    assert pairs(line) == [("t0", "t0"), ("t1", "t1")]


def test_a_few_labelled_strays_do_not_name_a_cluster():
    line = label({(batch, kind): f"t{kind}" for batch in "AB" for kind in range(2)})
    with open("known.csv") as known:
        Path("strays.csv").write_text(known.read().replace("A,2_200,", "A,2_200,t0"))
    clusters = table(line.replace("known.csv", "strays.csv") + " | show clusters", text=True)
    assert list(clusters.query("batch == 'A'")["cells"]) == ["101", "80", "59"]


def test_a_label_column_must_exist():
    assert "no cell has a type in a column typo" in refusal("bipartite --label typo in.cells")


def test_batches_of_unlike_depth_share_their_spread():
    run(f"simulate --depth 1500,7500 --types 3 --cells 450,450 --genes 2000 | {PREPARE} |"
        " bipartite | eigcorrect -o joint.cells")
    kbet = [table(f"align {option} joint.cells | metrics --label type | show metrics")
            .set_index("metric")["value"]["kbet"] for option in ["--keep-spread", ""]]
    assert kbet[0] < 0.5 < kbet[1]


T_CELLS = ["CD4 Naive T", "CD4 Memory T", "CD8 T", "T activated"]


@pytest.mark.parametrize("resting, treated, seed", [
    (T_CELLS, T_CELLS, 0), (T_CELLS, T_CELLS, 2), (["CD4 Naive T"], ["CD14 Mono"], 0)])
def test_sorted_t_cells_match_treated_ones_and_no_monocytes(resting, treated, seed):
    folder = public_data("kang_ifnb_2k")
    for batch, kinds in [("CTRL", resting), ("STIM", treated)]:
        run("load {} | annotate {} | pick" + " --where {}" * len(kinds) + f" > {batch}.cells",
            folder / batch, folder / "cells.tsv", *(f"label={kind}" for kind in kinds))
    found = table(f"cat CTRL.cells STIM.cells | normalize | hvg | pca --seed {seed} | snn |"
                  f" leiden --seed {seed} | confident | bipartite -T 0 | show matches")
    best = found["probability"].max()
    assert best > 0.7 if resting == treated else best < 0.3


def test_the_accuracy_script_rewrites_its_table():
    Path("data").mkdir()
    for name in ["pbmc_3p_5p", "airway_pig_cf"]:
        Path("data", name).symlink_to(public_data(name))
    Path("page.md").write_text("before\n<!-- accuracy -->\nold\n<!-- end of accuracy -->\nafter\n")
    run("{} {} data --draw 4 --update page.md", sys.executable,
        ROOT / "examples" / "accuracy" / "run.py", env={"CELLPIPE_BIN": str(BIN)})
    lines = Path("page.md").read_text().splitlines()
    assert lines[0] == "before" and lines[-1] == "after" and "old" not in lines
    mixing = pd.Series({row[1].strip(): float(row[5])
                        for row in (line.split("|") for line in lines[5:-3])})
    assert mixing["uncorrected"] < 0.7 and mixing["cellpipe, `--label`"] > 0.9
