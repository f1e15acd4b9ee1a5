"""Corrected expression of chosen genes."""

import numpy as np

from support import INTEGRATE, planted, planted_type, refusal, run, table, write_planted, write_tenx


def test_the_batch_effect_goes_and_types_and_counts_stay():
    write_planted("A")
    write_planted("B", (100, 100, 100, 100), shifted=True)
    run(f"load A B | {INTEGRATE} > joint.cells")
    run("corrected --genes g0,g160 --genes g600 joint.cells > out.cells")
    cells = table("show cells out.cells")
    counts = np.vstack([planted()[0], planted((100,) * 4, True)[0]])
    values = np.log1p(1e4 * counts / counts.sum(1, keepdims=True))
    kind, first = planted_type(cells), cells["batch"] == "A"

    def gap(gene, t):
        return gene[~first & (kind == t)].mean() - gene[first & (kind == t)].mean()

    for t in range(3):
        assert gap(values[:, 600], t) > 0.4
        assert abs(gap(cells["g600_corrected"], t)) < 0.15 * gap(values[:, 600], t)
    marker = cells["g0_corrected"]
    assert abs(marker[kind == 0].mean() - values[kind == 0, 0].mean()) < 0.02
    assert abs(cells["g160_corrected"] - values[:, 160])[kind == 3].max() < 0.01
    assert run("show matrix out.cells").stdout == run("show matrix joint.cells").stdout


def test_refusals():
    write_planted("A")
    write_tenx("B", planted(seed=1)[0][:, :900])
    run(f"load A B | {INTEGRATE} > joint.cells")
    assert "--genes" in refusal("corrected joint.cells", status=2)
    assert 'no feature "nope"' in refusal("corrected --genes nope joint.cells")
    assert "not measured in every batch" in refusal("corrected --genes g950 joint.cells")
    assert "run eigcorrect first" in refusal("load A | normalize | corrected --genes g1")
