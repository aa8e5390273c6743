"""Checks what `explain --inspect` says of each kernel against what Nsight Compute sees `apply` launch.

    python3 tests/bench/nsight.py build/release/fuselab-cli --card h100

It needs a GPU, and `ncu` on the PATH. With --card, it also checks the registers and occupancy that are derived
for that card with no GPU against the driver's. The exit status is 1 if any number differs.
"""

import argparse
import csv
import json
import math
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from lab import Lab
from workloads import HEIGHT, WIDTH, WORKLOADS

METRICS = {
    "registers": "launch__registers_per_thread",
    "shared_bytes": "launch__shared_mem_per_block_dynamic",
    "grid_x": "launch__grid_dim_x",
    "grid_y": "launch__grid_dim_y",
    "threads": "launch__block_size",
    "occupancy": "sm__maximum_warps_per_active_cycle_pct",
}
Numbers = dict[str, float]
Function = tuple[str, str, Numbers]  # Its first node, its source and its numbers.

CHAINS = [*(workload.chain for workload in WORKLOADS), "equalize"]


def all_in_one(lab: Lab) -> Path:
    """A graph with an output for each chain, as starting the driver and the profiler takes seconds."""
    nodes: list[dict[str, Any]] = [{"id": "input", "filter": "input"}]
    for index, chain in enumerate(CHAINS):
        report = replace(lab, backend="cpu").call("bench", "--chain", chain, "--size", "8x8")
        for node in report["results"][0]["graph"]["nodes"]:
            if node["filter"] != "input":
                inputs = [name if name == "input" else f"{name}{index}" for name in node["inputs"]]
                nodes.append({**node, "id": f"{node['id']}{index}", "inputs": inputs})
    file = lab.folder / "graph.json"
    file.write_text(json.dumps({"version": 1, "nodes": nodes}))
    return file


def inspected(lab: Lab, graph: list[str], size: str, card: str) -> list[Function]:
    """In the order of their launches."""
    report = lab.call("explain", *graph, "--size", size, "--inspect", "--source", "--card", card)
    found = []
    for kernel in report["kernels"]:
        for function in kernel["functions"]:
            facts: dict[str, Any] = {key: fact["value"] for key, fact in function["facts"].items()}
            facts["grid_x"], facts["grid_y"] = facts["grid"]
            found.append((kernel["nodes"][0], kernel["source"], {key: facts[key] for key in METRICS}))
    return found


def profiled(lab: Lab, graph: list[str], size: str) -> list[Numbers]:
    """The numbers of each launch."""
    width, height = map(int, size.split("x"))
    image, log = lab.folder / "input.ppm", lab.folder / "nsight.csv"
    image.write_bytes(f"P6 {width} {height} 255\n".encode() + bytes(3 * width * height))
    # 8 bits out as well as in, which is what `explain` plans for.
    outputs = [word for i in range(len(CHAINS)) for word in ("-o", str(lab.folder / f"{i}.png"))]
    apply = [str(lab.program), "apply", str(image), *outputs, *graph, "--backend", lab.backend]
    profiler = ["ncu", "--clock-control", "none", "--cache-control", "none", "--log-file", str(log)]
    columns = ["--metrics", ",".join(METRICS.values()), "--page", "raw", "--csv", "--print-units", "base"]
    subprocess.run([*profiler, *columns, *apply], check=True, stdout=subprocess.DEVNULL)
    rows = csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"'))
    launches = [row for row in rows if row["ID"]]  # The row of units has none.
    return [{key: float(row[name].replace(",", "")) for key, name in METRICS.items()} for row in launches]


def differences(ours: Numbers, theirs: Numbers, whose: str) -> list[str]:
    differing = (key for key in METRICS if not math.isclose(ours[key], theirs[key], abs_tol=0.01))
    return [f"{whose} has {key} {theirs[key]:g}" for key in differing]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("--size", default=f"{WIDTH}x{HEIGHT}")
    parser.add_argument("--card", help="the key of this machine's card, if Fuselab lists it")
    parser.add_argument("--mode", choices=["fused", "staged"], default="fused")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        lab = Lab(options.program.resolve(), Path(folder), "cuda", time_limit_s=300)
        graph = ["--graph", str(all_in_one(lab)), "--mode", options.mode]
        measuring = pool.submit(inspected, lab, graph, options.size, "auto")
        profiling = pool.submit(profiled, lab, graph, options.size)
        for_card = inspected(lab, graph, options.size, options.card) if options.card else []
        ours, launches = measuring.result(), profiling.result()
    if len(ours) != len(launches):
        print(f"There are {len(ours)} kernels, but Nsight Compute saw {len(launches)} launches.")
        return 1

    faulty = also_derived = 0
    print(f"{'':14}" + "".join(f"{key:>13}" for key in METRICS))
    for index, ((node, source, numbers), seen) in enumerate(zip(ours, launches, strict=True)):
        faults = differences(numbers, seen, "Nsight Compute")
        # A tuned plan has other kernels than the card's.
        if index < len(for_card) and for_card[index][1] == source:
            faults += differences(numbers, for_card[index][2], "the card's profile")
            also_derived += 1
        cells = "".join(f"{number:13g}" for number in numbers.values())
        print(f"{node:14}{cells}  {', '.join(faults) or 'agrees'}")
        faulty += bool(faults)
    print(
        f"{len(ours)} kernels, {also_derived} of them also derived for the card; {faulty} with a difference"
    )
    return 1 if faulty else 0


if __name__ == "__main__":
    sys.exit(main())
