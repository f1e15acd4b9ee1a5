"""The stream between programs: its format, its failures, and what goes stale in it."""

import re
import struct
import zlib
from pathlib import Path

import pytest

from support import INTEGRATE, PREPARE, ROOT, attempt, refusal, run, table

# Written by cellpipe 0.1.0 from simulated cells, and never to be made anew: a merged block, then
# a second segment with one batch and the tables of bipartite.
VERSION_1 = ROOT / "tests" / "pipeline" / "version-1.cells"
MERGED = "pick -q -w batch!=batch4 {}"


def rows(line, *paths, **options):
    return run(line, *paths, **options).stdout.decode().replace("\t", "|").split("\n")


@pytest.mark.parametrize("line, expected", [
    ("show cells {}", {
        0: "batch|barcode|note|dose|size_rna|size_protein|cluster",
        1: "batch1|cell1|été|0.5|0.0038999999|1.6290482|0",
        4: "batch2|cell2|a b|-3|0.1794|2.0635672|1",
        8: "batch4|cell2|NA|NA|NA|NA|NA"}),
    ("show features {}", {
        1: "batch1+2|gene1|gene1|rna|1|true",
        4: "batch1+2|protein2|protein2|protein|NA|NA",
        264: "batch4|gene260|gene260|rna|259|NA"}),
    ("show matrix --counts {}", {
        1: "batch1|cell1|gene1|32",
        8: "batch2|cell2|gene2|747",
        12: "batch3|cell2|gene2|290927",
        14: "batch1|cell2|protein1|13",
        26: "batch4|cell2|gene204|1"}),
    ("show clusters {}", {1: "batch4|0|2|0|0|0"}),
    ("show matches {}", {1: ""}),
    (f"{MERGED} | show embedding", {6: "batch3|cell2|2.0827856|-0.14334202"}),
    (f"{MERGED} | show embedding umap", {1: "batch1|cell1|-8.9750738|16.715279"}),
    (f"{MERGED} | show graph", {2: "batch1|cell1|batch2|cell1|0.33333334", 13: ""}),
    (f"{MERGED} | show loadings", {1: "batch1+2|gene1|gene1|-0.70710671|0.70710689"}),
    (f"{MERGED} | show pca", {2: "2|0.0175237868425732|0.00876189060347069|1"}),
    ("show history {}", {3: "batch1+2|normalize --target 10000 --clr cell"}),
])
def test_a_file_of_version_1_still_opens(line, expected):
    found = rows(line, VERSION_1)
    assert {number: found[number] for number in expected} == expected


def test_its_roles_and_lineage_still_hold():
    values = table("show matrix {}", VERSION_1).value
    assert list(values[[0, 12, 13]]) == pytest.approx([9.01264, 1.62905, -1.62905], 1e-5)
    cells = table(f"{MERGED} | pca -n 1 | show cells", VERSION_1)
    assert "cluster" not in cells and "note" in cells


def line(word, **fields):
    text = "\t".join([word, *(f"{key}={value}" for key, value in fields.items())]).encode()
    return text + b"\tcheck=%08x\n" % zlib.crc32(text)


def piece(name, kind, type, payload, rows=2, cols=1, first=0, count=2, **more):
    return line("frame", name=name, kind=kind, type=type, rows=rows, cols=cols, first=first,
                count=count, bytes=len(payload), crc=f"{zlib.crc32(payload):08x}", **more) + payload


def matrix(lengths=(2, 0), columns=(0, 1), values=(0.5, 7)):
    payload = struct.pack("<2I2I2f", *lengths, *columns, *values)
    return piece("X/rna", "sparse", "f32", payload, cols=2, index="u32", role="counts")


NAMES = [piece(name, "strings", "utf8", b"a\0b\0")
         for name in ("obs/barcode", "var/rna/id", "var/rna/name")]
HALVES = [piece("obs/n", "dense", "u32", struct.pack("<I", 4000000000 + i), first=i, count=1)
          for i in range(2)]


def stream(*pieces, version=1, missing=0, blocks=1):
    """A stream written from the manual page alone."""
    return b"".join([
        line("cellpipe", version=version), line("block", name="s", cells=2, pooled=0, colour="red"),
        *NAMES, *pieces, line("close", pieces=len(NAMES) + len(pieces) + missing),
        line("end", blocks=blocks, pieces=0)])


def test_a_stream_from_another_writer():
    written = stream(matrix(), *HALVES)
    assert rows("pick | show cells", stdin=written)[1:3] == ["s|a|4000000000", "s|b|4000000001"]
    assert rows("pick | show matrix", stdin=written)[1:] == ["s|a|a|0.5", "s|a|b|7", ""]


