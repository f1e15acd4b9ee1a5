"""show, where a table is printed in several pieces."""

import numpy as np

from support import run, table


def test_the_pieces_of_a_large_embedding_keep_their_cells():
    """14,000 cells by 40 components are two pieces."""
    run("simulate --batches 1 --cells 14000 --genes 60 | normalize | hvg | pca -o s.cells")
    whole = table("cat s.cells | show embedding").set_index("barcode")
    assert whole.shape == (14000, 41) and list(whole.index[[0, -1]]) == ["cell1", "cell14000"]
    part = table("pick --where type=type4 s.cells | show embedding").set_index("barcode")
    np.testing.assert_array_equal(part, whole.loc[part.index])
