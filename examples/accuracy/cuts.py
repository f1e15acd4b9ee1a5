"""Random cuts of labelled data: some batches, each with some of its cell types."""

from dataclasses import dataclass
from pathlib import Path
from shlex import quote
from typing import Iterator

import numpy as np
import pandas as pd

from tools import run

UNLABELLED = ["NA", "unknown", ""]
KINDS = ["whole", "overlap", "sorted", "overlap", "absent", "disjoint", "alike", "unlike"]
SHARE_NOTHING = ["absent", "disjoint", "unlike"]
LEAST_BATCH, MOST_CELLS, LEAST_SHARED = 80, 3500, 30


@dataclass
class Cut:
    name: str
    data_set: str
    kind: str
    types: dict[str, list[str]]  # for each batch


def read_tsv(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


def listed(path: Path) -> Iterator[Cut]:
    """From a table: task (SET.KIND.N), source (only:SET), removed (BATCH:TYPE,TYPE;BATCH:...)."""
    for name, source, kept in read_tsv(path)[["task", "source", "removed"]].to_numpy():
        rules = (rule.partition(":") for rule in kept.split(";"))
        types = {batch: names.split(",") for batch, _, names in rules}
        yield Cut(name, source.removeprefix("only:"), name.split(".")[1], types)


def choose(sizes: pd.DataFrame, kind: str, rng: np.random.Generator) -> pd.DataFrame:
    """`sizes` counts the cells of each type (row) and batch. Gives the same for the cut.

    whole, overlap   two to four batches, with all of their types or a random part
    sorted, absent   one type, beside a batch that has it or lacks it
    disjoint         the types are dealt out between two batches
    alike, unlike    two batches of one type each
    """
    batches = rng.integers(2, 5) if kind in ("whole", "overlap") else 2
    part = sizes[rng.permutation(sizes.columns)[:batches]]
    keep = np.ones(part.shape, bool)
    if kind == "overlap":
        keep = rng.random(part.shape) < 2 / 3
    elif kind == "disjoint":
        keep[:, 0] = rng.random(len(part)) < 0.5
    elif kind != "whole":
        keep[:, 0] = np.arange(len(part)) == rng.integers(len(part))
    if kind in ("alike", "unlike"):
        keep[:, 1] = keep[:, 0] if kind == "alike" else rng.permutation(keep[:, 0])
    if kind in SHARE_NOTHING:
        keep[:, 1] &= ~keep[:, 0]
    return part * keep


def drawn(folder: Path, count: int, rng: np.random.Generator) -> Iterator[Cut]:
    """Up to `count` distinct cuts of one data set, of each kind in turn."""
    cells = read_tsv(folder / "cells.tsv")
    cells = cells[~cells["label"].isin(UNLABELLED)]
    sizes, seen = pd.crosstab(cells["label"], cells["batch"]), []
    for number in range(count):
        kind = KINDS[number % len(KINDS)]
        for part in (choose(sizes, kind, rng) for _ in range(100)):
            types = {batch: list(part.index[part[batch] > 0]) for batch in sorted(part)}
            shares = kind in SHARE_NOTHING or (part >= LEAST_SHARED).sum(axis=1).max() > 1
            fits = part.sum().min() >= LEAST_BATCH and part.sum().sum() <= MOST_CELLS
            if shares and fits and types not in seen:
                seen.append(types)
                yield Cut(f"{folder.name}.{kind}.new{number}", folder.name, kind, types)
                break


def command(cut: Cut, data: Path) -> str:
    """Writes the cut's counts and labels. Each batch is loaded once, into the current folder."""
    steps, folder = [], data / cut.data_set
    for batch, types in cut.types.items():
        loaded = f"{cut.data_set}.{batch}.cells"
        if not Path(loaded).exists():
            run(f"load {quote(str(folder / batch))} | annotate --columns label"
                f" {quote(str(folder / 'cells.tsv'))} -o {quote(loaded)}")
        conditions = " ".join(f"--where {quote(f'label={name}')}" for name in types)
        steps.append(f"pick {conditions} {quote(loaded)}")
    return "{ " + " && ".join(steps) + "; }"
