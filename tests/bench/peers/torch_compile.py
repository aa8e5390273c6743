"""torch.compile, replayed from a CUDA graph."""

import time
from typing import Any

import torch
from workloads import Workload, as_bytes, as_words

from peers import Setup, Unavailable, Variant, Variants
from peers.array_math import ArrayMath, Plane


class TorchMath(ArrayMath):
    def cast(self, plane: Plane, dtype: Any) -> Plane:
        return plane.to(dtype)

    def pad(self, plane: Plane, rx: int, ry: int) -> Plane:
        return torch.nn.functional.pad(plane[None], (rx, rx, ry, ry), mode="replicate")[0]


def variants(workload: Workload, setup: Setup) -> Variants:
    if not torch.cuda.is_available():
        raise Unavailable("PyTorch sees no GPU")
    if workload.name == "denoise":
        raise Unavailable("not run; a trial had not finished compiling after three minutes")

    def make() -> Variant:
        inputs = [torch.from_numpy(as_words(image)).cuda() for image in setup.lab.inputs(workload)]
        compiled = torch.compile(TorchMath(torch).function_for(workload.name), dynamic=False)
        start = time.perf_counter()
        pixels = as_bytes(compiled(inputs[0]).cpu().numpy())
        first_call_s = time.perf_counter() - start

        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            # Each has its own memory while all are kept, so the writes miss the cache too.
            outputs = [compiled(image) for image in inputs]

        # The graph holds bare addresses, so the function holds what they point to.
        def run(_kept: object = (compiled, inputs, outputs)) -> None:
            graph.replay()

        return Variant(run, torch.cuda.synchronize, pixels, first_call_s=first_call_s)

    return {f"PyTorch {torch.__version__}": make}
