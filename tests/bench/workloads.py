"""The workloads and their input. Each reads opaque RGBA8 and writes 3840x2160 RGBA8."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[Any]

WIDTH, HEIGHT = 3840, 2160
# Inputs and outputs take turns, so that none is still in the cache when it is next used.
IMAGE_SETS = 6

GAIN, GAMMA, CONTRAST = 1.1, 0.8, 1.2
LUMA = (0.2126, 0.7152, 0.0722)
TONE = f"brightness {GAIN} | gamma {GAMMA} | contrast {CONTRAST}"
SMOOTH = "median 1 | bilateral radius=3 sigma_space=2 sigma_range=0.1"


@dataclass(frozen=True)
class Workload:
    name: str
    chain: str
    width: int = WIDTH  # Of the input.
    height: int = HEIGHT

    def input_file(self, folder: Path) -> Path:
        return folder / f"input_{self.width}x{self.height}.npy"


WORKLOADS = (
    Workload("tone", TONE),
    Workload("unsharp", f"unsharp sigma=2 radius=6 amount=1 | {TONE}"),
    Workload("edges", "luma | gaussian sigma=1 radius=2 | sobel"),
    Workload("denoise", f"{SMOOTH} | {TONE}"),
    Workload("upscale", f"resize 2 method=bicubic | {TONE}", WIDTH // 2, HEIGHT // 2),
)


def write_input(workload: Workload, folder: Path) -> None:
    """Slow waves under noise, so that no filter meets a flat or a clipped image."""
    if workload.input_file(folder).exists():
        return
    y, x = np.ogrid[: workload.height, : workload.width]
    shape = (workload.height, workload.width)
    random = np.random.default_rng(1)
    image = np.full((*shape, 4), 255, np.uint8)
    for channel, (across, down) in enumerate([(37, 53), (48, 46), (59, 39)]):
        waves = 128 + 90 * np.sin(x / across) * np.cos(y / down)
        image[..., channel] = (waves + random.normal(0, 15, shape)).clip(0, 255)
    np.save(workload.input_file(folder), image)


@cache
def input_images(file: Path) -> list[Pixels]:
    """The (H, W, 4) image in the file, and shifted copies of it."""
    image = np.load(file)
    return [np.roll(image, 97 * i, axis=1) for i in range(IMAGE_SETS)]


def as_words(image: Pixels) -> Pixels:
    """(H, W) int32, one word a pixel: the form that compilers handle best."""
    return image.view(np.int32)[..., 0]


def as_bytes(words: Pixels) -> Pixels:
    return np.ascontiguousarray(words).view(np.uint8).reshape(*words.shape, 4)


def gaussian_taps(sigma: float, radius: int) -> list[float]:
    bell = [math.exp(-d * d / (2 * sigma * sigma)) for d in range(-radius, radius + 1)]
    area = sum(bell)
    return [weight / area for weight in bell]
