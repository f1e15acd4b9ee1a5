"""A small case-control study, analysed to the end, for the tests of plots and the report."""

import numpy as np

from support import INTEGRATE, run, write_tenx

TYPES = ["B", "NK", "T"]


def write_study(folder):
    """Three controls and three cases. Cases have genes 200 to 239 up and 300 to 319 down."""
    random = np.random.default_rng(0)
    sheet = "sample,path,condition\n"
    for sample in range(6):
        kind = np.repeat(np.arange(3), [30 + 2 * sample, 40, 50])
        mean = np.where(np.arange(500) // 40 == kind[:, None], 8.0, 1.0)
        if sample >= 3:
            mean[:, 200:240] *= 3
            mean[:, 300:320] /= 3
        write_tenx(folder / f"s{sample}", random.poisson(mean))
        sheet += f"s{sample},s{sample},{'case' if sample >= 3 else 'control'}\n"
    (folder / "sheet.csv").write_text(sheet)
    markers = {name: range(40 * t, 40 * t + 5) for t, name in enumerate(TYPES)}
    write_sets(folder / "types.gmt", markers)
    sets = {"<b>induced": range(200, 240), "repressed": range(300, 320), "flat": range(400, 440)}
    write_sets(folder / "sets.gmt", sets)
    run(
        f"cd {{}} && load --sheet sheet.csv | qc | {INTEGRATE} | snn | leiden | umap --epochs 30"
        " | markers | label --markers types.gmt | compare --by condition --clusters type"
        " | enrich --sets sets.gmt > study.cells",
        folder,
    )
    return folder / "study.cells"


def write_sets(path, sets):
    rows = ([name, "", *(f"g{gene}" for gene in genes)] for name, genes in sets.items())
    path.write_text("".join("\t".join(row) + "\n" for row in rows))