@pytest.mark.parametrize("written, cause", [
    (stream(version=2), "format version 2"),
    (stream(missing=1), "a block is incomplete"),
    (stream(matrix(), blocks=2), "a segment is incomplete"),
    (stream(matrix()) + b"\n", "something else follows"),
    (stream(HALVES[0]), "lacks its last rows"),
    (stream(*HALVES[::-1]), "do not follow each other"),
    (stream(matrix(), matrix()), "two frames of one name"),
    (stream(matrix(lengths=(2, 1))), "X/rna is malformed"),
    (stream(matrix(columns=(1, 0))), "X/rna is malformed"),
    (stream(matrix(columns=(0, 2))), "X/rna is malformed"),
    (stream(matrix(values=(1, float("inf")))), "X/rna is malformed"),
    (stream(piece("obs/x", "dense", "u8", b"123", rows=3, count=3)), "does not fit"),
    (b"", "the input is empty"),
    (b"barcode,gene\n", "read it with load"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_stream_that_breaks_the_rules(written, cause):
    said = refusal("normalize -q -o out.cells", stdin=written)
    assert cause in said and said.count("\n") == 1 and not Path("out.cells").exists()


@pytest.fixture(scope="module")
def matched(tmp_path_factory):
    path = tmp_path_factory.mktemp("matched") / "matched.cells"
    run(f"simulate --cells 150 --types 3 --genes 300 | {PREPARE} | bipartite -o {{}}", path)
    return path


def test_a_cut_fails_every_later_stage_without_pipefail(matched):
    """The library's own test cuts a stream at every byte. These cuts leave a tidy beginning."""
    whole = matched.read_bytes()
    between_batches, tables = whole.rindex(b"block\tname="), whole.rindex(b"close\t")
    for size in [1, whole.index(b"block\t"), 1000, between_batches, whole.index(b"frame\t", tables),
                 whole.rindex(b"end\t"), len(whole) - 1]:
        done = attempt("set +o pipefail; confident | pool | show cells", stdin=whole[:size])
        assert (done.returncode, done.stdout) == (1, b"") and "cut off" in done.stderr


def test_a_stage_that_fails_between_batches(base):
    Path("empty.csv").write_text(",c1\ngene,0\n")
    done = attempt(f"set +o pipefail; (load {{}}; load --rows genes empty.csv) | qc | {INTEGRATE}"
                   " -o out.cells", base[0])
    assert done.returncode == 1 and 'no cell of batch "empty" passes' in done.stderr
    assert [path.name for path in Path().iterdir()] == ["empty.csv"]


@pytest.mark.parametrize("frame, stage", [
    ("X/rna", "hvg"), ("obs/size_rna", "pca"), ("obsm/X_pca", "snn"), ("obsp/snn", "leiden"),
    ("obs/confident", "bipartite"), ("uns/matches/batch_a", "eigcorrect"),
    ("obs/barcode", "pool"), ("X/rna", "confident | pool | unpool"), ("X/rna", "confident | show"),
])
def test_a_damaged_payload_is_found_by_the_first_stage_to_read_it(matched, frame, stage):
    whole = bytearray(matched.read_bytes())
    whole[whole.index(b"\n", whole.rindex(f"name={frame}\t".encode())) + 2] ^= 4
    said = refusal(f"{stage} -o out", stdin=bytes(whole))
    assert "damaged" in said and frame in said and not Path("out").exists()


def test_two_batches_of_one_name(matched):
    assert 'two batches are named "batch1"' in refusal("cat {} {} | snn", matched, matched)


@pytest.mark.parametrize("stage", ["snn", "show cells", "pool"])
def test_a_full_disk(matched, stage):
    assert "No space left" in refusal(f"{stage} {{}} > /dev/full", matched)


STAGES = INTEGRATE.split(" | ")


@pytest.mark.parametrize("missing", STAGES[:-1])
def test_a_stage_left_out_is_named(missing):
    line = " | ".join(stage for stage in STAGES if stage != missing)
    said = refusal(f"set +o pipefail; simulate --cells 60 --genes 100 | {line}")
    assert f"run {missing} first" in said


@pytest.mark.parametrize(
    "before", ["cat", "pick --drop snn", "pick --drop X_pca", "pick --sample 99"]
)
@pytest.mark.parametrize("stage", ["pca -n 5", "hvg -n 50"])
def test_running_a_stage_again_leaves_nothing_stale(matched, before, stage):
    said = run(f"{before} {{}} | {stage} -o again.cells", matched).stderr
    listing = table("show again.cells")
    assert not set(listing.by) & set(STAGES[STAGES.index(stage.split()[0]) + 1:])
    assert {"obs/type", "obs/size_rna"} <= set(listing.frame)
    assert "out of date" in said and "cluster" in said


def test_what_the_user_brought_is_never_dropped(matched):
    Path("names.csv").write_text("cluster,name\n0,T\n")
    run("annotate --on cluster names.csv {} | leiden -r 0 --as type | pca -n 5 -o again.cells",
        matched)
    before, after = table("show cells {}", matched), table("show cells again.cells")
    assert list(after.name == "T") == list(before.cluster == 0)
    assert after.type_input.equals(before.type) and "type" not in after


def test_the_manual_lists_every_frame_that_is_written(matched):
    page = (ROOT / "man" / "cellpipe-stream.5").read_text().split(".SH FRAMES")[1].split(".SH")[0]
    listed = set(re.findall(r"[\w/]+", page))
    for stem, endings in re.findall(r"([\w/]+){(.*?)}", page, re.S):
        listed |= {stem + ending for ending in re.findall(r"\w+", endings)}
    Path("matched.cells").symlink_to(matched)
    brem = "simulate brem --cells 40 --batches 2 --genes 50 | qc --min-genes 0 | brem"
    names = {name for line in [
        "cat matched.cells",
        "eigcorrect matched.cells | align | snn | leiden | umap --epochs 5 | markers |"
        "metrics --label type | compare --by batch | pseudotime --min-density 0 --root 0",
        f"{brem} -k 2:3", f"{brem} -k 2 --mcmc --sweeps 10",
    ] for name in table(f"{line} | show").frame if "/" in name}
    general = {re.sub(r"_\d+$", "_N", re.sub("rna|protein", "MOD", name)) for name in names}
    assert general - listed == set()
