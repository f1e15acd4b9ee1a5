"""hashtags, on tag counts whose samples are known."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import f1_score

from support import public_data, refusal, run, table, write_tenx

CELLS = 1000
TAG, GENE, ANTIBODY = "Multiplexing Capture", "Gene Expression", "Antibody Capture"


def stain(shares, ambient=10, signal=300, negatives=0.03, size_spread=0.4, strays=0, cells=CELLS):
    """Tag counts, and each droplet's true call. A tenth hold two cells."""
    rng, tags = np.random.default_rng(0), len(shares)
    first, second = rng.choice(tags, (2, cells), p=np.divide(shares, sum(shares)))
    second = np.where(rng.random(cells) < 0.1, second, first)
    on = (np.eye(tags)[first] + np.eye(tags)[second] > 0) & (np.array(signal) > 0)
    on[rng.random(cells) < negatives] = False
    rate = ambient * rng.lognormal(0, 0.2, on.shape) + on * signal * rng.lognormal(0, 0.5, on.shape)
    rate = rate * rng.lognormal(0, size_spread, (cells, 1)) + 200 * (rng.random(on.shape) < strays)
    truth = np.select([on.sum(1) == 0, on.sum(1) > 1], ["negative", "doublet"],
                      [f"HTO{t}" for t in on.argmax(1)])
    return rng.poisson(rate), truth


def write_tags(counts):
    tags = counts.shape[1]
    write_tenx("s", counts, ids=[f"HTO{t}" for t in range(tags)], types=[TAG] * tags)


@pytest.mark.parametrize("design, statuses, warning", [
    (dict(shares=[1] * 4), "oooo", ""),
    (dict(shares=[1, 1]), "oo", ""),
    (dict(shares=[1] * 24), "o" * 24, ""),
    (dict(shares=[95, 3, 2]), "ooo", ""),
    (dict(shares=[1], negatives=0.5), "o", ""),
    (dict(shares=[1, 0, 0], negatives=0), "ouu", ""),
    (dict(shares=[1, 1, 1, 0, 0], ambient=[10, 10, 10, 10, 0]), "ooouu", ""),
    (dict(shares=[1, 1, 1, 0], strays=0.005), "ooou", ""),
    (dict(shares=[1] * 3, ambient=[300, 1000, 100], signal=[4000, 9000, 2000], size_spread=0.9),
     "ooo", ""),
    (dict(shares=[1] * 3, ambient=[2000, 5, 5], signal=[40000, 150, 150]), "ooo", ""),
    (dict(shares=[1] * 4, signal=[300, 300, 300, 0]), "ooou", "HTO3 stained no cells"),
    (dict(shares=[1] * 3, negatives=1), "uuu", "every cell is negative"),
    (dict(shares=[1], negatives=1), "u", "every cell is negative"),
], ids=["four", "two", "many", "uneven", "one tag", "one sample", "unused", "stray counts", "lipid",
        "loud tag", "failed", "all failed", "one failed"])
def test_calls(design, statuses, warning):
    counts, truth = stain(**design)
    write_tags(counts)
    said = run("load -q s | hashtags -q -o s.cells").stderr
    assert warning in said and bool(said) == bool(warning)
    calls, summary = table("show cells s.cells").hashtag, table("show hashtags s.cells")
    assert (calls == truth).mean() > 0.97
    assert "".join(summary.status[:-2].str[0]) == statuses
    assert list(summary.cells) == [(calls == tag).sum() for tag in summary.tag]


def test_typical_counts_are_reported():
    write_tags(stain([1] * 3, ambient=[5, 20, 80], signal=2000)[0])
    summary = table("load s | hashtags | show hashtags")[:3]
    np.testing.assert_allclose(summary.ambient, [5, 20, 80], rtol=0.1)
    np.testing.assert_allclose(summary.signal, 2000, rtol=0.15)


def test_doubtful_calls_have_a_low_probability():
    counts, truth = stain([1] * 6, signal=25)
    write_tags(counts)
    cells = table("load s | hashtags | show cells")
    right, sure = cells.hashtag == truth, cells.hashtag_probability > 0.9
    assert right[sure].mean() > 0.9 > 0.75 > right[~sure].mean()


@pytest.fixture
def cite():
    """Genes, two antibodies and three tags that were loaded as antibodies."""
    counts, truth = stain([1] * 3)
    others = np.random.default_rng(0).poisson(20, (CELLS, 22))
    names = [f"g{i}" for i in range(20)] + ["CD3", "CD4", "HTO0", "HTO1", "HTO2"]
    write_tenx("s", np.c_[others, counts], ids=names, types=[GENE] * 20 + [ANTIBODY] * 5)
    return truth


