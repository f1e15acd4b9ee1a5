"""qc tells a type that is rich in mitochondria from dying cells."""

import numpy as np

from support import table, write_tenx

GENES = 2000


def test_a_type_rich_in_mitochondria_gets_its_own_limit():
    """Muscle is 25% mitochondrial, and 70% when dying. Stripped cells keep nuclear RNA."""
    sizes = {"sound": 400, "dying": 15, "muscle": 60, "dyingmuscle": 6, "stripped": 20}
    rng, kind = np.random.default_rng(0), np.repeat(list(sizes), list(sizes.values()))
    share = np.tile(rng.dirichlet(np.full(GENES, 0.5)), (len(kind), 1))
    share[np.char.endswith(kind, "muscle"), 1:31] += 0.02
    share[kind == "stripped", 31:41] += 0.02
    share[:, 0] = 0
    mito = np.repeat([0.03, 0.25, 0.25, 0.7, 0.25], list(sizes.values()))
    share *= ((1 - mito) / share.sum(1))[:, None]
    share[:, 0] = mito
    counts = rng.poisson(share * np.where(kind == "stripped", 900, 4000)[:, None])
    write_tenx("s", counts, names=["MT-CO1"] + [f"G{i}" for i in range(1, GENES)])
    kept = table("load s | qc | show qc_cells").kept
    assert list(kept) == list(np.isin(kind, ["sound", "muscle"]))
    assert list(table("load s | qc --max-mito 10 | show qc_cells").kept) == list(kind == "sound")
