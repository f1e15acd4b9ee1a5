"""The experiments of the scMC paper (Zhang and Nie 2021)."""

import shlex
from typing import Iterator

import numpy as np
import pandas as pd

from tools import Claim, Plan, Result, measure, read, run, verdict, verdict_on_all

SCENARIOS = ["balanced", "imbalanced", "three-batches", "trajectory", "six-batches", "nested"]
METHODS = ["uncorrected", "published", "default"]
CORRECTIONS = METHODS[1:]
PBMC = "kang_ifnb_2k"

# What a method must reach for a claim to hold.
LEAST_ARI = LEAST_SPECIFICITY = 0.95
LEAST_TAU = 0.8
LEAST_KBET = LEAST_JOINED = 0.5
LEAST_PBMC_SPECIFICITY = 0.9
MOST_ARI_CHANGE = 0.05


def pipeline(method: str, hvg: str = "", bipartite: str = "", eigcorrect: str = "") -> str:
    """From counts to an embedding, with further options for three of the stages."""
    if method == "uncorrected":
        return "qc | normalize | hvg | pool | pca"
    if method == "published":
        return (
            f"qc | normalize | hvg --paper {hvg} | pca | snn --paper | leiden --paper"
            f" | confident --paper | bipartite --paper {bipartite}"
            f" | eigcorrect --paper {eigcorrect}"
        )
    return (
        f"qc | normalize | hvg {hvg} | pca | snn | leiden | confident"
        f" | bipartite {bipartite} | eigcorrect {eigcorrect} | align"
    )


def simulate(plan: Plan, scenario: str) -> None:
    smaller = "--cells 120 --genes 500 --type-effect 1.2 --depth 2000" if plan.quick else ""
    run(f"simulate {scenario} {smaller} -o counts.cells")


def score_scenario(plan: Plan, scenario: str, method: str) -> dict[str, object]:
    # By default a trajectory of few cells is one cluster, and pseudotime needs several.
    leiden = "leiden -r 1" if plan.quick and scenario == "trajectory" else "leiden"
    run(f"cat counts.cells | {pipeline(method)} | pick --drop matrix | snn | {leiden} -o out.cells")
    if scenario == "trajectory":
        root = read("show cells out.cells").groupby("cluster")["time"].mean().idxmin()
        # So few cells are also too sparse to show that they form a continuum.
        links = "--min-density 0" if plan.quick else ""
        scores = measure(f"pseudotime --root {root} {links} out.cells",
                         "--label type --true-time time")
        return {"kBET": scores["kbet"], "batch ASW": scores["batch_asw"], "tau": scores["kendall"]}
    scores = measure("cat out.cells", "--label type")
    return {
        "kBET": scores["kbet"],
        "batch ASW": scores["batch_asw"],
        "ARI": scores["ari"],
        "ARI, untuned": measure("cat out.cells", "--label type --clusters cluster")["ari"],
        "specificity": scores.filter(like="specificity:").min(),
    }


def scenarios(plan: Plan) -> Iterator[Result]:
    rows: list[dict[str, object]] = []
    for scenario in SCENARIOS[1:4] if plan.quick else SCENARIOS:
        simulate(plan, scenario)
        for method in METHODS:
            scores = score_scenario(plan, scenario, method)
            rows.append({"scenario": scenario, "method": method, **scores})
    table = pd.DataFrame(rows)

    def claim(text: str, column: str, least: float) -> Claim:
        values = table.dropna(subset=column).set_index(["method", "scenario"])[column]
        outcome = {m: verdict_on_all(values.xs(m) >= least) for m in CORRECTIONS}
        return Claim(text, f"{column} at least {least}", outcome)

    claims = [
        claim("Simulated batches mix", "kBET", LEAST_KBET),
        claim("Simulated types are recovered", "ARI", LEAST_ARI),
        claim("A type that one batch has stays apart", "specificity", LEAST_SPECIFICITY),
        claim("A trajectory keeps its order", "tau", LEAST_TAU),
    ]
    yield Result("The six scenarios", table, claims)


def joined(kind: str, neighbours: int = 20) -> float:
    """The share of stimulated cells of their type around the control cells, over that in a perfect
    mixture."""
    cells = read("show cells out.cells")
    points = read("show embedding out.cells").iloc[:, 2:].to_numpy()
    control = (cells["batch"] == "CTRL").to_numpy()
    partner = ~control & (cells["label"] == kind).to_numpy()
    others = control.sum() + partner.sum() - 1
    k = min(neighbours, others)
    nearest = [((points - own) ** 2).sum(axis=1).argsort()[1:k + 1] for own in points[control]]
    return min(1.0, partner[np.array(nearest)].mean() / (partner.sum() / others))