def test_tags_leave_the_antibody_panel(cite):
    run("load s | hashtags -o s.cells")
    assert (table("show cells s.cells").hashtag == cite).mean() > 0.97
    assert list(table("pick --modality protein s.cells | show features").id) == ["CD3", "CD4"]
    assert run("show matrix s.cells | sort").stdout == run("load s | show matrix | sort").stdout
    assert table("hashtags s.cells | show cells").equals(table("show cells s.cells"))


def test_tags_can_be_named(cite):
    summary = table("load s | hashtags --tags 'HTO0,*1' | show hashtags")
    assert list(summary.tag) == ["HTO0", "HTO1", "doublet", "negative"]
    assert 'no tag matches "HTO9"' in refusal("load s | hashtags --tags HTO0,HTO9")


def test_samples_become_batches_without_their_doublets(cite):
    line = ("load s | hashtags | doublets --rate 0 | pick -w doublet=false -w hashtag!=negative | "
            "unpool --by hashtag | show cells")
    cells = table(line)
    assert sorted(set(cells.batch)) == ["HTO0", "HTO1", "HTO2"] and len(cells) > 850
    assert (cells.batch == cite[cells.barcode.str[1:].astype(int)]).mean() > 0.97


def test_tags_from_their_own_file_and_the_count_of_removed_cells():
    counts, truth = stain([1, 1])
    write_tenx("rna", np.ones((CELLS, 5), int))
    write_tenx("hto", counts[::-1], [f"c{i}" for i in range(CELLS)][::-1], ids=["HTO0", "HTO1"])
    run("load rna --hashtags hto | hashtags | doublets -o s.cells")
    cells = table("show cells s.cells")
    assert (cells.hashtag == truth).mean() > 0.97
    line = "pick -w doublet=false s.cells | unpool --by hashtag | qc | pool | show removed"
    removed = table(line)
    assert list(removed.batch) == ["rna", "HTO0", "HTO1", "negative"]
    assert removed.cells_removed[0] == (cells.hashtag == "doublet").sum()


def test_a_batch_without_tags_is_refused_or_passed_unchanged():
    write_tenx("s", np.ones((30, 5), int))
    Path("own.tsv").write_text("barcode\thashtag\nc0\tmine\n")
    assert "no hashtags in" in refusal("load s | hashtags")
    line = "load s | annotate own.tsv"
    passed = table(f"{line} | hashtags --if-present | show cells")
    assert passed.equals(table(f"{line} | show cells"))


def test_tags_are_read_out_alike_when_they_are_optional(cite):
    for view in "cells", "matrix":
        assert (run(f"load s | hashtags --if-present | show {view}").stdout
                == run(f"load s | hashtags | show {view}").stdout)


def test_empty_droplets_are_warned_of():
    genes = np.repeat([[500] * 20, [1] + [0] * 19], [300, CELLS - 300], axis=0)
    write_tenx("s", np.c_[genes, stain([1, 1])[0]], types=[GENE] * 20 + [TAG] * 2)
    assert "run droplets before hashtags" in run("load s | hashtags -q").stderr


def test_the_users_own_column_is_kept(cite):
    Path("own.tsv").write_text("barcode\thashtag\nc0\tmine\n")
    cells = table("load s | annotate own.tsv | hashtags | show cells")
    assert (cells.hashtag_input[0], cells.hashtag[0]) == ("mine", cite[0])


def test_too_few_cells_are_refused():
    write_tags(stain([1, 1], cells=19)[0])
    assert "has 19 cells; it takes 20" in refusal("load s | hashtags")
    assert "not read out" in run("load s | hashtags --if-present").stderr


def test_the_same_bytes_at_any_thread_count(cite):
    one, three = (run(f"load s | hashtags --threads {n}").stdout for n in (1, 3))
    assert one == three


@pytest.mark.parametrize("name, least", [("hto_bal_batch1", 0.935), ("hto_bal_batch3", 0.8)])
def test_against_genotypes(name, least):
    data = public_data(name)
    cells = table("load {} {} | annotate {} | hashtags | show cells",
                  data / "c1", data / "c2", data / "cells.tsv")
    tags = sorted(set(cells.label) - {"doublet", "negative"})
    assert f1_score(cells.label, cells.hashtag, labels=tags, average="macro") >= least
