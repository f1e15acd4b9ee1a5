"""Running cellpipe, and writing down what it finds."""

import io
import os
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

import pandas as pd


@dataclass
class Plan:
    """What to run. Every command starts in one scratch folder."""

    data: Optional[Path]
    quick: bool
    seeds: int
    sampler_seeds: int

    def load(self, name: str) -> Optional[str]:
        """The pipeline that loads a public data set with its labels, or None if it is absent."""
        if self.data is None or not (self.data / name).is_dir():
            return None
        batches = sorted(str(path) for path in (self.data / name).iterdir() if path.is_dir())
        labels = shlex.quote(str(self.data / name / "cells.tsv"))
        return f"load {shlex.join(batches)} | annotate {labels}"


@dataclass
class Claim:
    """A finding of a paper, the test put to it, and the outcome for each method."""

    text: str
    test: str
    outcome: dict[str, str]


@dataclass
class Result:
    title: str
    table: pd.DataFrame
    claims: list[Claim] = field(default_factory=list)


def use_built_programs() -> None:
    """Puts this checkout's programs, or those in CELLPIPE_BIN, first on the path."""
    built = Path(__file__).resolve().parents[2] / "bin"
    programs = Path(os.environ.get("CELLPIPE_BIN", built)).resolve()
    os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"


def run(line: str) -> str:
    """What a pipeline prints. Its messages are shown only if it fails."""
    done = subprocess.run(["bash", "-o", "pipefail", "-c", line], capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{line}\n{done.stderr}")
    return done.stdout


def read(line: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(run(line)), sep="\t", dtype={"batch": str, "barcode": str})


def measure(line: str, options: str) -> pd.Series:
    """The metrics of the stream that `line` writes."""
    return read(f"{line} | metrics {options} | show metrics").set_index("metric")["value"]


def verdict(holds: bool, evidence: str) -> str:
    return f"{'holds' if holds else '**does not hold**'}: {evidence}"


def verdict_on_all(passed: pd.Series) -> str:
    """For a claim that must be true of every named case."""
    failed = passed.index[~passed]
    if len(failed) == 0:
        return verdict(True, f"all {len(passed)}")
    return verdict(False, "fails on " + ", ".join(map(str, failed)))


def markdown(table: pd.DataFrame) -> str:
    def cell(value: object) -> str:
        if pd.isna(value):
            return ""
        return f"{value:.2f}" if isinstance(value, float) else str(value)

    rows = [table.columns, ["---"] * table.shape[1], *table.itertuples(index=False)]
    return "".join("| " + " | ".join(map(cell, row)) + " |\n" for row in rows)


def replace_section(page: Path, part: str, text: str) -> None:
    begin, end = f"<!-- {part} -->\n", f"<!-- end of {part} -->\n"
    before, _, rest = page.read_text(encoding="utf-8").partition(begin)
    _, found, after = rest.partition(end)
    if not found:
        raise SystemExit(f"{page} has no place marked for {part}")
    page.write_text(f"{before}{begin}\n{text}\n{end}{after}", encoding="utf-8")
