#!/usr/bin/env python3
"""Rerun the experiments of the scMC and BREM-SC papers, and print them as Markdown tables.

man/papers.md explains them. Without DATA only the simulated ones run.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import pandas as pd

import brem_paper
import scmc_paper
from tools import Plan, Result, markdown, replace_section, use_built_programs

PARTS = {
    "scenarios": scmc_paper.scenarios,
    "perturbed": scmc_paper.perturbed_pbmc,
    "robustness": scmc_paper.robustness,
    "tables": brem_paper.tables,
    "sweeps": brem_paper.sweeps,
}


def section(results: list[Result]) -> str:
    """The verdicts of one part, then its tables."""
    claims = [
        {"claim": claim.text, "test": claim.test, **claim.outcome}
        for result in results
        for claim in result.claims
    ]
    tables = [f"{result.title}:\n\n{markdown(result.table)}" for result in results]
    return "\n".join([markdown(pd.DataFrame(claims)), *tables])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, metavar="DATA", help="folder of public data")
    parser.add_argument("--only", action="append", choices=PARTS, help="run this part alone")
    parser.add_argument("--update", type=Path, metavar="PAGE", help="also rewrite PAGE's tables")
    parser.add_argument("--seeds", type=int, default=3, help="runs of brem to average (default 3)")
    parser.add_argument(
        "--sampler-seeds", type=int, default=1, help="and of its sampler on real data (default 1)"
    )
    parser.add_argument("--quick", action="store_true", help="only check that everything runs")
    args = parser.parse_args()
    if args.data and not args.data.is_dir():
        parser.error(f"{args.data} is not a folder")
    if min(args.seeds, args.sampler_seeds) < 1:
        parser.error("at least one seed is needed")
    return args


def main() -> None:
    args = parse_arguments()
    data, page = (path and path.resolve() for path in (args.data, args.update))
    plan = Plan(data, args.quick, 1 if args.quick else args.seeds, args.sampler_seeds)
    use_built_programs()

    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in args.only or PARTS:
            results = list(PARTS[part](plan))
            if not results:
                print(f"{part}: skipped, since its data is absent", file=sys.stderr)
                continue
            print(section(results), flush=True)
            if page:
                replace_section(page, part, section(results))


if __name__ == "__main__":
    main()
