#!/usr/bin/env python3
"""Times the lab and its peers in one run, checks their pixels, and prints Markdown.

    side_by_side.py --prepare-halide build/halide     once; needs Halide, and no GPU
    side_by_side.py --halide build/halide             every workload and peer
    side_by_side.py edges denoise --peers npp,opencv

It needs NumPy. A peer that is missing is reported, and the rest go on. The exit
status is 1 if the lab or a peer failed, or if a peer's pixels were wrong.
"""

import argparse
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from lab import Lab, LabError
from measure import Result
from peer_process import PeerProcess
from peers import PEERS, Peer, Setup, Unavailable, halide_schedules
from table import LabTimes, best_of, markdown
from workloads import WORKLOADS, Workload, write_input


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    workloads, peers = [w.name for w in WORKLOADS], [p.name for p in PEERS]
    built = Path(__file__).resolve().parents[2] / "build/release/fuselab-cli"
    add("workloads", nargs="*", default=workloads, help=f"any of {', '.join(workloads)}")
    add(
        "--peers",
        type=lambda text: text.split(","),
        default=peers,
        help=f"any of {','.join(peers)}",
    )
    add(
        "--cli",
        type=Path,
        default=built,
        metavar="FILE",
        help="the fuselab-cli to time",
    )
    add("--halide", type=Path, metavar="DIR", help="what --prepare-halide made")
    add("--yardsticks", type=Path, metavar="DIR", help="holds hand.cu and composed.cu")
    add(
        "--time-limit",
        type=float,
        default=90,
        metavar="S",
        help="for a peer to get ready, and again to be timed",
    )
    add("--json", type=Path, metavar="FILE", help="also write every variant's figures")
    add(
        "--prepare-halide",
        type=Path,
        metavar="DIR",
        help="build Halide's pipelines, and exit",
    )
    options = parser.parse_args()
    for asked, known in ((options.workloads, workloads), (options.peers, peers)):
        if unknown := set(asked) - set(known):
            parser.error(f"unknown name '{min(unknown)}'; choose from {', '.join(known)}")
    return options


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def time_peers(
    options: argparse.Namespace, lab: Lab, peers: list[Peer], workloads: list[Workload]
) -> list[Result]:
    with ExitStack() as running:
        processes = []
        for peer in peers:
            setup = Setup(peer, lab, options.halide, options.yardsticks)
            for share in [[w] for w in workloads] if peer.compiles_slowly else [workloads]:
                processes.append(PeerProcess(setup, share, options.time_limit))
                running.callback(processes[-1].stop)
        progress(f"preparing {', '.join(peer.name for peer in peers)}")
        for process in processes:
            process.wait_until_ready()
        progress("timing them")
        return [result for process in processes for result in process.measure()]


def time_lab(lab: Lab, workloads: list[Workload]) -> LabTimes:
    progress(f"timing the lab with --backend {lab.backend}")
    with ThreadPoolExecutor() as pool:  # The peers will find these results ready.
        list(pool.map(lab.pixels, workloads))
    return {workload.name: lab.times(workload) for workload in workloads}


def compare(options: argparse.Namespace, folder: Path) -> bool:
    workloads = [workload for workload in WORKLOADS if workload.name in options.workloads]
    for workload in workloads:
        write_input(workload, folder)
    sound = True
    figures = {}
    for backend in ("cuda", "cpu"):
        peers = [p for p in PEERS if p.name in options.peers and p.backend == backend]
        if not peers:
            continue
        lab = Lab(options.cli.resolve(), folder, backend, options.time_limit)
        try:
            times = time_lab(lab, workloads)
        except LabError as error:
            print(f"The lab did not run with `--backend {backend}`: {error}\n", flush=True)
            sound = False
            continue
        results = time_peers(options, lab, peers, workloads)
        print(markdown(backend, times, peers, results), flush=True)
        shown = [best_of(results, peer, name) for peer in peers for name in times]
        sound &= all(r.pixels_agree and not r.failed for r in shown if r)
        figures[backend] = {"lab": times, "peers": results}
        if options.json:
            options.json.write_text(json.dumps(figures, indent=1, default=asdict))
    return sound


def main() -> int:
    options = parse_options()
    if options.prepare_halide:
        try:
            halide_schedules.build(options.prepare_halide)
        except Unavailable as error:
            sys.exit(str(error))
        return 0
    with tempfile.TemporaryDirectory(prefix="fuselab-bench-") as folder:
        return 0 if compare(options, Path(folder)) else 1


if __name__ == "__main__":
    sys.exit(main())
