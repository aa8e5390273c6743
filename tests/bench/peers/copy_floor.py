"""The floor: reading a workload's input and writing its output, with no arithmetic."""

from functools import partial
from typing import Any

import cupy as cp
import numpy as np
from workloads import HEIGHT, WIDTH, Workload

from peers import Setup, Variants
from peers.device_images import DeviceImages

# Each thread reads 16 bytes once, and writes them until the output is full.
SOURCE = """
extern "C" __global__ void copy_bytes(const uint4* in, uint4* out, int read, int written) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= read) return;
  const uint4 pixels = in[i];
  for (int to = i; to < written; to += read) out[to] = pixels;
}
"""


def variants(workload: Workload, setup: Setup) -> Variants:
    images = DeviceImages(setup.lab.inputs(workload))
    kernel = cp.RawKernel(SOURCE, "copy_bytes")
    read, written = workload.width * workload.height // 4, WIDTH * HEIGHT // 4

    def launch(threads: int, source: Any, target: Any) -> None:
        blocks = (read + threads - 1) // threads
        kernel((blocks,), (threads,), (source, target, np.int32(read), np.int32(written)))

    return {
        f"{threads} threads a block": partial(images.replayed, partial(launch, threads), checked=False)
        for threads in (128, 256, 512)
    }
