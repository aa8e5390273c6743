#!/usr/bin/env python3
"""Shows how the lab's times grow with pixels, nodes and radius, and prints Markdown.

python3 tests/bench/scaling.py build/release/fuselab-cli [--backend cuda|cpu]
"""

import argparse
import json
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BLOCK = "gaussian 1 | gamma 0.9 | sobel | brightness 0.5 | median 1"
UHD = "3840x2160"


def repeated(nodes: int) -> str:
    return " | ".join([BLOCK] * (nodes // (BLOCK.count("|") + 1)))


@dataclass(frozen=True)
class Lab:
    program: Path
    backend: str

    def call(self, *arguments: str) -> Any:
        return json.loads(subprocess.check_output([str(self.program), *arguments, "--json"]))

    def fused_us(self, *arguments: str) -> dict[str, float]:
        report = self.call("bench", *arguments, "--backend", self.backend)
        return {result["name"]: result["us"] for result in report["results"] if result["mode"] == "fused"}

    def chain_us(self, chain: str, *options: str) -> float:
        return self.fused_us("--chain", chain, "--size", UHD, *options)["chain"]

    def planning_ms(self, chain: str) -> float:
        runs = [self.call("explain", "--chain", chain, "--size", UHD)["planning_ms"] for _ in range(5)]
        return float(statistics.median(runs))


def print_row(what: str, small: float, large: float) -> None:
    print(f"| {what} | {small:.1f} | {large:.1f} | {large / small:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Times the lab as its work grows.")
    parser.add_argument("program", type=Path)
    parser.add_argument("--backend", default="cuda")
    options = parser.parse_args()
    lab = Lab(options.program.resolve(), options.backend)

    print("| Ten times as much | Before | After | Ratio |\n| --- | --- | --- | --- |")
    small, large = (lab.fused_us("--size", size, "--no-tune") for size in (UHD, "12144x6830"))
    for name in small:
        print_row(f"`{name}`, 8.3 to 83 megapixels (µs)", small[name], large[name])
    print_row("20 to 200 nodes, tuned (µs)", lab.chain_us(repeated(20)), lab.chain_us(repeated(200)))
    print_row("Planning them (ms)", lab.planning_ms(repeated(20)), lab.planning_ms(repeated(200)))

    radii = (3, 12, 30, 48, 96, 99, 300)
    print(f"\n| Radius | {' | '.join(map(str, radii))} |\n|{' --- |' * (len(radii) + 1)}")
    for name, chains in (
        ("box", [f"box {r}" for r in radii]),
        ("gaussian", [f"gaussian {r // 3}" for r in radii]),
    ):
        times = [f"{lab.chain_us(chain, '--no-tune'):.0f}" for chain in chains]
        print(f"| `{name}` (µs) | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
