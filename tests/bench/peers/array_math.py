"""The workloads as whole-array arithmetic, which both torch.compile and JAX can trace.

An image is a list of (H, W) float32 planes. A window is made of shifted slices, as
those fuse, and library convolutions do not.
"""

from collections.abc import Callable
from typing import Any

from workloads import CONTRAST, GAIN, GAMMA, LUMA, gaussian_taps

Plane = Any
Window = Callable[[int, int], Plane]  # Takes dx and dy.

OPAQUE = -(1 << 24)  # 0xff000000, as an int32.
WIDE_TAPS, NARROW_TAPS = gaussian_taps(2, 6), gaussian_taps(1, 2)
CATMULL_ROM = [-0.0234375, 0.2265625, 0.8671875, -0.0703125]


class ArrayMath:
    """For a library with NumPy's names. Another overrides `cast` and `pad`."""

    def __init__(self, library: Any) -> None:
        self.xp = library

    def cast(self, plane: Plane, dtype: Any) -> Plane:
        return plane.astype(dtype)

    def pad(self, plane: Plane, rx: int, ry: int) -> Plane:
        return self.xp.pad(plane, ((ry, ry), (rx, rx)), mode="edge")

    def function_for(self, workload: str) -> Callable[[Plane], Plane]:
        """From (H, W) int32 words of RGBA8, to the same."""
        xp, filters = self.xp, getattr(self, workload)

        def run(words: Plane) -> Plane:
            rgb = [self.cast((words >> shift) & 255, xp.float32) * (1 / 255) for shift in (0, 8, 16)]
            r, g, b = [self.cast(xp.clip(v, 0, 1) * 255 + 0.5, xp.int32) for v in filters(rgb)]
            return r | (g << 8) | (b << 16) | OPAQUE

        return run

    def window(self, plane: Plane, rx: int, ry: int) -> Window:
        height, width = plane.shape
        padded = self.pad(plane, rx, ry)
        return lambda dx, dy: padded[ry + dy : ry + dy + height, rx + dx : rx + dx + width]

    def blur(self, plane: Plane, taps: list[float]) -> Plane:
        radius = len(taps) // 2
        row = self.window(plane, radius, 0)
        across = sum(tap * row(i - radius, 0) for i, tap in enumerate(taps))
        column = self.window(across, 0, radius)
        return sum(tap * column(0, i - radius) for i, tap in enumerate(taps))

    def median(self, plane: Plane) -> Plane:
        low, high = self.xp.minimum, self.xp.maximum

        def middle(a: Plane, b: Plane, c: Plane) -> Plane:
            return high(low(a, b), low(high(a, b), c))

        at = self.window(plane, 1, 1)
        rows = [(at(-1, dy), at(0, dy), at(1, dy)) for dy in (-1, 0, 1)]
        lows = [low(low(a, b), c) for a, b, c in rows]
        highs = [high(high(a, b), c) for a, b, c in rows]
        return middle(
            high(high(lows[0], lows[1]), lows[2]),
            middle(*[middle(*row) for row in rows]),
            low(low(highs[0], highs[1]), highs[2]),
        )

    def bilateral(self, rgb: list[Plane], radius: int, sigma_space: float, sigma_range: float) -> list[Plane]:
        windows = [self.window(plane, radius, radius) for plane in rgb]
        sums: list[Plane] = [0, 0, 0]
        weights: Plane = 0
        for dy in range(-radius, radius + 1):
            for dx in range(-radius, radius + 1):
                near = [at(dx, dy) for at in windows]
                colour2 = sum((near[c] - rgb[c]) ** 2 for c in range(3))
                by_distance = (dx * dx + dy * dy) * (-0.5 / sigma_space**2)
                weight = self.xp.exp(colour2 * (-0.5 / sigma_range**2) + by_distance)
                sums = [sums[c] + weight * near[c] for c in range(3)]
                weights = weights + weight
        return [total / weights for total in sums]

    def doubled(self, plane: Plane) -> Plane:
        def even_and_odd(at: Callable[[int], Plane]) -> list[Plane]:
            return [sum(tap * at(sign * (i - 2)) for i, tap in enumerate(CATMULL_ROM)) for sign in (1, -1)]

        height, width = plane.shape
        row = self.window(plane, 2, 0)
        wide = self.xp.stack(even_and_odd(lambda d: row(d, 0)), 2).reshape(height, 2 * width)
        column = self.window(wide, 0, 2)
        return self.xp.stack(even_and_odd(lambda d: column(0, d)), 1).reshape(2 * height, 2 * width)

    def tone(self, rgb: list[Plane]) -> list[Plane]:
        return [(self.xp.clip(v * GAIN, 0, None) ** GAMMA - 0.5) * CONTRAST + 0.5 for v in rgb]

    def unsharp(self, rgb: list[Plane]) -> list[Plane]:
        return self.tone([2 * v - self.blur(v, WIDE_TAPS) for v in rgb])

    def edges(self, rgb: list[Plane]) -> list[Plane]:
        grey = LUMA[0] * rgb[0] + LUMA[1] * rgb[1] + LUMA[2] * rgb[2]
        at = self.window(self.blur(grey, NARROW_TAPS), 1, 1)
        gx = at(1, -1) - at(-1, -1) + 2 * (at(1, 0) - at(-1, 0)) + at(1, 1) - at(-1, 1)
        gy = at(-1, 1) - at(-1, -1) + 2 * (at(0, 1) - at(0, -1)) + at(1, 1) - at(1, -1)
        return [self.xp.sqrt(gx * gx + gy * gy)] * 3

    def denoise(self, rgb: list[Plane]) -> list[Plane]:
        return self.tone(self.bilateral([self.median(v) for v in rgb], 3, 2, 0.1))

    def upscale(self, rgb: list[Plane]) -> list[Plane]:
        return self.tone([self.doubled(v) for v in rgb])
