"""Integration from end to end, on planted types: what must mix, and what must stay apart."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

from support import (
    INTEGRATE, PREPARE, planted, planted_type, refusal, run, table, write_planted, write_tenx
)


class Outcome:
    """The newest embedding of the stream that a line writes, and each cell's 15 neighbours."""

    def __init__(self, line, *paths):
        self.said = run(f"{line} -o result.cells", *paths).stderr
        self.cells = table("show embedding result.cells")
        self.points = self.cells.iloc[:, 2:].to_numpy()
        assert np.isfinite(self.points).all()
        self.type, self.batch = planted_type(self.cells), self.cells.batch.to_numpy()

    def share_alike(self, labels):
        near = NearestNeighbors(n_neighbors=15).fit(self.points).kneighbors(return_distance=False)
        return (labels[near] == labels[:, None]).mean(1)

    def check(self, mixed):
        """Every type stays apart, and in each of `mixed` the two batches meet."""
        pure, unmixed = self.share_alike(self.type), self.share_alike(self.batch)
        assert all(pure[self.type == t].mean() >= 0.9 for t in set(self.type))
        assert all(unmixed[self.type == t].mean() < 0.7 for t in mixed)


def clusters_by_cell(line, *paths):
    cells = table(f"{line} | snn | leiden | show cells", *paths)
    return cells.set_index(["batch", "barcode"]).sort_index().reset_index()


def test_without_correction_the_batches_lie_apart(base):
    found = Outcome("load {} {} | normalize | hvg | pool | pca", *base)
    assert found.share_alike(found.batch).mean() > 0.8


@pytest.mark.parametrize("options", ["", "--paper"])
def test_shared_types_mix_and_the_type_of_one_batch_stays_apart(base, options):
    write_planted("B", (100, 100, 100, 100), shifted=True)
    found = Outcome(f"scmc {options} {{}} B", base[0])
    found.check(mixed=[0, 1, 2])
    cells = table("show cells result.cells")
    assert list(cells.matched) == list(found.type < 3)
    type_of = dict(zip(cells.batch_cluster, found.type))
    for match in table("show matches result.cells").itertuples():
        assert type_of[f"A:{match.cluster_a}"] == type_of[f"B:{match.cluster_b}"]


def test_batches_with_no_type_in_common_are_reported_and_not_merged():
    write_planted("A", (100, 100))
    write_planted("B", (0, 0, 100, 100), shifted=True)
    found = Outcome(f"load A B | {INTEGRATE} -q")
    found.check(mixed=[])
    assert "warning: no shared clusters" in found.said
    assert table("show matches result.cells").empty


def test_a_cluster_of_exactly_as_many_cells_as_neighbours(base):
    write_planted("A", (100, 100, 100, 20))
    found = Outcome(f"load A {{}} | {INTEGRATE}", base[1])
    assert len(found.cells) == 620
    found.check(mixed=[0, 1, 2])


@pytest.mark.parametrize("sizes", [(4, 3, 3), (1,)])
def test_a_tiny_batch_is_warned_of_and_reaches_the_output(base, sizes):
    write_planted("C", sizes, seed=1)
    found = Outcome(f"load {{}} {{}} C | {INTEGRATE}", *base)
    assert len(found.cells) == 600 + sum(sizes)
    assert "pca: warning: C: only" in found.said and "snn: warning: C: only" in found.said
    found.check(mixed=[0, 1, 2])


def test_the_default_for_a_small_batch_is_no_cause_for_a_warning():
    write_planted("A", (20, 20, 20))
    run("load A | normalize | hvg | pca -o a.cells")
    assert run("snn -q a.cells; snn -q -k 10 a.cells").stderr == ""
    assert "lowered from 100 to 60" in run("snn -q -k 100 a.cells").stderr


def test_one_batch_gets_the_plain_analysis(base):
    found = Outcome("scmc {}", base[0])
    assert "warning" not in found.said
    assert adjusted_rand_score(found.type, table("show cells result.cells").cluster) == 1


def test_two_sorted_types_are_left_unmatched():
    write_planted("A", (60,))
    write_planted("B", (0, 60), shifted=True)
    line = INTEGRATE.replace("leiden", "leiden -r 0")
    said = Outcome(f"load A B | {line}").said
    assert "left unmatched" in said and ": A, B" in said


@pytest.mark.parametrize("options", ["", "--paper"])
@pytest.mark.parametrize("counts", [[[1, 3, 0]], np.ones((30, 3), int), np.zeros((30, 3), int)])
def test_batches_in_which_nothing_varies(counts, options):
    barcodes = [f"0_{i}" for i in range(len(counts))]
    write_tenx("A", counts, barcodes)
    write_tenx("B", np.fliplr(counts), barcodes)
    found = Outcome(f"scmc -q --no-qc {options} A B")
    assert len(found.cells) == 2 * len(counts) and "no feature" in found.said


