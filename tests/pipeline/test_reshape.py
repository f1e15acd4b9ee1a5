"""pick, pool, unpool and show, on cells few enough to list."""

from pathlib import Path

import numpy as np
import pytest

from support import PREPARE, refusal, run, table, write_tenx

COLUMNS = """batch,barcode,type,donor,age
A,c0,CD4 T,01,30
A,c1,CD8 T,1,4.5
A,c2,B,01,
B,c0,CD4 T,01,100
B,c1,,1,30
"""


@pytest.fixture(scope="module")
def streams(base, tmp_path_factory):
    """five.cells: two batches that share barcodes. ready.cells: the base, up to its matches."""
    folder = tmp_path_factory.mktemp("streams")
    names = ["CD3E", "RPL3", "RPS6"]
    write_tenx(folder / "A", [[1, 0, 2], [0, 3, 0], [4, 5, 6]], names=names)
    write_tenx(folder / "B", [[0, 0, 7], [8, 0, 9]], names=names)
    (folder / "columns.csv").write_text(COLUMNS)
    run(f"""cd {{}} && load A B | annotate columns.csv -o five.cells &&
        load {{}} {{}} | {PREPARE} | bipartite -o ready.cells""", folder, *base)
    return folder


@pytest.fixture(autouse=True)
def at_hand(streams, own_folder):
    for name in "five.cells", "ready.cells":
        Path(name).symlink_to(streams / name)


def text(line):
    return run(line).stdout.decode()


def cells(line):
    found = table(f"{line} | show cells")
    return " ".join(found.batch + found.barcode)


def frames(line):
    return {name for name in table(f"{line} | show").frame if "/" in name}


def test_show_prints_just_this():
    assert text("show cells five.cells") == (
        COLUMNS.replace(",,", ",NA,").replace(",\n", ",NA\n").replace(",", "\t")
    )
    assert text("pick -w batch=B five.cells | show matrix") == (
        "batch\tbarcode\tid\tvalue\nB\tc0\tg2\t7\nB\tc1\tg0\t8\nB\tc1\tg2\t9\n"
    )
    assert text("show features five.cells").startswith(
        "batch\tid\tname\tmodality\ttype\nA\tg0\tCD3E\trna\tGene Expression\n"
    )


def test_a_table_may_be_written_to_a_file_of_its_own_name():
    run("ln -s ready.cells ready; show matches ready > matches; show matches < ready > matches")
    assert Path("matches").read_text() == text("show matches ready.cells")
    assert text("show ready") == text("show ready.cells")


def test_awkward_text_stays_one_field():
    Path("notes.csv").write_text('batch,barcode,"a ""b"""\nA,c0,"x\ty\nz ""é"""\n')
    found = table("annotate notes.csv five.cells | show cells")
    assert len(found) == 5 and found['a "b"'][0] == 'x\ty\nz "é"'


@pytest.mark.parametrize("what, first, rows", [
    ("embedding", ["batch", "barcode", "pca_1"], 600),
    ("loadings", ["batch", "id", "name", "PCs_1"], 2000),
    ("graph distances", ["batch", "barcode", "neighbour_batch", "neighbour", "weight"], 600 * 19),
    ("pca", ["component", "variance"], 80),
    ("matches", ["batch_a", "cluster_a", "batch_b", "cluster_b", "evidence"], 3),
    ("history", ["batch", "stage"], 16),
])
def test_what_a_stage_makes_can_be_shown(what, first, rows):
    found = table(f"show {what} ready.cells")
    assert list(found.columns[:len(first)]) == first and len(found) == rows


@pytest.mark.parametrize("line, cause", [
    ("show embedding five.cells", "run pca first"),
    ("show pca five.cells", "run pca first"),
    ("show graph five.cells", "run snn first"),
    ("show matches five.cells", "run bipartite first"),
    ("show embedding tsne ready.cells", "the embeddings are: X_pca"),
    ("(pick -w batch=A ready.cells | bipartite | eigcorrect; pick -w batch=B ready.cells) |"
     "show embedding", "name the one to show"),
    ("show cels five.cells", 'no "cels" to show'),
    ("show matrix --modality protein five.cells", '"protein"'),
    ("pick --drop matrix five.cells | show matrix", "no expression matrix"),
    ("pick -w typ=B five.cells", "there are: barcode, type, donor, age"),
    ("pick -w type=NK five.cells", "no cell has type=NK"),
    ("pick -w 'type>3' five.cells", 'holds the text "CD4 T"'),
    ("pick --features CD4 five.cells", 'no feature matches "CD4"'),
    ("pick --drop-features '*' five.cells", "no features are left"),
    ("unpool --by type five.cells", "cell c1 has no type"),
    ("unpool --by barcode ready.cells", "300 values among 600 cells"),
    ("unpool --by size_rna ready.cells", "too many to be batches"),
    ("unpool --by cluster ready.cells", "split by batch_cluster"),
    ("pool five.cells | cat - five.cells | pool", 'two batches are named "A"'),
    ("pool five.cells | cat - five.cells | unpool", 'two batches are named "A"'),
])
def test_refusals_name_their_cause(line, cause):
    assert cause in refusal(line)


@pytest.mark.parametrize("merge", ["cat", "pool"])
@pytest.mark.parametrize("conditions, expected", [
    ("-w 'type=CD4 T' -w 'type=CD8 T'", "Ac0 Ac1 Bc0"),
    ("-w 'type = CD4 T' -w batch=B", "Bc0"),
    ("-w type!=B -w type!=", "Ac0 Ac1 Bc0"),
    ("-w donor=01", "Ac0 Ac2 Bc0"),
    ("-w age=30.0", "Ac0 Bc1"),
    ("-w 'age>4.5' -w 'age<=30'", "Ac0 Bc1"),
    ("-w 'age>=4.5' -w 'age<30'", "Ac1"),
    ("-w age=NA", "Ac2"),
])
def test_conditions(conditions, expected, merge):
    assert cells(f"{merge} five.cells | pick {conditions}") == expected


