"""JAX's jit."""

import os
import time

import jax
import jax.numpy as jnp
import numpy as np
from workloads import Workload, as_bytes, as_words

from peers import Setup, Unavailable, Variant, Variants
from peers.array_math import ArrayMath, Plane


def variants(workload: Workload, setup: Setup) -> Variants:
    # At its first use of the GPU, JAX would take most of the memory that all peers share.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    if jax.default_backend() == "cpu":
        raise Unavailable("JAX sees no GPU")

    def make() -> Variant:
        inputs = [jnp.asarray(as_words(image)) for image in setup.lab.inputs(workload)]
        compiled = jax.jit(ArrayMath(jnp).function_for(workload.name))
        start = time.perf_counter()
        compiled(inputs[0]).block_until_ready()
        first_call_s = time.perf_counter() - start

        # One dispatch for all the images takes Python out of the time.
        on_each = jax.jit(lambda images: [compiled(image) for image in images])
        outputs: list[Plane] = on_each(inputs)

        def run() -> None:
            outputs[:] = on_each(inputs)

        pixels = as_bytes(np.asarray(outputs[0]))
        return Variant(
            run,
            lambda: jax.block_until_ready(outputs),
            pixels,
            first_call_s=first_call_s,
        )

    return {f"JAX {jax.__version__}": make}
