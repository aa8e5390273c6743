"""Holds exported CUDA files against the lab, on a GPU: the bits of every filter, and the time of `denoise`.

It needs nvcc, NumPy and CuPy. Run it as `python3 tests/bench/exported.py build/release/fuselab-cli`.
"""

import argparse
import ctypes
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cupy
import numpy as np
from lab import Lab

sys.path.append(str(Path(__file__).parent.parent / "export"))
from catalog_graphs import SIZE, Node, exportable_nodes, write_graph

TONE = "brightness 1.1 | gamma 0.8 | contrast 1.2"
DENOISE = f"median 1 | bilateral radius=3 sigma_space=2 sigma_range=0.1 | {TONE}"
SLOWEST_RATIO = 1.05
SAMPLES = {8: np.uint8, 16: np.uint16, 32: np.float32}
UNTOUCHED = 0xA5
CATALOG_PARTS = 14  # They build side by side, and take these input formats in turn.
FORMATS = [["--depth=8"], ["--depth=16", "--alpha"], ["--depth=32"], ["--depth=32", "--grey", "--alpha"]]
TIMED_BUILDS = {"-arch=native": ["-arch=native"], "no -arch": []}


@dataclass(frozen=True)
class Case:
    name: str
    chain: str
    depth: int
    channels: int  # As in a .npy file: 1, 2, 3 or 4.
    changes: dict[str, float] = field(default_factory=dict)  # By NODE.PARAM.


CASES = [
    Case("denoise", DENOISE, 8, 3, {"bilateral.sigma_range": 0.3, "gamma.gamma": 1.4}),
    Case(
        "sharpen",
        f"input black=256 white=60000 | unsharp sigma=2 radius=6 border=mirror | {TONE}",
        16,
        4,
        {"unsharp.sigma": 3.5},
    ),
    Case("edges", "gaussian 1 | sobel | noise | tone_map", 32, 1, {"gaussian.sigma": 0.8, "noise.seed": 7}),
    Case("resizes", "resize 0.6 method=lanczos | sobel | resize 2", 8, 1),
    Case("turn", "rotate 20 canvas=grow | crop x=3 | exposure 1", 32, 3, {"rotate.angle": -33, "crop.x": 8}),
    Case("wide", "box 70 border=zero | saturation 1.3 | flip", 16, 3, {"saturation.amount": 0.4}),
    Case(
        "formula",
        "expression 'slider k = 1 in 0..3; rgb = rgb[1, 0] * (1 + sin(x / width * (k + 2))) + rgb ^ 0.7'",
        32,
        2,
        {"expression.k": 2.5},
    ),
]

# The exported file is built by itself, with the plain command, and this sees only its declarations.
CALLER = """
#define FUSELAB_DECLARATIONS_ONLY
#include "{name}.cu"
using namespace fuselab::{name};
static Params params_for(int changed) {{ Params params; if (changed) {{ {changes} }} return params; }}
extern "C" std::size_t sizes(int width, int height, int changed, Size* result) {{
  *result = output_size({{width, height}}, params_for(changed));
  return scratch_bytes({{width, height}}, params_for(changed));
}}
extern "C" int run({sample}* in, std::size_t in_pitch, {sample}* out, std::size_t out_pitch, int width, int height,
                   int changed, void* scratch, std::size_t bytes) {{
  const cudaError_t status =
      launch({{in, in_pitch}}, {{out, out_pitch}}, {{width, height}}, nullptr, params_for(changed), {{scratch, bytes}});
  return status != cudaSuccess ? status : cudaDeviceSynchronize();
}}
"""


def build(lab: Lab, case: Case) -> ctypes.CDLL:
    source = lab.folder / f"{case.name}.cu"
    layout = ["--grey"] * (case.channels < 3) + ["--alpha"] * (case.channels % 2 == 0)
    lab.call(
        "export", "--chain", case.chain, "-o", source, "--depth", str(case.depth), "--card", "h100", *layout
    )
    caller = source.with_suffix(".cpp")
    caller.write_text(
        CALLER.format(
            name=case.name,
            sample={8: "std::uint8_t", 16: "std::uint16_t", 32: "float"}[case.depth],
            changes="".join(
                f"params.{key.replace('.', '_')} = {value};" for key, value in case.changes.items()
            ),
        )
    )
    library = source.with_suffix(".so")
    subprocess.run(
        ["nvcc", "-std=c++20", "-Xcompiler=-fPIC", "-shared", source, caller, "-o", library], check=True
    )
    return ctypes.CDLL(str(library))


