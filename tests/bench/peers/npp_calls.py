"""NVIDIA's NPP, through ctypes, on 8-bit images.

NPP fuses nothing, so a workload's main filters alone are timed: a bound from below.
"""

import ctypes
import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import cupy as cp
import numpy as np
from workloads import (
    CONTRAST,
    GAIN,
    GAMMA,
    HEIGHT,
    LUMA,
    SMOOTH,
    WIDTH,
    Pixels,
    Workload,
    gaussian_taps,
)

from peers import Setup, Unavailable, Variant, Variants
from peers.device_images import DeviceImages, Launch

BORDER_REPLICATE, INTER_CUBIC, MASK_3_X_3, NORM_L2 = 2, 4, 200, 2


class Pair(ctypes.Structure):
    """NppiSize or NppiPoint"""

    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class Rect(ctypes.Structure):
    """NppiRect"""

    _fields_ = tuple((name, ctypes.c_int) for name in ("x", "y", "width", "height"))


class StreamContext(ctypes.Structure):
    """NppStreamContext"""

    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("device", ctypes.c_int),
        ("multiprocessors", ctypes.c_int),
        ("threads_a_multiprocessor", ctypes.c_int),
        ("threads_a_block", ctypes.c_int),
        ("shared_bytes_a_block", ctypes.c_size_t),
        ("major", ctypes.c_int),
        ("minor", ctypes.c_int),
        ("stream_flags", ctypes.c_uint),
        ("reserved", ctypes.c_int),
    )


SIZE, ORIGIN = Pair(WIDTH, HEIGHT), Pair(0, 0)


@cache
def default_stream() -> StreamContext:
    card = cp.cuda.runtime.getDeviceProperties(0)
    limits = (
        "multiProcessorCount",
        "maxThreadsPerMultiProcessor",
        "maxThreadsPerBlock",
        "sharedMemPerBlock",
    )
    return StreamContext(None, 0, *(card[name] for name in (*limits, "major", "minor")))


@cache
def library(name: str) -> ctypes.CDLL:
    toolkit = Path(os.environ.get("CUDA_PATH", "/usr/local/cuda"))
    file = f"lib{name}.so"
    in_toolkit = [
        *toolkit.glob(f"lib*/{file}*"),
        *toolkit.glob(f"targets/*/lib/{file}*"),
    ]
    for candidate in (*in_toolkit, file, f"{file}.13", f"{file}.12"):
        try:
            return ctypes.CDLL(str(candidate))
        except OSError:
            continue
    raise Unavailable(f"{file} was not found; set CUDA_PATH to the CUDA Toolkit's folder")


def call(part: str, function: str, *arguments: Any) -> None:
    status = getattr(library(part), f"{function}_Ctx")(*arguments, default_stream())
    if status < 0:  # Above zero are warnings.
        raise RuntimeError(f"{function} returned status {status}")


def address(array: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.data.ptr)


def rows(image: Any) -> tuple[ctypes.c_void_p, int]:
    return address(image), image.strides[0]


def stencil(function: str, source: Any, target: Any, *arguments: Any) -> None:
    call(
        "nppif",
        function,
        *rows(source),
        SIZE,
        ORIGIN,
        *rows(target),
        SIZE,
        *arguments,
        BORDER_REPLICATE,
    )


def queued(images: DeviceImages, launch: Launch, chain: str = "", deviation: str = "") -> Variant:
    """Launched directly, not from a graph: each call outlasts Python's share of it."""
    pixels = images.first_result(launch).clip(0, 255)
    run = partial(images.launch_all, launch)
    return Variant(run, cp.cuda.Device().synchronize, pixels, chain=chain, deviation=deviation)


def tone(inputs: list[Pixels]) -> Variants:
    images = DeviceImages(inputs)
    curve = ((np.arange(256) / 255 * GAIN) ** GAMMA - 0.5) * CONTRAST + 0.5
    table = cp.asarray(np.rint(curve.clip(0, 1) * 255).astype(np.uint8))

    def look_up(layout: str, source: Any, target: Any) -> None:
        tables = (ctypes.c_void_p * 4)(*[table.data.ptr] * 4)
        call(
            "nppicc",
            f"nppiLUTPalette_8u_{layout}",
            *rows(source),
            *rows(target),
            SIZE,
            tables,
            8,
        )

    return {
        f"a table of 256 values, {layout}": partial(queued, images, partial(look_up, layout))
        for layout in ("C4R", "AC4R")
    }


