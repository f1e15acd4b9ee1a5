"""Files written by other tools, against counts that were made with other readers."""

import csv
import re

import pytest

from support import public_data, table


def expected_rows():
    try:
        with open(public_data("formats/expected.tsv"), newline="") as file:
            rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            return [pytest.param(row, id=row["path"]) for row in rows]
    except pytest.skip.Exception as absent:
        return [pytest.param(None, marks=pytest.mark.skip(reason=absent.msg))]


@pytest.mark.parametrize("row", expected_rows())
def test_public_sample(row):
    genome = re.search(r"needs option: genome=(\S+)", row["note"])
    line = "load {}" + (f" --genome {genome[1]}" if genome else "")
    raw = re.search(r"either\) has (\d+) \w+, (\d+) \w+, total ([\d.]+)", row["note"])
    path = public_data("formats") / row["path"]
    if raw and "negative" in row["note"]:
        logs = table("load {} | show matrix", path).value
        assert [len(logs), logs.sum()] == pytest.approx([int(raw[2]), float(raw[3])], abs=0.02)
        line += " --layer X"
    cells = table(f"{line} | show cells", path, text=True)
    features = table(f"{line} | show features", path, text=True)
    values = table(f"{line} | show matrix", path).value
    wanted = [float(row[column]) for column in ("features", "nonzeros", "total")]
    beside = re.search(r"not included and has (\d+) \w+, (\d+) \w+, total (\d+)", row["note"])
    if beside:
        wanted = [own + int(more) for own, more in zip(wanted, beside.groups())]
    assert [len(features), len(values), values.sum()] == pytest.approx(wanted, rel=0, abs=0.01)
    assert len(cells) == int(row["cells"])
    assert (cells.barcode[0], features.id[0]) == (row["first_barcode"], row["first_feature_id"])
