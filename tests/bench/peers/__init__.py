"""What a user might pick in place of the lab: one module for each.

A module's `variants(workload, setup)` gives, by label, a function that prepares
one way of doing the workload. The quickest of those with the right pixels counts.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lab import Lab
from workloads import IMAGE_SETS, Pixels


@dataclass(frozen=True)
class Peer:
    name: str
    title: str
    module: str
    backend: str = "cuda"  # The lab's back end that it is compared with.
    compiles_slowly: bool = False  # So each workload gets a process of its own.


PEERS = (
    Peer("copy", "Copying the bytes", "copy_floor"),
    Peer("hand", "Hand-tuned kernel", "yardsticks"),
    Peer("composed", "Generic filters and glue", "yardsticks"),
    Peer("halide", "Halide", "halide_schedules"),
    Peer("npp", "NPP", "npp_calls"),
    Peer("torch", "torch.compile", "torch_compile", compiles_slowly=True),
    Peer("jax", "JAX", "jax_jit"),
    Peer("opencv", "OpenCV, float32", "opencv_calls", backend="cpu"),
)


@dataclass(frozen=True)
class Setup:
    peer: Peer
    lab: Lab
    halide: Path | None
    yardsticks: Path | None


@dataclass(frozen=True)
class Variant:
    run: Callable[[], object]  # Starts the work on `images` images.
    wait: Callable[[], object]
    pixels: Pixels | None  # Of the first image. None where there is nothing to check.
    images: int = IMAGE_SETS
    chain: str = ""  # What it computes, if that is only a part of the workload.
    deviation: str = ""  # How its definition departs from the lab's, if it does.
    first_call_s: float | None = None


Variants = dict[str, Callable[[], Variant]]


class Unavailable(Exception):
    """The peer cannot do this here. That is reported, and is no failure."""