def unsharp(inputs: list[Pixels]) -> Variants:
    images = DeviceImages(inputs)
    taps = cp.asarray(np.array(gaussian_taps(2, 6), np.float32))
    between = cp.empty_like(images.outputs[0])

    def in_one_call(source: Any, target: Any) -> None:
        stencil("nppiFilterGaussAdvancedBorder_8u_C4R", source, target, 13, address(taps))

    def in_two_calls(source: Any, target: Any) -> None:
        stencil("nppiFilterRowBorder32f_8u_C4R", source, between, address(taps), 13, 6)
        stencil("nppiFilterColumnBorder32f_8u_C4R", between, target, address(taps), 13, 6)

    blur = partial(
        queued,
        images,
        chain="gaussian sigma=2 radius=6",
        deviation="8 bits between its passes",
    )
    return {
        "GaussAdvanced": partial(blur, in_one_call),
        "a row and a column filter": partial(blur, in_two_calls),
    }


def edges(inputs: list[Pixels]) -> Variants:
    images = DeviceImages(inputs, (HEIGHT, WIDTH), np.int16)
    taps = cp.asarray(np.array(gaussian_taps(1, 2), np.float32))
    grey, between, soft = (cp.empty((HEIGHT, WIDTH), np.uint8) for _ in range(3))
    luma = (ctypes.c_float * 3)(*LUMA)
    unwanted = (None, 0)

    def launch(source: Any, target: Any) -> None:
        call(
            "nppicc",
            "nppiColorToGray_8u_AC4C1R",
            *rows(source),
            *rows(grey),
            SIZE,
            luma,
        )
        # GaussAdvanced is up to 19 levels off on one channel, so the passes are separate calls.
        stencil("nppiFilterRowBorder32f_8u_C1R", grey, between, address(taps), 5, 2)
        stencil("nppiFilterColumnBorder32f_8u_C1R", between, soft, address(taps), 5, 2)
        x_y_magnitude_angle = (*unwanted, *unwanted, *rows(target), *unwanted)
        how = (SIZE, MASK_3_X_3, NORM_L2, BORDER_REPLICATE)
        call(
            "nppif",
            "nppiGradientVectorSobelBorder_8u16s_C1R",
            *rows(soft),
            SIZE,
            ORIGIN,
            *x_y_magnitude_angle,
            *how,
        )

    return {
        "four calls": partial(
            queued,
            images,
            launch,
            deviation="8 bits between filters, and 16-bit grey out",
        )
    }


def denoise(inputs: list[Pixels]) -> Variants:
    """Its bilateral filter takes three channels, so the median gets or leaves three."""
    shape = (HEIGHT, WIDTH, 3)
    mask, centre = Pair(3, 3), Pair(1, 1)
    rgb, rgba = cp.empty(shape, np.uint8), cp.empty((HEIGHT, WIDTH, 4), np.uint8)
    variances = ctypes.c_float((0.1 * 255) ** 2), ctypes.c_float(2**2)

    def make(channels: int) -> Variant:
        layout = f"8u_C{channels}R"
        needed = ctypes.c_uint(0)
        call(
            "nppif",
            f"nppiFilterMedianBorderGetBufferSize_{layout}",
            SIZE,
            mask,
            ctypes.byref(needed),
            BORDER_REPLICATE,
        )
        scratch = cp.empty(max(needed.value, 1), np.uint8)

        def launch(source: Any, target: Any) -> None:
            stencil(
                f"nppiFilterMedianBorder_{layout}",
                source,
                rgba if channels == 4 else rgb,
                mask,
                centre,
                address(scratch),
            )
            if channels == 4:
                call(
                    "nppidei",
                    "nppiSwapChannels_8u_C4C3R",
                    *rows(rgba),
                    *rows(rgb),
                    SIZE,
                    (ctypes.c_int * 3)(0, 1, 2),
                )
            stencil("nppiFilterBilateralGaussBorder_8u_C3R", rgb, target, 3, 1, *variances)

        images = DeviceImages([image[..., :channels] for image in inputs], shape)
        return queued(images, launch, SMOOTH, "its own bilateral weights, and RGB8 out")

    return {"from RGB8": partial(make, 3), "from RGBA8": partial(make, 4)}


def upscale(inputs: list[Pixels]) -> Variants:
    images = DeviceImages(inputs)
    height, width, _ = inputs[0].shape
    small, large = (
        (Pair(width, height), Rect(0, 0, width, height)),
        (SIZE, Rect(0, 0, WIDTH, HEIGHT)),
    )

    def launch(source: Any, target: Any) -> None:
        call(
            "nppig",
            "nppiResize_8u_C4R",
            *rows(source),
            *small,
            *rows(target),
            *large,
            INTER_CUBIC,
        )

    return {"Resize": partial(queued, images, launch, "resize 2 method=bicubic", "its own cubic")}


def variants(workload: Workload, setup: Setup) -> Variants:
    library("nppc")  # The other parts need it, and it may lie outside the loader's path.
    by_name: dict[str, Callable[[list[Pixels]], Variants]] = {
        f.__name__: f for f in (tone, unsharp, edges, denoise, upscale)
    }
    return by_name[workload.name](setup.lab.inputs(workload))
