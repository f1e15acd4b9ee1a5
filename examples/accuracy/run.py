#!/usr/bin/env python3
"""Measure the default integration on random cuts of labelled data, as Markdown tables.

man/integration.md explains them. DATA has a folder for each data set, with a Cell Ranger folder for
each batch and cells.tsv (barcode, batch, label). It needs pandas and scikit-learn.
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import cuts
import scores
import weights
from tools import markdown, read, replace_section, run, use_built_programs

DATA_SETS = ["kang_ifnb_2k", "kang_muscat_4samples", "kang_ctrl_8donors", "mixology_celllines",
             "mixology_rnamix", "baron_pancreas_human_mouse", "paul_myeloid", "pbmc_3p_5p",
             "pbmcsca_drop_indrops", "gut_mca_microwell", "airway_pig_cf", "onek1k_29pools",
             "cite_bmmc_neurips", "cite_pbmc_hao"]
PEERS = {"harmony-2.0.4": "Harmony 2.0.4", "seurat-5.5-rpca": "Seurat 5.5 RPCA",
         "seurat-5.5-cca": "Seurat 5.5 CCA", "uncorrected": "uncorrected"}
LEFT_OUT, LABELLED = "cellpipe, data set left out of the fit", "cellpipe, `--label`"


def score(line: str, cells: pd.DataFrame, unit: bool = False) -> dict[str, float]:
    table = read(f"{line} | show embedding").set_index(["batch", "barcode"])
    points = table.loc[list(zip(cells["batch"], cells["barcode"]))].to_numpy(float)
    if unit:
        points /= np.linalg.norm(points, axis=1, keepdims=True)
    return scores.measure(points, cells)


def prepare(cut: cuts.Cut, data: Path) -> pd.DataFrame:
    """Writes NAME.cells, ready for bipartite, and gives its labelled cells."""
    run(f"{cuts.command(cut, data)} | normalize | hvg | pca | snn | leiden | confident"
        f" | pick --drop snn,distances,X_pca,PCs -o {cut.name}.cells")
    return read(f"show cells {cut.name}.cells").dropna(subset="label")


def measure(cut: cuts.Cut, cells: pd.DataFrame, pairs: pd.DataFrame,
            stored: bool) -> list[dict[str, object]]:
    """`stored` says that the peers' scores, with that of no correction, are at hand."""
    pairs[pairs["probability"] > 0.5].to_csv("matches.tsv", sep="\t", index=False)
    options = {"cellpipe": "", LEFT_OUT: "--matches matches.tsv", LABELLED: "--label label"}
    found = {method: score(f"bipartite {option} {cut.name}.cells | eigcorrect | align", cells)
             for method, option in options.items()}
    if not stored:
        found["uncorrected"] = score(f"pool {cut.name}.cells | pca", cells, unit=True)
    return [{"method": method, "task": cut.name, **own} for method, own in found.items()]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="folder of public data")
    parser.add_argument("--cuts", type=Path, metavar="FOLDER",
                        help="score the cuts in its tasks.tsv, beside its peers.tsv (default"
                        " yardstick/cuts beside DATA; with no such folder, the drawn cuts)")
    parser.add_argument("--draw", type=int, default=16, metavar="N",
                        help="further cuts of each data set, to fit the weights (default 16)")
    parser.add_argument("--seed", type=int, default=0, help="of those cuts (default 0)")
    parser.add_argument("--update", type=Path, metavar="PAGE",
                        help="also rewrite PAGE's marked tables")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    data, page = args.data.resolve(), args.update and args.update.resolve()
    folder = (args.cuts or data.parent / "yardstick" / "cuts").resolve()
    present = [name for name in DATA_SETS if (data / name).is_dir()]
    if len(present) < 2:
        raise SystemExit(f"{data} needs at least two of {', '.join(DATA_SETS)}")
    rng = np.random.default_rng(args.seed)
    drawn = [cut for name in present for cut in cuts.drawn(data / name, args.draw, rng)]
    stored = args.cuts is not None or folder.is_dir()
    listed = cuts.listed(folder / "tasks.tsv") if stored else iter([])
    fixed = [cut for cut in listed if cut.data_set in present]

    use_built_programs()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        cells = {cut.name: prepare(cut, data) for cut in fixed + drawn}
        pairs = pd.concat([weights.candidates(f"{cut.name}.cells", cells[cut.name])
                           .assign(task=cut.name, data_set=cut.data_set) for cut in fixed + drawn],
                          ignore_index=True)
        unseen = weights.left_out(pairs)
        found = pd.DataFrame(row for cut in fixed or drawn for row in measure(
            cut, cells[cut.name], unseen[unseen["task"] == cut.name], stored))
    if stored:
        peers = pd.read_csv(folder / "peers.tsv", sep="\t")
        peers = peers[peers["method"].isin(PEERS) & peers["task"].isin(found["task"])]
        found = pd.concat([found, peers.replace({"method": PEERS})], ignore_index=True)

    table = scores.summarise(found).rename(columns={"method": f"{len(fixed or drawn)} cuts"})
    parts = {"accuracy": markdown(table), "calibration": markdown(weights.calibration(unseen))}
    model = weights.fit(pairs)
    print(*parts.values(), sep="\n")
    fitted = zip(["intercept", *weights.TERMS], [*model.intercept_, *model.coef_[0]])
    print(f"Fitted to {len(pairs)} pairs:", ", ".join(f"{t} {w:.1f}" for t, w in fitted))
    if page:
        for part, text in parts.items():
            if part == "accuracy" or f"<!-- {part} -->" in page.read_text(encoding="utf-8"):
                replace_section(page, part, text)


if __name__ == "__main__":
    main()
