"""Checks one variant's pixels against the lab's, and times it."""

import math
import statistics
import time
from dataclasses import dataclass

import numpy as np
from peers import Variant
from workloads import Pixels

# In 8-bit levels. Float results that all but agree may still round to neighbours.
MOST_ROUNDING_ERROR = 1
# For a peer with another definition. Leaving the noise unfiltered is off by about 10.
MOST_MEAN_DEVIATION = 3.0

SAMPLES = 7
LEAST_SAMPLE_S = 0.01


@dataclass
class Result:
    peer: str
    workload: str
    label: str = ""
    us: float | None = None
    problem: str = ""  # Why there is no time.
    failed: bool = False  # As opposed to being unavailable.
    max_error: int | None = None
    mean_error: float = 0
    chain: str = ""
    deviation: str = ""
    first_call_s: float | None = None

    @property
    def pixels_agree(self) -> bool:
        if self.max_error is None or self.max_error <= MOST_ROUNDING_ERROR:
            return True
        return bool(self.deviation) and self.mean_error <= MOST_MEAN_DEVIATION


def pixel_errors(pixels: Pixels, reference: Pixels) -> tuple[int, float]:
    """The largest and the mean difference in colour. Grey is spread to match colour."""
    ours, theirs = (np.atleast_3d(image)[..., :3] for image in (reference, pixels))
    errors = np.abs(ours.astype(np.int16) - theirs)
    return int(errors.max()), float(errors.mean())


def median_us(variant: Variant) -> float:
    """The time for one image. Waiting costs microseconds, so quick runs come in batches."""

    def seconds_for(runs: int) -> float:
        variant.wait()
        start = time.perf_counter()
        for _ in range(runs):
            variant.run()
        variant.wait()
        return (time.perf_counter() - start) / runs

    seconds_for(1)  # The first run may allocate or upload.
    runs = math.ceil(LEAST_SAMPLE_S / seconds_for(1))
    return statistics.median(seconds_for(runs) for _ in range(SAMPLES)) * 1e6 / variant.images
