"""Fits the constants of src/compiler/cost_model.cpp to the output of fuselab-sweep.

    python3 tests/tuning/fit.py sweep.csv --gb-per-s 3352

The formula here mirrors predicted_us(); change both together. The other limits are those of a Hopper card.
"""

from __future__ import annotations

import argparse
import csv
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Array: TypeAlias = NDArray[np.float64]

MULTIPROCESSORS, CLOCK_MHZ = 132, 1980
# Few kernels are bound by these two, so they follow from the hardware and are not fitted.
HALF_RATE_CYCLES, SPECIAL_CYCLES = 0.55, 2.0
FIRST_GUESS = {
    "launch_us": 2.0,
    "usable_bandwidth": 0.9,
    "issue_cycles": 0.28,
    "transaction_cycles": 1.0,
    "loaded_byte_cycles": 0.3,
    "block_latency": 400.0,
    "instruction_latency": 2.0,
    "loaded_byte_latency": 2.0,
    "wait_latency": 500.0,
    "barrier_latency": 100.0,
    "tail_share": 0.3,
}


def soft_max(*times: Array) -> Array:
    return np.asarray(np.sum(np.array(times) ** 4, axis=0) ** 0.25)


def predicted_us(c: dict[str, float], d: dict[str, Array], gb_per_s: float) -> Array:
    registers = np.ceil((0.75 * d["registers"] + 4) / 8) * 8
    limits = [2048 // d["threads"], 65536 // (registers * d["threads"]), 233472 // (d["shared_bytes"] + 1024)]
    blocks_each = np.maximum(1, d["blocks"] / MULTIPROCESSORS)
    resident = np.minimum(np.maximum(1, np.min(limits, axis=0)), blocks_each)
    busy = soft_max(
        c["issue_cycles"] * d["instructions"],
        HALF_RATE_CYCLES * d["half_rate"],
        SPECIAL_CYCLES * d["special"],
        c["transaction_cycles"] * d["transactions"] + c["loaded_byte_cycles"] * d["loaded"],
    )
    alone = (
        c["block_latency"]
        + c["instruction_latency"] * d["path_instructions"]
        + c["loaded_byte_latency"] * d["path_loaded"]
        + c["wait_latency"] * d["path_waits"]
        + c["barrier_latency"] * d["barriers"]
    )
    steady = soft_max(
        d["bytes"] / (gb_per_s * 1e3 * c["usable_bandwidth"]),
        blocks_each * busy / CLOCK_MHZ,
        blocks_each / resident * alone / CLOCK_MHZ,
    )
    return c["launch_us"] + steady + c["tail_share"] * alone / CLOCK_MHZ


def main() -> None:
    parser = argparse.ArgumentParser(description="Fits the cost model to a sweep.")
    parser.add_argument("sweep", type=Path)
    parser.add_argument(
        "--gb-per-s", type=float, required=True, help="the card's peak, as `doctor` prints it"
    )
    options = parser.parse_args()

    rows = list(csv.DictReader(options.sweep.read_text().splitlines()))
    data = {
        key: np.array([float(row[key]) for row in rows]) for key in rows[0] if key not in ("chain", "layout")
    }
    names = np.array([f"{row['chain']} #{row['kernel']}" for row in rows])
    kernels = [names == name for name in dict.fromkeys(names)]

    def errors(logs: Array) -> Array:
        constants = dict(zip(FIRST_GUESS, np.exp(logs), strict=True))
        return np.log(predicted_us(constants, data, options.gb_per_s) / data["us"])

    def residuals(logs: Array) -> Array:
        # The order among one kernel's tilings matters more than their level.
        error = errors(logs)
        return np.concatenate([error / 2, *(error[kernel] - error[kernel].mean() for kernel in kernels)])

    logs = least_squares(residuals, np.log(list(FIRST_GUESS.values())), loss="soft_l1", f_scale=0.05).x
    for name, value in zip(FIRST_GUESS, np.exp(logs), strict=True):
        print(f"constexpr double {name} = {value:.3g};")

    error = errors(logs)
    regret = [
        data["us"][k][np.argmin((error + np.log(data["us"]))[k])] / data["us"][k].min() for k in kernels
    ]
    print(f"{len(rows)} timings of {len(kernels)} kernels; median error {np.median(np.abs(error)):.1%}")
    print(f"the model's choice over the fastest: median {np.median(regret):.3f}, worst {max(regret):.3f}")


if __name__ == "__main__":
    main()
