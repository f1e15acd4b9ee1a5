"""Reads a .cells stream, as cellpipe-stream(5) defines it.

    blocks = read_cells(open("joint.cells", "rb"))

That gives {block: {frame: array}}, with the frames outside any block under the name "".
"""

import zlib
from typing import Any, BinaryIO

import numpy as np
import scipy.sparse

TYPES = dict(bool="?", u8="u1", u16="<u2", u32="<u4", i32="<i4", f32="<f4", f64="<f8")


def decode(field: dict[str, str], payload: bytes) -> Any:
    count, cols = int(field["count"]), int(field["cols"])
    if field["kind"] == "strings":
        return np.array(payload.decode().split("\0")[:-1], object)
    if field["kind"] == "dense":
        return np.frombuffer(payload, TYPES[field["type"]]).reshape(count, cols)
    start = np.r_[0, np.frombuffer(payload, "<u4", count).cumsum(dtype=np.int64)]
    index = np.frombuffer(payload, TYPES[field["index"]], start[-1], 4 * count)
    value = np.frombuffer(payload, TYPES[field["type"]], start[-1], 4 * count + index.nbytes)
    return scipy.sparse.csr_matrix((value, index, start), (count, cols), np.float32)


def read_cells(stream: BinaryIO) -> dict[str, dict[str, Any]]:
    blocks: dict[str, dict[str, Any]] = {"": {}}
    block, word, pieces = blocks[""], "", []
    while line := stream.readline():
        text, _, check = line.rpartition(b"\tcheck=")
        if check != b"%08x\n" % zlib.crc32(text):
            raise ValueError("a line is damaged or cut off")
        word, *pairs = text.decode().split("\t")
        field = dict(pair.split("=", 1) for pair in pairs)
        if word == "cellpipe" and field["version"] != "1":
            raise ValueError("unknown version")
        if word in ("block", "close"):
            block = blocks.setdefault(field["name"] if word == "block" else "", {})
        if word == "frame":
            payload = stream.read(int(field["bytes"]))
            if zlib.crc32(payload) != int(field["crc"], 16):
                raise ValueError(f"{field['name']} is damaged or cut off")
            pieces.append(decode(field, payload))
            if int(field["first"]) + int(field["count"]) == int(field["rows"]):
                stack = scipy.sparse.vstack if field["kind"] == "sparse" else np.concatenate
                block[field["name"]], pieces = stack(pieces), []
    if word != "end":
        raise ValueError("the stream is cut off")
    return blocks
