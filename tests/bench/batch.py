#!/usr/bin/env python3
"""Compares a batch's rate with what decoding and encoding alone allow, and prints Markdown.

python3 tests/bench/batch.py build/release/fuselab-cli [--count 200] [--backend cuda|cpu]

The yardstick is fuselab-recode, from beside that program: the same codecs, settings and safe
writes on every core, with no batch runner and no back end. Times are of whole processes.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

DISTINCT = 4


def call(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def make_images(program: Path, folder: Path, count: int, size: str) -> list[Path]:
    """Copies of a few pictures of coloured rings and noise."""
    width, height = size.split("x")
    files = [folder / f"{index:05}.jpg" for index in range(count)]
    for index, file in enumerate(files):
        if index >= DISTINCT:
            shutil.copyfile(files[index % DISTINCT], file)
            continue
        chain = (
            f"zone_plate frequency={0.02 * (index + 1)} width={width} height={height}"
            " | expression 'r = 0.2 + 0.6 * r; g = 0.7 - 0.4 * g; b = 0.3 + 0.3 * b * b'"
            f" | noise 0.02 seed={index}"
        )
        call(program, "apply", "-o", file, "--chain", chain, "--backend", "cpu")
    return files


def seconds_to_fill(folder: Path, count: int, *command: str | Path) -> float:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    start = time.perf_counter()
    call(*command)
    seconds = time.perf_counter() - start
    if len(list(folder.iterdir())) != count:
        raise SystemExit(f"{command[0]} did not write {count} files")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description="Times a batch of JPEGs through unsharp.")
    parser.add_argument("program", type=Path)
    parser.add_argument("--backend", default="cuda")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--size", default="3840x2160")
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    program, count = options.program.resolve(), options.count
    cores = len(os.sched_getaffinity(0))

    with tempfile.TemporaryDirectory() as scratch:
        inputs, outputs = Path(scratch, "in"), Path(scratch, "out")
        inputs.mkdir()
        files = make_images(program, inputs, count, options.size)
        megabytes = statistics.mean(file.stat().st_size for file in files) / 1e6
        apply = [program, "apply", "--chain", "unsharp", "--backend", options.backend, "--json"]
        device = json.loads(call(*apply, files[0], "-o", f"{outputs}/"))["device"]  # It compiles.
        one = seconds_to_fill(outputs, 1, *apply, files[0], "-o", outputs)
        recode = [program.with_name("fuselab-recode"), str(cores), outputs, *files]
        alone, batch = [], []
        for _ in range(options.rounds):
            alone.append(seconds_to_fill(outputs, count, *recode))
            batch.append(seconds_to_fill(outputs, count, *apply, inputs, "-o", outputs))

    print(
        f"{count} JPEGs of {options.size} and {megabytes:.1f} MB, copies of"
        f" {min(count, DISTINCT)} generated ones; {cores} cores; {device}.\n"
    )
    print("| Work | Seconds, each round | Best, files/s | Share |\n| --- | --- | --- | --- |")
    for name, times in (("Decoding and encoding alone", alone), ("`apply` with `unsharp`", batch)):
        rounds = ", ".join(f"{seconds:.2f}" for seconds in times)
        print(f"| {name} | {rounds} | {count / min(times):.1f} | {min(alone) / min(times):.0%} |")
    print(f"\nThe batch's time includes starting the back end. One file alone takes {one:.2f} s.")


if __name__ == "__main__":
    main()