@pytest.mark.parametrize("condition", ["type", "=B", "'age>old'"])
def test_what_is_no_condition_is_a_wrong_call(condition):
    assert condition.strip("'") in refusal(f"pick -w {condition}", status=2)


@pytest.mark.parametrize("options, ids", [
    ("--features CD3E,g2", ["g0", "g2"]),
    ("--drop-features 'RP*'", ["g0"]),
    ("--features 'RP*' --features-where name!=RPS6", ["g1"]),
])
def test_picked_features_keep_their_normalised_values(options, ids):
    whole = table("normalize five.cells | show matrix")
    part = table(f"normalize five.cells | pick {options} | show matrix")
    assert part.values.tolist() == whole[whole.id.isin(ids)].values.tolist()


def test_each_condition_on_features_holds_in_the_modalities_that_have_its_column():
    kept = table("simulate brem --cells 60 | hvg -n 50 | pick --features-where variable=true"
                 " --features-where name!=protein1 | show features")
    assert kept.modality.value_counts().to_dict() == {"rna": 50, "protein": 9}


def test_a_long_list_of_features_makes_one_warning():
    names = ",".join(f"g{i}" for i in range(1, 10000))
    done = run(f"pick -q --features {names} five.cells -o two.cells")
    assert done.stderr.count("\n") == 1 and '"g12" and 9987 more' in done.stderr
    assert list(table("show features two.cells").id) == ["g1", "g2"] * 2


def test_what_was_not_measured_stays_flagged():
    line = "(pick -w batch=A five.cells; pick -w batch=B --features g0,g1 five.cells) | pool"
    features = table(f"{line} | pick --keep matrix | show features")
    assert list(features.measured) == [True, True, False]


def test_picked_cells_keep_their_rows_and_lose_the_summaries():
    said = run("pick --sample 7 ready.cells -o few.cells").stderr
    assert list(table("show cells few.cells").batch) == ["A"] * 7 + ["B"] * 7
    for what in "cells", "embedding":
        assert set(text(f"show {what} few.cells").split("\n")) < set(
            text(f"show {what} ready.cells").split("\n"))
    assert not frames("cat few.cells") & {"obsp/snn", "uns/consensus/rank", "uns/matches/evidence"}
    assert "snn" in said and "matches" in said
    assert cells("pick --sample 7 --seed 1 ready.cells") != cells("cat few.cells")


def test_picked_frames():
    names = {"obs/barcode", "var/rna/id", "var/rna/name"}
    assert frames("pick --keep X_pca,cluster ready.cells") == names | {"obsm/X_pca", "obs/cluster"}
    assert frames("pick --drop '*' ready.cells") == names
    assert frames("cat ready.cells") - frames("pick --drop matrix,snn ready.cells") == {
        "X/rna", "obsp/snn"}
    assert text("pick --keep matches ready.cells | show matches") == text(
        "show matches ready.cells")


@pytest.mark.parametrize("what", ["cells", "matrix"])
def test_unpool_undoes_pool(what):
    before = text(f"normalize five.cells | show {what}")
    assert text(f"normalize five.cells | pool | show {what}") == before
    assert text(f"normalize five.cells | pool | unpool | show {what}") == before


def test_pool_keeps_nothing_that_would_pass_for_one_space():
    assert not {name for name in frames("pool ready.cells") if name.startswith(("obsm", "obsp"))}
    apart, merged = table("show cells ready.cells"), table("pool ready.cells | show cells")
    assert "cluster" not in merged
    assert list(merged.batch_cluster) == list(apart.batch + ":" + apart.cluster.astype(str))


@pytest.mark.parametrize("then", ["cat", "leiden"])
def test_a_merge_keeps_the_users_column_of_the_same_name(then):
    Path("mine.csv").write_text("batch,batch_cluster\nA,x\nB,y\n")
    merged = table(f"annotate --on batch mine.csv ready.cells | {then} | pool | show cells")
    assert set(merged.batch_cluster_input) == {"x", "y"} and merged.batch_cluster[0] == "A:0"


def test_a_joint_result_outlives_a_split_and_a_merge():
    run("pool ready.cells | pca | snn | leiden -o joint.cells")
    for what in "cells", "embedding":
        assert text(f"unpool joint.cells | pool | show {what}") == text(f"show {what} joint.cells")
    assert "run pca" in refusal("unpool joint.cells | pca | pool | show embedding")


def test_batches_that_are_apart_pass_unpool_as_they_are():
    for what in "cells", "embedding":
        assert text(f"unpool ready.cells | show {what}") == text(f"show {what} ready.cells")


def test_another_column_becomes_the_batches():
    done = run("unpool --by donor five.cells -o donors.cells")
    found = table("show cells donors.cells", text=True)
    assert list(found.batch + " " + found.barcode) == [
        "01 A_c0", "01 A_c2", "01 B_c0", "1 A_c1", "1 B_c1"]
    assert list(found.old_batch) == list("AABAB") and "barcode twice" in done.stderr
    totals = table("show matrix donors.cells").groupby("barcode").value.sum()
    np.testing.assert_array_equal(totals, [3, 3, 15, 7, 17])
    alone = table("pick -w batch=A five.cells | unpool --by donor | show cells")
    assert list(alone.old_batch + alone.barcode) == ["Ac0", "Ac2", "Ac1"]
