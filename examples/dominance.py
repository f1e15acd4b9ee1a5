"""A filter in Python: gives each cell the share of its counts that its top gene has.

    load sample/ | python3 dominance.py | show cells
"""

import io
import sys
import zlib
from typing import Any

import numpy as np

from read_cells import read_cells


def dominance(block: dict[str, Any]) -> Any:
    counts = block["X/rna"].astype(float)
    top, total = counts.max(axis=1).toarray().ravel(), counts.sum(axis=1).A1
    return np.divide(top, total, out=np.zeros_like(top), where=total > 0)


def record(word: str, **fields: object) -> bytes:
    text = "\t".join([word, *(f"{key}={value}" for key, value in fields.items())]).encode()
    return b"%s\tcheck=%08x\n" % (text, zlib.crc32(text))


def column(name: str, values: Any) -> bytes:
    payload, rows = values.astype("<f8").tobytes(), len(values)
    return record("frame", name=name, kind="dense", type="f64", rows=rows, cols=1, first=0,
                  count=rows, bytes=len(payload), crc=f"{zlib.crc32(payload):08x}") + payload


def main() -> None:
    stream, out = io.BytesIO(sys.stdin.buffer.read()), sys.stdout.buffer
    blocks = read_cells(stream)  # checks all of the input before anything is written
    stream.seek(0)
    for line in stream:
        word, *pairs = line.decode().split("\t")
        field = dict(pair.split("=", 1) for pair in pairs)
        if word == "block":
            block = blocks[field["name"]]
        if word == "close":
            out.write(column("obs/dominance", dominance(block)))
            line = record("close", pieces=int(field["pieces"]) + 1)
        out.write(line + stream.read(int(field.get("bytes", 0))))


if __name__ == "__main__":
    main()
