"""brem from files to tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy.special import gammaln, logsumexp
from sklearn.metrics import adjusted_rand_score

from support import planted, planted_type, public_data, refusal, run, table, write_tenx

GENE, ANTIBODY = "Gene Expression", "Antibody Capture"


def cite():
    """Genes, six antibodies of which each type has two, and barcodes that name the type."""
    genes, kind = planted()
    proteins = np.random.default_rng(1).poisson(
        np.where(np.arange(6) // 2 == kind[:, None], 200, 10)
    )
    return genes, proteins, np.array([f"{t}_{i}" for i, t in enumerate(kind)])


def write_cite(folder, genes, proteins, barcodes=None):
    ids = [f"g{i}" for i in range(genes.shape[1])] + [f"p{i}" for i in range(proteins.shape[1])]
    types = [GENE] * genes.shape[1] + [ANTIBODY] * proteins.shape[1]
    return write_tenx(folder, np.hstack([genes, proteins]), barcodes, ids, types=types)


@pytest.fixture(scope="module")
def counts(tmp_path_factory):
    """The stream of cite(), with fewer genes."""
    genes, proteins, barcodes = cite()
    parent = tmp_path_factory.mktemp("brem")
    folder = write_cite(parent / "cite", genes[:, :200], proteins, barcodes)
    return run("load {}", folder).stdout


def agreement(cells):
    return adjusted_rand_score(planted_type(cells), cells["cluster"])


def numbers(name, stream):
    return table(f"show embedding {name}", stdin=stream).iloc[:, 2:].to_numpy()


@pytest.mark.parametrize(
    "flags",
    [
        "-k 3",
        "",
        "-k 3 --components 3",
        "-k 3 --mcmc --sweeps 20",
        "-k 3 --no-random-effect",
        "-k 3 --source protein --no-random-effect",
        "-k 3 --features 100 --sample 100",
    ],
)
def test_every_variant_finds_the_types(counts, flags):
    cells = table(f"brem {flags} | show cells", stdin=counts)
    assert agreement(cells) == 1
    assert cells["vague"].sum() == 15
    assert (cells["random_effect"] == 1).all() == ("--no-random-effect" in flags)


def test_profiles_and_the_embedding_describe_the_clusters(counts):
    fitted = run("brem -k 3 --as kind", stdin=counts).stdout
    cells = table("umap | snn | leiden | show cells", stdin=fitted)
    assert adjusted_rand_score(cells["kind"], cells["cluster"]) == 1
    profiles = table("show profiles", stdin=fitted)
    own = profiles[(profiles["cluster"] == cells["kind"][0]) & (profiles["modality"] == "protein")]
    assert own["share"].to_numpy() == pytest.approx(np.r_[200, 200, [10] * 4] / 440, abs=0.01)


def test_the_likelihood_is_that_of_the_tables(tmp_path):
    rng = np.random.default_rng(0)
    kind = np.repeat([0, 1], [150, 50])
    alpha = np.array([[9, 3, 1, 0.2], [0.2, 1, 3, 9]])
    x = np.array([rng.multinomial(300, rng.dirichlet(alpha[t])) for t in kind])
    write_tenx(tmp_path / "a", x)
    fitted = run("load {} | brem -k 2 --components 2", tmp_path / "a").stdout
    b = table("show cells", stdin=fitted)["random_effect"].to_numpy()[:, None, None]
    a = b * table("show profiles", stdin=fitted)["alpha"].to_numpy().reshape(2, 4)
    density = (gammaln(x[:, None] + a) - gammaln(a)).sum(2)
    density += gammaln(a.sum(2)) - gammaln(a.sum(2) + 300)
    expected = logsumexp(density + np.log([0.75, 0.25]), axis=1).sum()
    assert table("show mixture", stdin=fitted)["loglik"][0] == pytest.approx(expected, abs=0.05)


def test_a_range_is_tabulated_and_bic_chooses(counts):
    done = run("brem -k 2:5", stdin=counts)
    rows = table("show selection", stdin=done.stdout)
    assert list(rows["k"]) == [2, 3, 4, 5]
    assert list(rows["parameters"]) == [207 * k for k in rows["k"]]
    deviance = -2 * rows["loglik"].to_numpy()
    assert list(rows["aic"]) == pytest.approx(list(deviance + 2 * rows["parameters"]))
    assert list(rows["bic"]) == pytest.approx(list(deviance + np.log(300) * rows["parameters"]))
    assert "K = 3, which has the lowest BIC" in done.stderr
    assert "K = 3, at which" in run("brem", stdin=counts).stderr


def test_traces_and_acceptance_rates_are_in_the_stream(counts):
    fitted = run("brem -k 3 --mcmc --sweeps 30 --chains 2", stdin=counts).stdout
    trace, chains = table("show trace", stdin=fitted), table("show chains", stdin=fitted)
    kept = trace[trace["sweep"] > 15].groupby("chain")["loglik"].mean()
    assert list(chains["loglik"]) == pytest.approx(list(kept), abs=1e-3)
    assert chains["best"].argmax() == chains["loglik"].argmax()
    assert chains[["acceptance_alpha", "acceptance_effect"]].stack().between(0.1, 0.9).all()

    rounds = table("brem -k 3 | show trace", stdin=counts)
    assert rounds.groupby("chain")["objective"].diff().min() >= 0


@pytest.mark.parametrize("flags", ["", "--components 3"])
def test_probabilities_are_honest_on_data_from_the_model(flags):
    cells = table(
        "simulate brem --types 3 --cells 3000 --genes 60 --concentration 60 --depth 300 "
        "--type-share 1 --type-effect 0.2 --proteins 8 --protein-type-share 1 "
        f"--protein-type-effect 0.3 | brem -k 3 {flags} | show cells"
    )
    kind = cells.groupby("cluster")["type"].transform(lambda types: types.mode()[0])
    unsure = cells["probability"].between(0.7, 0.9)
    assert unsure.sum() > 300
    assert (kind == cells["type"])[unsure].mean() == pytest.approx(0.8, abs=0.06)


@pytest.mark.parametrize("flags", ["", "--mcmc --sweeps 30"])
def test_strong_random_effects_do_not_become_clusters(flags):
    cells = table(f"simulate brem --sigma 1.2 --seed 1 | brem -k 4 {flags} | show cells")
    assert adjusted_rand_score(cells["type"], cells["cluster"]) > 0.8


@pytest.mark.parametrize("types", [1, 2, 4])
def test_k_is_found_where_types_overlap_or_there_is_only_one(types):
    cells = table(f"simulate brem --types {types} --cells 1000 --genes 500 | brem | show cells")
    assert cells["cluster"].nunique() == types
    assert adjusted_rand_score(cells["type"], cells["cluster"]) > 0.9


@pytest.mark.parametrize("cells, proteins", [(200, 20), (1000, 20), (1500, 4)])
def test_one_type_that_is_no_dirichlet_is_one_cluster(cells, proteins):
    made = f"simulate --batches 1 --types 1 --genes 1000 --cells {cells} --proteins {proteins}"
    assert table(f"{made} --seed 1 | brem | show cells")["cluster"].nunique() == 1


@pytest.mark.parametrize("flags", ["", "-k 3"])
def test_a_loud_source_with_no_types_does_not_overrule_a_clear_one(tmp_path, flags):
    rng, kind = np.random.default_rng(0), np.arange(300) % 3
    programmes = rng.normal(size=(300, 4)) @ rng.normal(0, 0.5, (4, 500))
    proteins = rng.poisson(np.where(np.arange(6) // 2 == kind[:, None], 30, 5))
    barcodes = [f"{t}_{i}" for i, t in enumerate(kind)]
    write_cite(tmp_path / "a", rng.poisson(20 * np.exp(programmes)), proteins, barcodes)
    line = f"cd {tmp_path}; load a | brem {flags}"
    fitted = run(line).stdout
    assert agreement(table("show cells", stdin=fitted)) == 1
    assert table("show sources", stdin=fitted)["share"][0] < 0.05
    assert agreement(table(f"{line} --equal-trust | show cells")) < 0.9


def test_the_tree_in_the_stream_is_that_of_the_clusters(counts):
    fitted = run("brem --components 8", stdin=counts).stdout
    assert table("show splits", stdin=fitted)["kept"].sum() == 2
    cells = table("leiden -k 3 --as same | leiden -k 2 --as coarse | show cells", stdin=fitted)
    assert agreement(cells) == adjusted_rand_score(cells["cluster"], cells["same"]) == 1
    assert cells["coarse"].nunique() == 2
    assert (cells.groupby("cluster")["coarse"].nunique() == 1).all()


def test_hashtags_are_not_antibodies(tmp_path):
    genes, proteins, barcodes = cite()
    tags = np.random.default_rng(0).poisson(np.where(np.arange(300)[:, None] % 2 == [0, 1], 900, 9))
    ids = [f"g{i}" for i in range(200)] + [f"p{i}" for i in range(6)] + ["HTO_1", "Hashtag2"]
    types = [GENE] * 200 + [ANTIBODY] * 8
    write_tenx(tmp_path / "a", np.c_[genes[:, :200], proteins, tags], barcodes, ids, types=types)
    for stage in "cat", "hashtags":
        fitted = run(f"cd {tmp_path}; load a | {stage} | brem").stdout
        assert list(table("show sources", stdin=fitted)["features"]) == [200, 6]
        assert agreement(table("show cells", stdin=fitted)) == 1


def test_a_brighter_stain_does_not_become_a_cluster(tmp_path):
    genes, proteins, barcodes = cite()
    second = (np.arange(300) % 2 == 1) & (np.arange(300) < 200)
    proteins[second] *= np.array([1, 300, 1, 1, 300, 1])
    for name, own in ("a", ~second), ("b", second):
        write_cite(tmp_path / name, genes[own, 200:260], proteins[own], barcodes[own])
    line = f"cd {tmp_path}; load a b | brem -k 3"
    assert agreement(table(f"{line} --no-batch-factors | show cells")) < 0.8
    fitted = run(line).stdout
    assert agreement(table("show cells", stdin=fitted)) == 1
    factor = table("show factors", stdin=fitted).set_index(["batch", "id"])["factor"]
    brighter = factor["b"] / factor["a"]
    assert brighter["p1"] / brighter["p0"] == pytest.approx(300, rel=0.15)


def test_an_antibody_stays_apart_from_the_gene_of_its_name(tmp_path):
    types = [GENE, GENE, ANTIBODY, ANTIBODY]
    counts = np.tile([1, 3, 5000, 5000], (50, 1))
    write_tenx(tmp_path / "a", counts, ids=["CD4", "ACTB", "CD4", "CD8"], types=types)
    profiles = table("load {} | brem -k 1 | show profiles", tmp_path / "a")
    assert list(profiles["modality"]) == ["rna", "rna", "protein", "protein"]
    assert list(profiles["share"]) == pytest.approx([0.25, 0.75, 0.5, 0.5], abs=0.002)


def test_protein_from_another_file_is_paired_by_barcode(tmp_path):
    genes, proteins, barcodes = cite()
    write_tenx(tmp_path / "rna", genes[:, 200:260], barcodes)
    ids = [f"p{i}" for i in range(6)]
    write_tenx(tmp_path / "adt", proteins[:4:-1], barcodes[:4:-1], ids)
    cells = table(f"cd {tmp_path}; load rna --protein adt | brem -k 3 | show cells")
    assert len(cells) == 295 and agreement(cells) == 1


def test_features_follow_pick_and_hvg(counts):
    line = "pick --drop-features 'p5' | normalize | hvg -n 120 | brem -k 3 | show sources"
    assert list(table(line, stdin=counts)["features"]) == [120, 5]


def test_any_number_of_sources(tmp_path):
    genes, proteins, barcodes = cite()
    types = [GENE] * 50 + [ANTIBODY] * 3 + ["Custom"] * 3
    write_tenx(tmp_path / "a", np.hstack([genes[:, :50], proteins]), barcodes, types=types)
    line = "load {} | brem -k 3 --source rna,protein,custom | show sources"
    sources = table(line, tmp_path / "a")
    assert list(sources["modality"]) == ["rna", "protein", "custom"]
    assert (sources["p"] < 1e-6).all()


@pytest.mark.parametrize("flags", ["", "--mcmc --sweeps 20"])
def test_zeros_and_spikes(tmp_path, flags):
    genes, proteins, barcodes = cite()
    proteins = np.c_[proteins, np.zeros(300, int)]
    proteins[0] = 0
    proteins[1, 3] = 1000000
    done = run(
        f"load {{}} | brem -k 3 {flags}", write_cite(tmp_path / "a", genes, proteins, barcodes)
    )
    assert "protein cannot inform the fit of 1 cell" in done.stderr
    assert agreement(table("show cells", stdin=done.stdout)[2:]) == 1
    assert numbers("probabilities", done.stdout).sum(1) == pytest.approx(1, abs=1e-6)
    assert np.isfinite(numbers("log_odds", done.stdout)).all()
    assert np.isfinite(table("show mixture", stdin=done.stdout)).all(axis=None)


@pytest.mark.parametrize(
    "proteins, warning",
    [
        (np.zeros((300, 0), int), "no protein counts, so the fit is not joint"),
        (np.zeros((300, 4), int), "protein is left out"),
        (cite()[1][:, :1], "protein is left out"),
        (np.full((300, 4), 50), "protein does not inform"),
        (np.random.default_rng(0).poisson(50, (300, 6)), "protein does not inform"),
    ],
)
def test_a_source_that_cannot_inform_the_fit_is_named(tmp_path, proteins, warning):
    genes, _, barcodes = cite()
    folder = write_cite(tmp_path / "a", genes[:, :200], proteins, barcodes)
    done = run("load {} | brem -k 3 --quiet", folder)
    assert warning in done.stderr and "rna" not in done.stderr.split("brem:", 1)[1]
    assert agreement(table("show cells", stdin=done.stdout)) == 1


@pytest.mark.parametrize("cells, flags", [(1, ""), (2, "-k 2"), (9, "-k 3"), (9, "-k 2 --mcmc")])
def test_identical_cells_make_one_cluster(tmp_path, cells, flags):
    folder = write_cite(tmp_path / "a", np.tile([3, 1, 0], (cells, 1)), np.tile([9, 5], (cells, 1)))
    found = table(f"load {{}} | brem {flags} | show cells", folder)
    assert np.isfinite(found.select_dtypes("number")).all(axis=None)
    assert "mcmc" in flags or (found["cluster"] == 0).all()


def test_refusals(counts, tmp_path):
    for flags in "-k 0", "-k 5:3", "-k 2.5", "-k 4 --components 3", "--as vague":
        assert flags.split()[-2] in refusal(f"brem {flags}", stdin=counts, status=2)
    assert "more than the 20 cells" in refusal("pick --sample 20 | brem -k 21", stdin=counts)
    assert "peaks" in refusal("brem --source peaks", stdin=counts)
    genes, proteins, _ = cite()
    folder = write_cite(tmp_path / "a", genes[:, :50], proteins + 0.5)
    assert "whole counts" in refusal("load {} | brem -k 3", folder)


@pytest.mark.parametrize("flags", ["", "-k 5 --sample 400", "-k 3 --mcmc --sweeps 6"])
def test_threads_do_not_change_a_byte(flags):
    counts = run("simulate brem --batches 2 --cells 300 --genes 100").stdout
    outputs = {run(f"brem {flags} --threads {n}", stdin=counts).stdout for n in (1, 2, 8)}
    assert len(outputs) == 1


def test_the_order_of_cells_and_batches_does_not_matter(tmp_path):
    """With more clusters than types, so that the answer is not plain."""
    genes, proteins, barcodes = cite()
    for way, order in ("one", np.arange(300)), ("two", np.random.default_rng(0).permutation(300)):
        for name, own in ("a", order[order % 3 == 0]), ("b", order[order % 3 > 0]):
            write_cite(tmp_path / way / name, genes[own, :200], proteins[own], barcodes[own])
    one, two = (
        table(f"cd {tmp_path / way}; load {names} | brem -k 5 | show cells").set_index("barcode")
        for way, names in [("one", "a b"), ("two", "b a")]
    )
    assert one["cluster"].nunique() == 5
    assert (one["cluster"] == two["cluster"][one.index]).all()


def gated(name, cells):
    labels = pd.read_csv(public_data(name) / "cells.tsv", sep="\t").set_index("barcode")["label"]
    return labels[cells["barcode"]].to_numpy()


def test_the_papers_own_cells():
    cells = table("load {} | brem -k 6 | show cells", public_data("cite_inhouse") / "pbmc")
    label = gated("cite_inhouse", cells)
    known = label != "unknown"
    assert adjusted_rand_score(label[known], cells["cluster"][known]) > 0.98
    assert (~known)[cells["vague"]].mean() > 1.15 * (~known).mean()


def test_doublets_do_not_take_the_place_of_a_type():
    """Among lymphocytes, CD4 and CD8 T cells touch more than a clump of doublets touches either."""
    data = public_data("cite_pbmc10k")
    cells = table(
        "load {} | annotate {} | pick --where 'label=CD4+ T cells' --where 'label=CD8+ T cells' "
        "--where 'label=NK cells' | pick --sample 1500 | brem -k 3 | show cells",
        data / "pbmc10k",
        data / "cells.tsv",
    )
    assert adjusted_rand_score(cells["label"], cells["cluster"]) > 0.9


def found(label, cluster):
    """The mean, over the types, of the F1 of the clusters in which the type is the majority."""
    count = pd.crosstab(cluster.to_numpy(), label)
    own = {kind: count[count.idxmax(axis=1) == kind] for kind in count}
    both = [rows[k].sum() / (count[k].sum() + rows.values.sum()) for k, rows in own.items()]
    return 2 * np.mean(both)


def test_real_cells_with_no_k_keep_their_rare_types():
    cells = table("load {} | brem | show cells", public_data("cite_pbmc10k") / "pbmc10k")
    label = gated("cite_pbmc10k", cells)
    assert found(label, cells["cluster"]) > 0.9
    assert adjusted_rand_score(label, cells["cluster"]) > 0.6


@pytest.mark.parametrize(
    "name, k, least", [("cite_bmmc_neurips", 10, 0.72), ("cite_pbmc_hao", 8, 0.86)]
)
def test_large_panels_in_two_batches(name, k, least):
    cells = table(f"load {{}}/*/ | brem -k {k} | show cells", public_data(name))
    assert adjusted_rand_score(gated(name, cells), cells["cluster"]) > least


def split_and_stain(source: Path, label, parent: Path):
    """Three batches of unequal make-up, the third without B cells, each with its own stain."""
    x = scipy.io.mmread(source / "matrix.mtx.gz").T.toarray()
    barcodes = pd.read_csv(source / "barcodes.tsv.gz", header=None)[0].to_numpy()
    odds = {"B cells": [0.7, 0.3, 0], "CD14+ monocytes": [0.15, 0.25, 0.6]}
    rng = np.random.default_rng(0)
    batch = np.array([rng.choice(3, p=odds.get(kind, [0.3, 0.5, 0.2])) for kind in label])
    for number in range(3):
        own = batch == number
        proteins = np.round(x[own, 1000:] * rng.lognormal(0, 1.5, 14)).astype(int)
        write_cite(parent / f"b{number}", x[own, :1000], proteins, barcodes[own])


def test_stained_batches_of_real_cells(tmp_path):
    source = public_data("cite_pbmc10k") / "pbmc10k"
    whole = table("load {} | brem -k 7 | show cells", source)
    label = gated("cite_pbmc10k", whole)
    unsplit = adjusted_rand_score(label, whole["cluster"])
    assert unsplit > 0.87

    split_and_stain(source, label, tmp_path)
    line = f"cd {tmp_path}; load b0 b1 b2 | brem -k 7"
    cells, naive = (table(f"{line} {flag} | show cells") for flag in ("", "--no-batch-factors"))
    label = gated("cite_pbmc10k", cells)
    assert adjusted_rand_score(label, naive["cluster"]) < unsplit - 0.05
    assert adjusted_rand_score(label, cells["cluster"]) > unsplit - 0.03
    of_b = cells["cluster"] == cells["cluster"][label == "B cells"].mode()[0]
    assert of_b[label == "B cells"].mean() > 0.85 and (label[of_b] == "B cells").mean() > 0.9
