"""Times every program, alone and in the pipeline, on simulated cells.

Alone, a program reads a file, and its output is thrown away. The columns "x ..." are its wall time
over that of: cat reading the larger of its input and output; the like step in scanpy or R; another
build; and itself on a smaller input. "threads" is the median of its time on one thread over its
time on all. The large input needs about 10 GB under TMPDIR, and million and five-million 25 GB.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import inputs
import measure
from inputs import CLUSTER, INTEGRATE, PREPARE, SHAPES, SIMULATE, SIZES, THROUGH_MARKERS

HERE = Path(__file__).resolve().parent
TO_PCA = ["load", "normalize", "hvg", "pca"]  # scanpy's steps


def once(commands, source=None, product=None, flags=""):
    """An h5ad file that it writes is removed first, since that takes a time of its own."""
    program, *words = commands[-1].split()
    if Path(program).name in ("save", "scmc") and words[-1].endswith(".h5ad"):
        Path(words[-1]).unlink(missing_ok=True)
    return measure.run([f"{command} -q {flags}".split() for command in commands], source, product)


def best(options, commands, *files):
    return min(once(commands, *files) for _ in range(options.runs))


def other_build(options, command, source=None):
    """None without another build, or if that lacks the program or an option."""
    if command.startswith("save"):  # into a file of its own
        command = " other-".join(command.rsplit(" ", 1))
    try:
        return options.other and best(options, [f"{options.other}/{command}"], source)
    except measure.Failure:
        return None


def cat_cost(path):
    return min(measure.run([["cat"]], path) for _ in range(2))


def peer_costs(options):
    """By the name of our output. Given no name, a script lists the steps that it can run."""
    scripts = [[rscript, HERE / "r_steps.R"] for rscript in options.r_peers]
    probe = [options.scanpy, "-c", "import scanpy"]
    if options.scanpy and not subprocess.run(probe, capture_output=True).returncode:
        scripts.append([options.scanpy, "-Wignore", HERE / "scanpy_steps.py"])
    else:
        print("no scanpy to compare with: set SCANPY_PYTHON")
    script_for = {name: script for script in scripts
                  for name in subprocess.check_output(script, text=True).split()}
    return {name: measure.run_peer([*script, name], options.peer_limit)
            for name, script in script_for.items()}


def together(peers, names):
    if not all(name in peers for name in names):
        return None
    costs = [peers[name] for name in names]
    return measure.Cost(sum(cost.seconds for cost in costs), sum(cost.cpu for cost in costs), 0,
                        stopped=any(cost.stopped for cost in costs))


def over(cost, other):
    return other and "<" * other.stopped + f"{cost.seconds / max(other.seconds, 0.001):.3f}"


def beside(cost, peer):
    """The columns "peer CPU" and "x peer"."""
    return peer and ">" * peer.stopped + f"{peer.cpu:.2f}", over(cost, peer)


def print_heading(title, *more):
    columns = "".join(f"{name:>10}" for name in ("seconds", "CPU", "MB", *more))
    print(f"\n{title:45}{columns}")


def print_row(label, cost, *more):
    columns = f"{cost.seconds:.3f}", f"{cost.cpu:.3f}", f"{cost.megabytes:.0f}", *more
    print(f"{label[:44]:45}" + "".join(f"{text or '-':>10}" for text in columns), flush=True)


def print_stages(title, commands, cost):
    print_heading(title, "% of CPU")
    for command, stage in zip(commands, cost.stages):
        print_row(command, stage, f"{100 * stage.cpu / cost.cpu:.1f}")
    print_row(f"together, with {cost.temporary:.0f} MB under TMPDIR", cost, "100")


def time_alone(options, command, source):
    """Its cost, and the gain from threads. Runs take turns, as the machine drifts."""
    pairs = [[once([command], source, flags=flags) for flags in ("--threads 1", "")]
             for _ in range(options.runs)]
    gain = statistics.median(single.seconds / every.seconds for single, every in pairs)
    return min(every for _, every in pairs), f"{gain:.2f}"


def time_programs(options, steps):
    """Returns the peers' costs."""
    rows = []
    for done, (command, source, product) in enumerate(steps, 1):
        once([command], source, None if command.startswith("save") else product)
        copying = cat_cost(max(filter(None, [source, product]), key=os.path.getsize))
        cost, gain = time_alone(options, command, source)
        other = other_build(options, command, source)
        rows.append((cost, gain, over(cost, copying), over(cost, other)))
        for path in inputs.spent(steps, done):
            path.unlink(missing_ok=True)
    peers = peer_costs(options)
    print_heading("alone", "threads", "x cat", "x other", "peer CPU", "x peer")
    for (command, _, product), (cost, *ratios) in zip(steps, rows):
        label = command + " (joint)" * product.startswith("joint-")
        print_row(label, cost, *ratios, *beside(cost, peers.get(product)))
    timed = {command.split()[0] for command, _, _ in steps} | {"scmc", "cellpipe"}
    for program in sorted(set(os.listdir(options.bin)) - timed):
        print(f"{program} is not timed")
    return peers


