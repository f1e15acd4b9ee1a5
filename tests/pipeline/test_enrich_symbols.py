"""Gene lists find symbols to which the data add a genome or an id."""

from pathlib import Path

import numpy as np

from support import run, table, write_tenx


def test_a_symbol_is_found_without_its_genome_or_id():
    names = ["hg19_CD3D", "mm10_Cd3d", "CD79A_ENSG00000105369", "hg19_LYZ", "HLA_A", "NKX2_1",
             "LTB_ENSG00000227507", "LTB_ENSG00000204487"] + [f"G{i}" for i in range(232)]
    write_tenx("in", np.random.default_rng(0).poisson(3, (30, 240)), names=names)
    Path("sets.gmt").write_text("bare\t\tCD3D\tCD79A\tLyz\tA\t1\tLTB\n"
                                "whole\t\thg19_CD3D\tCD79A_ENSG00000105369\thg19_LYZ\n")
    said = run("load in | normalize | score --sets sets.gmt -o out.cells").stderr
    assert "(not A, 1, LTB)" in said
    cells = table("show cells out.cells")
    assert cells.bare.std() > 0 and cells.bare.equals(cells.whole)
