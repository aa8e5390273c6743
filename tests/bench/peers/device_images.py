"""Inputs and outputs on the GPU, for the peers that CuPy launches."""

from collections.abc import Callable
from typing import Any

import cupy as cp
import numpy as np
from workloads import HEIGHT, WIDTH, Pixels

from peers import Variant

Launch = Callable[[Any, Any], object]  # Takes an input and an output.


class DeviceImages:
    def __init__(
        self,
        inputs: list[Pixels],
        output: tuple[int, ...] = (HEIGHT, WIDTH, 4),
        dtype: Any = np.uint8,
    ) -> None:
        self.inputs = [cp.asarray(np.ascontiguousarray(image)) for image in inputs]
        self.outputs = [cp.zeros(output, dtype) for _ in inputs]

    def launch_all(self, launch: Launch) -> None:
        for source, target in zip(self.inputs, self.outputs, strict=True):
            launch(source, target)

    def first_result(self, launch: Launch) -> Pixels:
        # Wiped, so that the last variant's pixels cannot pass for this one's.
        self.outputs[0].fill(0)
        self.launch_all(launch)
        cp.cuda.Device().synchronize()
        return self.outputs[0].get()

    def replayed(self, launch: Launch, checked: bool = True) -> Variant:
        """Replays the launches from a CUDA graph, which takes Python out of the time."""
        pixels = self.first_result(launch)  # Also compiles, which a capture cannot.
        stream = cp.cuda.Stream(non_blocking=True)
        with stream:
            stream.begin_capture()
            self.launch_all(launch)
            graph = stream.end_capture()

        # The graph holds bare addresses, so the function holds what they point to.
        def run(_kept: object = (self, launch)) -> None:
            graph.launch(stream)

        return Variant(run, stream.synchronize, pixels if checked else None)