def perturb(control: list[str], stimulated: list[str]) -> None:
    """Writes the PBMC cells that meet each batch's conditions to counts.cells."""
    for batch, conditions in [("CTRL", control), ("STIM", stimulated)]:
        options = " ".join(f"--where {shlex.quote(c)}" for c in [f"batch={batch}", *conditions])
        run(f"pick {options} pbmc.cells -o {batch}.cells")
    run("cat CTRL.cells STIM.cells > counts.cells")


def on_most(values: pd.DataFrame, least: float) -> dict[str, str]:
    passed, sets = (values >= least).sum(), len(values)
    return {m: verdict(2 * passed[m] > sets, f"{passed[m]} of {sets}") for m in CORRECTIONS}


def one_type_kept(kinds: list[str]) -> Result:
    values = pd.DataFrame(index=pd.Index(kinds, name="type kept in the control"), columns=METHODS)
    for kind in kinds:
        perturb([f"label={kind}"], [])
        for method in METHODS:
            run(f"cat counts.cells | {pipeline(method)} > out.cells")
            values.loc[kind, method] = joined(kind)
    claim = Claim(
        "A control of one type joins its kind",
        f"joined at least {LEAST_JOINED} on most sets",
        on_most(values, LEAST_JOINED),
    )
    return Result("PBMC, one type kept: joined", values.reset_index(), [claim])


def types_removed(kinds: list[str]) -> Result:
    gone = ["CD14 Mono", "DC"]
    index = pd.Index(kinds, name="type removed from the control")
    apart, mixed = (pd.DataFrame(index=index, columns=METHODS) for _ in range(2))
    for kind in kinds:
        perturb([f"label!={kind}"], [f"label!={other}" for other in gone])
        specific = sorted({kind} ^ set(gone))
        options = " ".join(f"--specific {shlex.quote(name)}" for name in specific)
        for method in METHODS:
            scores = measure(f"cat counts.cells | {pipeline(method)}", f"--label label {options}")
            apart.loc[kind, method] = scores["specificity"]
            mixed.loc[kind, method] = scores["kbet"]
    claim = Claim(
        "Types that one condition has stay apart",
        f"specificity at least {LEAST_PBMC_SPECIFICITY} on most sets",
        on_most(apart, LEAST_PBMC_SPECIFICITY),
    )
    table = pd.concat([apart, mixed.add_prefix("kBET, ")], axis=1)
    return Result("PBMC, types removed: specificity", table.reset_index(), [claim])


def perturbed_pbmc(plan: Plan) -> Iterator[Result]:
    load = plan.load(PBMC)
    if load is None:
        return
    run(f"{load} -o pbmc.cells")
    kinds = sorted(set(read("pick --where batch=CTRL pbmc.cells | show cells")["label"]))
    kinds = kinds[:1] if plan.quick else kinds
    yield one_type_kept(kinds)
    yield types_removed(kinds)


def variants(plan: Plan, method: str) -> dict[str, list[str]]:
    """For each parameter, the pipelines that vary it."""
    lambdas, thresholds, genes = [2, 5, 20], [0.4, 0.5, 0.7, 0.8], [1000, 4457, 10000]
    keep = slice(1 if plan.quick else None)
    return {
        "λ": [pipeline(method, eigcorrect=f"--lambda {x}") for x in lambdas[keep]],
        "T": [pipeline(method, bipartite=f"--threshold {x}") for x in thresholds[keep]],
        "genes": [
            pipeline(method, hvg=f"-n {n} --min-score -100", eigcorrect=f"--features {n}")
            for n in genes[keep]
        ],
    }


def vary_parameters(plan: Plan, name: str, label: str) -> Iterator[dict[str, object]]:
    for method in CORRECTIONS:
        usual = measure(f"cat counts.cells | {pipeline(method)}", f"--label {label}")
        for parameter, lines in variants(plan, method).items():
            runs = [measure(f"cat counts.cells | {line}", f"--label {label}") for line in lines]
            scores = pd.DataFrame([usual, *runs])
            yield {
                "data": name,
                "method": method,
                "varied": parameter,
                "least ARI": scores["ari"].min(),
                "most ARI": scores["ari"].max(),
                "least kBET": scores["kbet"].min(),
                "most kBET": scores["kbet"].max(),
            }


def robustness(plan: Plan) -> Iterator[Result]:
    simulate(plan, "imbalanced")
    rows = list(vary_parameters(plan, "imbalanced", "type"))
    load = plan.load(PBMC)
    if load and not plan.quick:
        run(f"{load} -o counts.cells")
        rows += vary_parameters(plan, "PBMC", "label")
    table = pd.DataFrame(rows)
    steady = (table["most ARI"] - table["least ARI"] <= MOST_ARI_CHANGE).set_axis(
        [table["method"], table["varied"] + " (" + table["data"] + ")"]
    )
    claim = Claim(
        "λ, T and the number of genes matter little",
        f"ARI moves by at most {MOST_ARI_CHANGE}",
        {m: verdict_on_all(steady.xs(m)) for m in CORRECTIONS},
    )
    yield Result("Robustness", table, [claim])