def test_genes_that_one_batch_lacks_are_kept_but_have_no_say(base):
    counts, kind = planted(shifted=True)
    ids = [f"g{i}" for i in range(10, 1000)] + [f"new{i}" for i in range(10)]
    write_tenx("B", np.roll(counts, -10, 1), [f"{t}_{i}" for i, t in enumerate(kind)], ids)
    found = Outcome(f"load {{}} B | {INTEGRATE}", base[0])
    found.check(mixed=[0, 1, 2])
    assert "990 of 1010 rna features were measured in every batch" in found.said
    features = table("show features result.cells")
    weight = table("show loadings correction result.cells").iloc[:, 3:].abs().sum(axis=1)
    assert list(features.measured) == list(weight > 0) == [False] * 10 + [True] * 990 + [False] * 10


def test_ranks_still_serve_once_features_are_picked(base):
    last = "pick --features-where 'rank>=900'"
    features = table(f"load {{}} X={{}} | hvg | {last} | pool | show features", base[0], base[0])
    assert len(features) == 100 and features.variable.all()


def test_the_order_of_batches_and_cells_does_not_change_the_partition(base):
    expected = clusters_by_cell(f"load {{}} {{}} | {INTEGRATE}", *base)
    assert adjusted_rand_score(planted_type(expected), expected.cluster) == 1
    order = np.random.default_rng(0).permutation(300)
    for name in "AB":
        counts, kind = planted(shifted=name == "B")
        write_tenx(name, counts[order], [f"{kind[i]}_{i}" for i in order])
    found = clusters_by_cell(f"load B A | {INTEGRATE}")
    own = ["batch", "barcode", "size_rna"]
    assert found[own].equals(expected[own])
    assert adjusted_rand_score(found.cluster, expected.cluster) == 1


@pytest.mark.parametrize("source, options", [
    ("--batches 3 --cells 2500 --genes 500", ""), ("--cells 1500 --genes 300", "--paper")
])
def test_threads_do_not_change_a_byte(source, options):
    line = INTEGRATE
    if options:
        line = f"{PREPARE} | bipartite --match all | eigcorrect --method paper"
    streams = {run(f"simulate {source} | qc --min-genes 50 | {line}",
                   env={"OMP_NUM_THREADS": threads}).stdout for threads in "128"}
    assert len(streams) == 1


def test_batches_prepared_apart_give_the_same_bytes(base):
    together = run(f"load {{}} {{}} | qc | {INTEGRATE}", *base).stdout
    for path in base:
        run(f"load {{}} | qc | {PREPARE} -o {path.name}.cells", path)
    assert run("cat A.cells B.cells | bipartite | eigcorrect | align").stdout == together
    assert run("bipartite A.cells - < B.cells | eigcorrect | align").stdout == together


def test_matches_must_be_those_of_the_very_clusters(base):
    run(f"load {{}} {{}} | {PREPARE} | bipartite -o matched.cells", *base)
    run(f"load C={{}} | {PREPARE} -o C.cells", base[0])
    for line in ["cat matched.cells C.cells", "bipartite C.cells | cat matched.cells -",
                 "leiden -r 5 matched.cells | confident", "pick --sample 200 matched.cells"]:
        assert "run bipartite" in refusal(f"{line} | eigcorrect")
    assert "run confident" in refusal("leiden -r 5 --as fine C.cells | bipartite --by fine")
    for stage in "bipartite", "eigcorrect":
        assert "unpool" in refusal(f"pool matched.cells | {stage}")


def test_log_values_in_one_batch_only_are_refused_when_the_batches_meet(base):
    line = f"(load {{}}; load --values given {{}}) | {INTEGRATE}"
    assert 'batch "B" has log values' in refusal(f"set +o pipefail; {line}", *base)


def test_a_subset_is_integrated_again():
    write_planted("A", (80,) * 5)
    write_planted("B", (80,) * 5, shifted=True)
    run("scmc A B -o clustered.cells")
    cells = table("show cells clustered.cells")
    type_of = dict(zip(cells.cluster, planted_type(cells)))
    names = ["CD4 T", "CD8 T", "NK", "B", "DC"]
    rows = "".join(f"{cluster}\t{names[t]}\n" for cluster, t in type_of.items())
    Path("names.tsv").write_text(f"cluster\ttype\n{rows}")
    matched = """annotate --on cluster names.tsv < clustered.cells |
        pick --where 'type=CD4 T' --where 'type=CD8 T' --where type=NK |
        unpool --by batch | hvg | pca | snn | leiden | confident | bipartite"""
    found = Outcome(f"{matched} | eigcorrect | align")
    found.check(mixed=[0, 1, 2])
    assert list(table("show cells result.cells").type) == 2 * list(np.repeat(names[:3], 80))
    frames = set(table(f"{matched} | eigcorrect | show").frame)
    assert not frames & {"obsm/X_align", "uns/lens/centre", "obs/cluster", "obsp/snn"}
