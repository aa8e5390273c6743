"""Halide: builds halide_pipelines.cpp into a library, and calls each schedule in it.

The library holds Halide's runtime, so the machine that runs it needs no Halide.
"""

import ctypes
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from workloads import GAMMA, HEIGHT, WIDTH, Pixels, Workload

from peers import Setup, Unavailable, Variant, Variants

# Halide emits PTX, which the driver compiles for any later card.
TARGET = "x86-64-linux-cuda-cuda_capability_80"
LIBRARY, INDEX = "libpipelines.so", "schedules.txt"


def build(folder: Path, target: str = TARGET) -> None:
    headers = sorted(Path("/usr/include").glob("halide*/Halide.h"))
    if not headers:
        raise Unavailable("Halide is not installed; on Debian 12 it is libhalide14-0-dev")
    include = headers[-1].parent
    compiler = os.environ.get("CXX", "c++")
    source = Path(__file__).with_name("halide_pipelines.cpp")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as objects:
        generator = Path(objects) / "generator"
        halide = ["-isystem", str(include), f"-l{include.name.capitalize()}"]
        subprocess.run([compiler, "-std=c++17", source, *halide, "-o", generator], check=True)
        index = subprocess.check_output([generator, objects, target], text=True)
        link = [compiler, "-shared", "-Wl,--no-undefined", "-o", str(folder / LIBRARY)]
        subprocess.run([*link, *Path(objects).glob("*.o"), "-ldl", "-lpthread"], check=True)
    (folder / INDEX).write_text(index)


class Dimension(ctypes.Structure):
    """halide_dimension_t"""

    _fields_ = tuple((name, ctypes.c_int32) for name in ("min", "extent", "stride", "flags"))


class Buffer(ctypes.Structure):
    """halide_buffer_t"""

    _fields_ = (
        ("device", ctypes.c_uint64),
        ("device_interface", ctypes.c_void_p),
        ("host", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("type_code", ctypes.c_uint8),
        ("type_bits", ctypes.c_uint8),
        ("type_lanes", ctypes.c_uint16),
        ("dimensions", ctypes.c_int32),
        ("dim", ctypes.POINTER(Dimension)),
        ("padding", ctypes.c_void_p),
    )


HOST_DIRTY = 1
UINT32 = (1, 32, 1)


class Image:
    """RGBA8 pixels as Halide's 32-bit words. Halide uploads them at their first use."""

    def __init__(self, pixels: Pixels) -> None:
        height, width, _ = pixels.shape
        self.pixels = pixels
        self.shape = (Dimension * 2)(Dimension(0, width, 1, 0), Dimension(0, height, width, 0))
        self.buffer = Buffer(0, None, pixels.ctypes.data, HOST_DIRTY, *UINT32, 2, self.shape)
        self.pointer = ctypes.pointer(self.buffer)


def print_error(_context: int | None, message: bytes) -> None:
    """Halide's own handler aborts, which would lose the other schedules too."""
    print("Halide:", message.decode(errors="replace"), flush=True)


ERROR_HANDLER = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p)(print_error)


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(f"Halide returned error {status}")


def variants(workload: Workload, setup: Setup) -> Variants:
    if setup.halide is None:
        raise Unavailable("not run; see --prepare-halide and --halide")
    library = ctypes.CDLL(str(setup.halide.resolve() / LIBRARY))
    library.halide_set_error_handler(ERROR_HANDLER)
    inputs = [Image(pixels) for pixels in setup.lab.inputs(workload)]
    outputs = [Image(np.zeros((HEIGHT, WIDTH, 4), np.uint8)) for _ in inputs]
    gamma = ctypes.c_float(GAMMA)

    def make(function: str) -> Variant:
        pipeline = library[function]

        def run() -> None:
            for source, target in zip(inputs, outputs, strict=True):
                check(pipeline(source.pointer, gamma, target.pointer))

        def wait() -> None:
            if outputs[-1].buffer.device:
                check(library.halide_device_sync(None, outputs[-1].pointer))

        # Wiped, so that the last schedule's pixels cannot pass for this one's.
        first = outputs[0]
        first.pixels.fill(0)
        first.buffer.flags = HOST_DIRTY
        run()
        check(library.halide_copy_to_host(None, first.pointer))
        return Variant(run, wait, first.pixels.copy())

    schedules = [line.split(" ", 1) for line in (setup.halide / INDEX).read_text().splitlines()]
    return {
        label: partial(make, function)
        for function, label in schedules
        if function.startswith(f"{workload.name}_")
    }
