"""The lab's own times and pixels, from fuselab-cli."""

import json
import subprocess
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from workloads import Pixels, Workload, input_images


class LabError(Exception):
    """fuselab-cli failed; the message is its own."""


@dataclass(frozen=True)
class LabTime:
    device: str
    mode: str
    us: float
    kernels: int
    bytes_written: int  # By the last kernel.


@dataclass(frozen=True)
class Lab:
    program: Path
    folder: Path  # For inputs and results; every process of a run shares it.
    backend: str
    time_limit_s: float

    def call(self, *arguments: str | Path) -> Any:
        command = [self.program, *arguments, "--backend", self.backend, "--json"]
        try:
            done = subprocess.run(
                command,
                capture_output=True,
                text=True,
                timeout=self.time_limit_s,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise LabError(str(error)) from error
        if done.returncode != 0:
            raise LabError(done.stderr.strip() or f"exit status {done.returncode}")
        return json.loads(done.stdout)

    def inputs(self, workload: Workload) -> list[Pixels]:
        return input_images(workload.input_file(self.folder))

    def pixels(self, workload: Workload, chain: str = "") -> Pixels:
        """The 8-bit result on the first input, of the workload or of another chain."""
        chain = chain or workload.chain
        name = sha256(f"{self.backend} {workload.name} {chain}".encode()).hexdigest()
        file = self.folder / f"{name}.npy"
        if not file.exists():
            floats = file.with_suffix(".f32.npy")
            self.call(
                "apply",
                workload.input_file(self.folder),
                "-o",
                floats,
                "--chain",
                chain,
            )
            np.save(file, np.rint(np.load(floats).clip(0, 1) * 255).astype(np.uint8))
            floats.unlink()
        return np.load(file)

    def times(self, workload: Workload) -> list[LabTime]:
        report = self.call("bench", workload.name, "--image", workload.input_file(self.folder))
        return [
            LabTime(
                report["device"],
                result["mode"],
                result["us"],
                result["kernels"],
                result["kernel_details"][-1]["bytes_written"],
            )
            for result in report["results"]
        ]
