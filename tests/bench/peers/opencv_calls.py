"""OpenCV in float32, on all cores, with every buffer allocated beforehand."""

from itertools import cycle
from typing import Any

import cv2
import numpy as np
from workloads import CONTRAST, GAIN, GAMMA, LUMA, Pixels, Workload

from peers import Setup, Variant, Variants

CLAMP = cv2.BORDER_REPLICATE
DEVIATIONS = {
    "denoise": "its bilateral has 29 taps, not 49, and adds the channels' differences",
    "upscale": "its bicubic has a = -0.75, not -0.5",
}


class Filters:
    def __init__(self) -> None:
        self.buffers: dict[str, Pixels] = {}

    def into(self, name: str, function: Any, *arguments: Any, **options: Any) -> Pixels:
        """Calls the function with the buffer that it filled last time: fresh pages are slow."""
        self.buffers[name] = function(*arguments, dst=self.buffers.get(name), **options)
        return self.buffers[name]

    def run(self, workload: str, rgba: Pixels) -> Pixels:
        rgb = self.into("rgb", cv2.cvtColor, rgba, cv2.COLOR_RGBA2RGB)
        floats = self.into("floats", cv2.multiply, rgb, (1.0,) * 4, scale=1 / 255, dtype=cv2.CV_32F)
        result = getattr(self, workload)(floats)
        # This conversion takes the absolute value, so what is below zero goes first.
        cv2.threshold(result, 0, 0, cv2.THRESH_TOZERO, dst=result)
        packed = self.into("packed", cv2.convertScaleAbs, result, alpha=255)
        code = cv2.COLOR_GRAY2RGBA if packed.ndim == 2 else cv2.COLOR_RGB2RGBA
        return self.into("rgba", cv2.cvtColor, packed, code)

    def tone(self, v: Pixels) -> Pixels:
        cv2.threshold(v, 0, 0, cv2.THRESH_TOZERO, dst=v)
        curved = self.into("curved", cv2.pow, v, GAMMA)
        # The gain moves through the power, and shares a pass with the contrast.
        gain, offset = GAIN**GAMMA * CONTRAST, 0.5 - 0.5 * CONTRAST
        return cv2.addWeighted(curved, gain, curved, 0, offset, dst=curved)

    def unsharp(self, v: Pixels) -> Pixels:
        soft = self.into("soft", cv2.GaussianBlur, v, (13, 13), 2, borderType=CLAMP)
        return self.tone(cv2.addWeighted(v, 2, soft, -1, 0, dst=v))

    def edges(self, v: Pixels) -> Pixels:
        grey = self.into("grey", cv2.transform, v, np.array([LUMA], np.float32))
        soft = self.into("soft", cv2.GaussianBlur, grey, (5, 5), 1, borderType=CLAMP)
        gx = self.into("gx", cv2.Sobel, soft, -1, 1, 0, borderType=CLAMP)
        gy = self.into("gy", cv2.Sobel, soft, -1, 0, 1, borderType=CLAMP)
        return cv2.magnitude(gx, gy, grey)

    def denoise(self, v: Pixels) -> Pixels:
        clean = self.into("clean", cv2.medianBlur, v, 3)
        return self.tone(self.into("smooth", cv2.bilateralFilter, clean, 7, 0.1, 2, borderType=CLAMP))

    def upscale(self, v: Pixels) -> Pixels:
        size = (2 * v.shape[1], 2 * v.shape[0])
        return self.tone(self.into("large", cv2.resize, v, size, interpolation=cv2.INTER_CUBIC))


def variants(workload: Workload, setup: Setup) -> Variants:
    def make() -> Variant:
        filters, inputs = Filters(), cycle(setup.lab.inputs(workload))

        def run() -> Pixels:
            return filters.run(workload.name, next(inputs))

        return Variant(
            run,
            lambda: None,
            run().copy(),
            images=1,
            deviation=DEVIATIONS.get(workload.name, ""),
        )

    return {f"version {cv2.__version__}, {cv2.getNumThreads()} threads": make}