def differences(lab: Lab, case: Case, library: ctypes.CDLL, size: tuple[int, int], changed: bool) -> str:
    """Empty if the exported code gives the lab's bits, and writes nothing beyond a row's spare pixels."""
    width, height = size
    sample = SAMPLES[case.depth]
    values = np.random.default_rng(width).random((height, width, case.channels))
    pixels = (values * (1 if case.depth == 32 else 2**case.depth)).astype(sample)
    file = lab.folder / f"{case.name}-{width}.npy"
    result = file.with_suffix(".out.npy")
    np.save(file, pixels)
    settings = [f"--set={key}={value}" for key, value in case.changes.items() if changed]
    lab.call("apply", file, "-o", result, "--chain", case.chain, "--depth", str(case.depth), *settings)
    expected = np.atleast_3d(np.load(result))

    per_pixel = 4 if case.channels == 3 else case.channels

    def pitched(columns: int, rows: int, spare_fours: int) -> Any:
        row_bytes = (-(-columns // 4) + spare_fours) * 4 * per_pixel * case.depth // 8
        return cupy.full((rows, row_bytes), UNTOUCHED, np.uint8).view(sample).reshape(rows, -1, per_pixel)

    result_size = (ctypes.c_int * 2)()
    library.sizes.restype = ctypes.c_size_t
    scratch = cupy.empty(library.sizes(width, height, changed, result_size), np.uint8)
    if (result_size[1], result_size[0]) != expected.shape[:2]:
        return f"the result is {result_size[0]}x{result_size[1]}"
    source = pitched(width, height, 0)
    source[:, :width, : case.channels] = cupy.asarray(pixels)
    target = pitched(result_size[0], result_size[1] + 1, 3)
    images = [
        ctypes.c_size_t(number) for image in (source, target) for number in (image.data.ptr, image.strides[0])
    ]
    memory = [ctypes.c_size_t(scratch.data.ptr), ctypes.c_size_t(scratch.size)]
    if status := library.run(*images, width, height, changed, *memory):
        return f"CUDA error {status}"
    found = target.get()
    if (found[:, -12:].view(np.uint8) != UNTOUCHED).any() or (found[-1].view(np.uint8) != UNTOUCHED).any():
        return "it wrote beyond the image"
    inside = np.ascontiguousarray(found[:-1, : result_size[0], : expected.shape[2]])
    wrong = np.count_nonzero(inside.view(np.uint8) != expected.view(np.uint8))
    return f"{wrong} bytes differ" if wrong else ""


def check_bits(lab: Lab, case: Case) -> bool:
    library = build(lab, case)
    good = True
    for size, changed in (((333, 217), False), ((1021, 67), True)):
        problem = differences(lab, case, library, size, changed)
        settings = "changed parameters" if changed and case.changes else "defaults"
        print(
            f"{case.name}, {case.depth}-bit, {size[0]}x{size[1]}, {settings}: {problem or 'same bits'}",
            flush=True,
        )
        good &= not problem
    return good


def build_program(source: Path, flags: list[str]) -> Path:
    program = source.with_name(source.stem + "".join(flags))
    subprocess.run(["nvcc", "-std=c++20", *flags, source, "-o", program], check=True)
    return program


def report_of(program: Path) -> str:
    done = subprocess.run([program], capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def check_catalog_part(lab: Lab, index: int, nodes: list[Node]) -> bool:
    """The results are floats, so that their last bits count."""
    graph = write_graph(lab.folder / f"part{index}.json", nodes)
    source = graph.with_suffix(".cu")
    layout = FORMATS[index % len(FORMATS)]
    lab.call(
        "export", graph, "-o", source, "--main", "--card=h100", f"--size={SIZE}", "--output-depth=32", *layout
    )
    report = report_of(build_program(source, ["-arch=native"]))
    same = report.count("has the lab's bits")
    summary = f"catalog, part {index}, {' '.join(layout)}: {same} of {len(nodes)} nodes give the same bits"
    print(summary if same == len(nodes) else f"{summary}\n{report}", flush=True)
    return same == len(nodes)


def check_time(name: str, program: Path, lab_us: float) -> bool:
    report = report_of(program)
    us = float(re.findall(r"([\d.]+) us", report)[0])
    print(
        f"denoise, {name}: {report.splitlines()[0]} {us} us, and {lab_us:.1f} in the lab: {us / lab_us:.3f}"
    )
    return "has the lab's bits" in report and us <= SLOWEST_RATIO * lab_us


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="fuselab-cli")
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(parser.parse_args().program.resolve(), Path(folder), "cuda", 120)
        # Whatever times or tunes has the GPU to itself: before the pool, or after it.
        lab_us = next(run["us"] for run in lab.call("bench", "denoise")["results"] if run["mode"] == "fused")
        timed = lab.folder / "timed.cu"
        lab.call("export", "--chain", DENOISE, "-o", timed, "--main")
        nodes = exportable_nodes(lab.program, lab.folder)
        with ThreadPoolExecutor(CATALOG_PARTS + len(CASES) + len(TIMED_BUILDS)) as pool:
            checks = [
                pool.submit(check_catalog_part, lab, index, nodes[index::CATALOG_PARTS])
                for index in range(CATALOG_PARTS)
            ]
            checks += [pool.submit(check_bits, lab, case) for case in CASES]
            programs = {
                name: pool.submit(build_program, timed, flags) for name, flags in TIMED_BUILDS.items()
            }
        results = [check_time(name, program.result(), lab_us) for name, program in programs.items()]
        results += [check.result() for check in checks]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
