"""Kernels written by hand for these very workloads, from the folder that --yardsticks names.

Each takes (input, output, width, height, gamma, 13 Gaussian taps) and 256 threads a block.
"""

import math
from functools import cache, partial
from pathlib import Path
from typing import Any

import cupy as cp
import numpy as np
from workloads import GAMMA, HEIGHT, WIDTH, Workload, gaussian_taps

from peers import Setup, Unavailable, Variant, Variants
from peers.device_images import DeviceImages

THREADS = 256


def tiles(width: int, height: int) -> tuple[int, ...]:
    return math.ceil(WIDTH / width), math.ceil(HEIGHT / height)


# By file, each kernel's grid. A kernel's name starts with its workload's.
GRIDS: dict[str, dict[str, tuple[int, ...]]] = {
    "hand": {
        "tone": (math.ceil(WIDTH * HEIGHT / (4 * THREADS)),),
        "unsharp": tiles(116, 24),
        "edges": tiles(120, 32),
        "denoise": tiles(32, 32),
    },
    "composed": {
        "tone_composed": tiles(64, 16),
        "unsharp_composed": tiles(32, 32),
        "unsharp_direct": tiles(64, 24),
        "edges_composed": tiles(64, 32),
        "denoise_composed": tiles(32, 32),
    },
}
OPTIONS = {"hand": ("-std=c++17",), "composed": ("-std=c++17", "--fmad=false")}


@cache
def module_of(file: Path) -> Any:
    return cp.RawModule(code=file.read_text(), options=OPTIONS[file.stem])


def variants(workload: Workload, setup: Setup) -> Variants:
    if setup.yardsticks is None:
        raise Unavailable("not run; see --yardsticks")
    module = module_of(setup.yardsticks / f"{setup.peer.name}.cu")
    grids = GRIDS[setup.peer.name]
    images = DeviceImages(setup.lab.inputs(workload))

    # CuPy passes a record of one element by value.
    taps = np.zeros(1, [("weights", np.float32, 13)])
    weights = gaussian_taps(1, 2) if workload.name == "edges" else gaussian_taps(2, 6)
    taps["weights"][0, : len(weights)] = weights
    arguments = (np.int32(WIDTH), np.int32(HEIGHT), np.float32(GAMMA), taps)

    def make(name: str) -> Variant:
        kernel = module.get_function(name)
        return images.replayed(
            lambda source, target: kernel(grids[name], (THREADS,), (source, target, *arguments))
        )

    return {f"kernel `{name}`": partial(make, name) for name in grids if name.startswith(workload.name)}