def time_pipelines(options, peers):
    load = ["load --batch batch counts.h5ad"]
    embed = load + PREPARE[1:] + INTEGRATE  # as the peers do, it leaves out qc
    print_heading("pipelines", "peer CPU", "x peer")
    cost = best(options, embed + ["show embedding"])
    print_row("to the embedding (scanpy: uncorrected)", cost,
              *beside(cost, together(peers, TO_PCA)))
    if options.rscript:
        cells = Path("show-cells").read_text().splitlines()[1:]
        Path("batches").write_text("".join(line.split("\t")[0] + "\n" for line in cells))
        command = [options.rscript, HERE / "bpcells.R", "counts.h5ad", "batches"]
        bpcells = min(measure.run([command]) for _ in range(options.runs))
        print_row("to the embedding (BPCells with Harmony)", cost, *beside(cost, bpcells))
    cost = best(options, embed + CLUSTER[:3] + ["show embedding"])
    to_umap = together(peers, TO_PCA + ["joint-snn", "joint-leiden", "joint-umap"])
    print_row("on to umap (scanpy)", cost, *beside(cost, to_umap))
    whole = load + THROUGH_MARKERS + ["save result.h5ad"]
    print_stages("in one pipeline", whole, best(options, whole))


def time_scmc(options, batches):
    """Both calls are set against the other build's plain one."""
    Path("result.h5ad").unlink()  # for room
    plain = f"scmc --no-qc {' '.join(inputs.write_folders(batches))} -o"
    full = "scmc --sheet sheet.csv --markers sets.gmt --sets sets.gmt --report report.html -o"
    other = other_build(options, f"{plain} other.h5ad")
    print_heading("scmc, from gzipped folders to h5ad", "MB TMPDIR", "x other")
    for label, call in ("--no-qc", plain), ("with cleaning, names, pathways and report", full):
        cost = best(options, [f"{call} scmc.h5ad"])
        print_row(label, cost, f"{cost.temporary:.0f}", over(cost, other))


def bench_size(name, options):
    batches, cells = SIZES[name]
    print(f"\n{name}: {batches * cells} cells in {batches} batches, best of {options.runs}")
    inputs.write_side_files(batches, cells)
    steps = [step for step in inputs.steps(batches, cells) if options.slow or step[2] != "kmers"]
    time_pipelines(options, time_programs(options, steps))
    time_scmc(options, batches)


def bench_shape(name, options, smaller):
    """Returns the costs of its last table. `smaller` has those of the smaller shape, if any."""
    shape = SHAPES[name]
    simulate = f"{SIMULATE} {shape.flags}"
    if shape.then:
        inputs.write_sides(500)
        measure.run([simulate.split(), "annotate --on batch sides.csv".split()], None, "simulate")
        title = f"{name}, a stream of {os.path.getsize('simulate') / 1e6:.0f} MB"
        commands, files = THROUGH_MARKERS, ("simulate", "result")
    else:
        title, commands, files = name, [simulate] + THROUGH_MARKERS, ()
    whole = best(options, commands, *files)
    print_stages(title, commands, whole)

    print_heading(name, "x smaller", "threads", "x other")
    costs = {"through markers": whole}
    print_row("through markers", whole, over(whole, smaller.get("through markers")), None, None)
    for command in shape.then:
        cost, gain = time_alone(options, command, "result")
        costs[command] = cost
        print_row(command, cost, over(cost, smaller.get(command)), gain,
                  over(cost, other_build(options, command, "result")))
    return costs


def parse_arguments():
    def absolute(path):
        return Path(path).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=absolute, default="bin")
    parser.add_argument("--other", type=absolute, metavar="BIN",
                        help="the programs of another build, such as the last release")
    parser.add_argument("--scanpy", metavar="PYTHON", help="a Python that has scanpy")
    parser.add_argument("--rscript", metavar="PATH", help="an Rscript that has BPCells and harmony")
    parser.add_argument("--r-peers", metavar="PATH", action="append", default=[],
                        help="an Rscript that has DropletUtils, Seurat or edgeR; may be repeated")
    parser.add_argument("--peer-limit", type=int, default=180, metavar="SECONDS",
                        help="stop a peer's step after this much CPU time (default %(default)s)")
    parser.add_argument("--runs", type=int, default=1, help="report the best of this many")
    parser.add_argument("--no-kmers", dest="slow", action="store_false", help="leave out kmers")
    parser.add_argument("inputs", nargs="*", metavar="INPUT", default=list(SIZES),
                        help=f"{', '.join(SIZES)} (the default), or for the whole pipeline alone "
                        f"one of the shapes {', '.join(SHAPES)}. million follows tenth, and "
                        "five-million fifth")
    options = parser.parse_args()
    for name in set(options.inputs) - {*SIZES, *SHAPES}:
        parser.error(f"no input is named {name}")
    return options


def main():
    options = parse_arguments()
    os.environ["PATH"] = f"{options.bin}{os.pathsep}{os.environ['PATH']}"
    names = [each for name in options.inputs
             for each in (name in SHAPES and SHAPES[name].smaller, name) if each]
    costs = {}
    for name in dict.fromkeys(names):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            if name in SIZES:
                bench_size(name, options)
            else:
                costs[name] = bench_shape(name, options, costs.get(SHAPES[name].smaller, {}))
            os.chdir("/")


if __name__ == "__main__":
    try:
        main()
    except measure.Failure as failure:
        sys.exit(str(failure))
