"""The experiments of the BREM-SC paper (Wang et al. 2020)."""

from typing import Iterator, NamedTuple

import pandas as pd

from tools import Claim, Plan, Result, measure, run, verdict, verdict_on_all

FITS = {
    "RNA alone": "--components {k} --no-random-effect --source rna",
    "protein alone": "--components {k} --no-random-effect --source protein",
    "jointDIMM-SC": "--components {k} --no-random-effect",
    "published": "--components {k} --mcmc {sampler}",
    "default": "",
}
JOINT = ["published", "default"]
MARGIN = 0.05  # how far an ARI may fall short before a claim fails


class Table(NamedTuple):
    """One of the paper's tables, with the mean ARI and AMI that it reports."""

    data: str
    clusters: int
    left_out: str
    reported: dict[str, tuple[float, float]]


TABLES = {
    "1, public": Table(
        "cite_pbmc10k",
        7,
        "",
        {"RNA alone": (0.629, 0.666), "protein alone": (0.698, 0.744), "published": (0.728, 0.737)},
    ),
    "2, in-house": Table(
        "cite_inhouse",
        6,
        "",
        {"RNA alone": (0.563, 0.598), "protein alone": (0.988, 0.971), "published": (0.966, 0.944)},
    ),
    "3, seven proteins": Table(
        "cite_inhouse",
        6,
        "CD8a_TotalSeqA,CD16_TotalSeqA,CD127_TotalSeqA",
        {"protein alone": (0.820, 0.842), "published": (0.925, 0.913)},
    ),
}

# Each sweep runs from its easiest setting to its hardest.
BASE = "brem --genes 200 --depth 500"
STRONG_RNA, WEAK_RNA = "--type-effect 0.8", "--type-effect 0.35"
STRONG_ADT, WEAK_ADT = "--protein-type-effect 1.2", "--protein-type-effect 0.5"
SWEEPS = {
    "σ": {str(sigma): f"--sigma {sigma}" for sigma in (0.2, 1.2, 2)},
    "signal": {
        "both strong": f"{STRONG_RNA} {STRONG_ADT}",
        "RNA strong": f"{STRONG_RNA} {WEAK_ADT}",
        "protein strong": f"{WEAK_RNA} {STRONG_ADT}",
        "both weak": f"{WEAK_RNA} {WEAK_ADT}",
    },
    "cells in a cluster": {str(cells): f"--cells {4 * cells}" for cells in (200, 100, 25)},
    "clusters": {str(k): f"--types {k} --cells {100 * k}" for k in (2, 8)},
    "gamma-Poisson, share changed": {
        str(share): f"--model gamma-poisson --type-share {share} --protein-type-share {share}"
        for share in (0.2, 0.1, 0.05)
    },
}


def fit(name: str, k: int, seed: int, sampler: str, truth: str) -> pd.Series:
    options = FITS[name].format(k=k, sampler=sampler)
    line = f"brem -k {k} --seed {seed} {options} cite.cells"
    return measure(line, f"{truth} --clusters cluster")[["ari", "ami"]]


def rerun_table(plan: Plan, name: str, load: str) -> Iterator[dict[str, object]]:
    paper = TABLES[name]
    pick = f"| pick --drop-features {paper.left_out}" if paper.left_out else ""
    run(f"{load} {pick} -o cite.cells")
    truth = "--label label" + (" --ignore unknown" if paper.data == "cite_inhouse" else "")
    sampler = "--chains 1 --sweeps 5" if plan.quick else ""
    for method in FITS:
        seeds = range(plan.sampler_seeds if method == "published" else plan.seeds)
        mean = pd.DataFrame([fit(method, paper.clusters, s, sampler, truth) for s in seeds]).mean()
        ari, ami = paper.reported.get(method, (None, None))
        yield {
            "table": name,
            "fit": method,
            "ARI": mean["ari"],
            "paper's ARI": ari,
            "AMI": mean["ami"],
            "paper's AMI": ami,
        }


def tables(plan: Plan) -> Iterator[Result]:
    rows: list[dict[str, object]] = []
    for name in list(TABLES)[-1 if plan.quick else 0:]:
        load = plan.load(TABLES[name].data)
        if load:
            rows += rerun_table(plan, name, load)
    if not rows:
        return
    table = pd.DataFrame(rows)
    ari = table.pivot(index="table", columns="fit", values="ARI").rename("table {}".format)
    reported = table[table["fit"] == "published"]["paper's ARI"].to_numpy()
    claims = [
        Claim(
            "BREM-SC's accuracy on PBMC",
            f"ARI at most {MARGIN} below the paper's",
            {m: verdict_on_all(ari[m] >= reported - MARGIN) for m in JOINT},
        ),
        Claim(
            "The random effect helps on PBMC",
            "ARI above that of jointDIMM-SC",
            {m: verdict_on_all(ari[m] > ari["jointDIMM-SC"]) for m in JOINT},
        ),
    ]
    yield Result("BREM-SC's tables", table, claims)


def sweep_point(plan: Plan, options: str) -> pd.Series:
    """The mean ARI of each fit over several simulated data sets."""
    words = options.split()
    k = int(words[words.index("--types") + 1]) if "--types" in words else 4
    sampler = f"--chains 1 --sweeps {10 if plan.quick else 200}"
    rows = []
    for seed in range(plan.seeds):
        run(f"simulate {BASE} --cells 400 {options} --seed {seed} -o cite.cells")
        rows.append({name: fit(name, k, seed, sampler, "--label type")["ari"] for name in FITS})
    return pd.DataFrame(rows).mean()


def sweeps(plan: Plan) -> Iterator[Result]:
    chosen = {"clusters": SWEEPS["clusters"]} if plan.quick else SWEEPS
    points = {
        (sweep, value): sweep_point(plan, options)
        for sweep, settings in chosen.items()
        for value, options in settings.items()
    }
    ari = pd.DataFrame(points).T.rename_axis(["varied", "value"])
    by_sweep = ari.groupby("varied", sort=False)
    falls = by_sweep.last() < by_sweep.first()
    best_alone = ari[["RNA alone", "protein alone"]].max(axis=1)

    def joint_is_best(method: str) -> str:
        passed = ari[method] >= best_alone - MARGIN
        return verdict(passed.all(), f"{passed.sum()} of {len(passed)} settings")

    claims = [
        Claim(
            "Joint clustering is as good as the better source",
            f"ARI at most {MARGIN} below it, at every setting",
            {m: joint_is_best(m) for m in JOINT},
        ),
        Claim(
            "Noise, weak signal, few cells and many clusters make it harder",
            "ARI is lower at the hard end of each sweep",
            {m: verdict_on_all(falls[m]) for m in JOINT},
        ),
    ]
    yield Result("BREM-SC's simulations: ARI", ari.reset_index(), claims)
