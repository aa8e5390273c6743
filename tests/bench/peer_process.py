"""Runs a peer in a process of its own, so that its crash or its hang spares the rest.

All peers compile and check their pixels at once. They are then timed one at a time,
while the others sleep.
"""

import importlib
import multiprocessing
import os
import time
from multiprocessing.connection import Connection
from typing import Any

from measure import Result, median_us, pixel_errors
from peers import Setup, Unavailable, Variant
from workloads import Workload


def record_problem(result: Result, error: Exception) -> Result:
    result.failed = not isinstance(error, Unavailable | ModuleNotFoundError)
    text = " ".join(str(error).split())[:300]
    result.problem = f"{type(error).__name__}: {text}" if result.failed else text
    return result


def prepare(setup: Setup, workload: Workload) -> list[tuple[Result, Variant | None]]:
    try:
        module = importlib.import_module(f"peers.{setup.peer.module}")
        makers = module.variants(workload, setup)
    except Exception as error:  # noqa: BLE001 - whatever a peer raises is its result.
        return [(record_problem(Result(setup.peer.name, workload.name), error), None)]

    prepared: list[tuple[Result, Variant | None]] = []
    for label, make in makers.items():
        result = Result(setup.peer.name, workload.name, label)
        try:
            variant = make()
            result.chain, result.deviation = variant.chain, variant.deviation
            result.first_call_s = variant.first_call_s
            if variant.pixels is not None:
                reference = setup.lab.pixels(workload, variant.chain)
                result.max_error, result.mean_error = pixel_errors(variant.pixels, reference)
            prepared.append((result, variant))
        except Exception as error:  # noqa: BLE001
            prepared.append((record_problem(result, error), None))
    return prepared


def serve(parent: Connection, setup: Setup, workloads: list[Workload]) -> None:
    os.dup2(2, 1)  # Standard output is the table's alone.
    prepared = [entry for workload in workloads for entry in prepare(setup, workload)]
    parent.send("ready")
    parent.recv()
    for result, variant in prepared:
        try:
            result.us = median_us(variant) if variant else None
        except Exception as error:  # noqa: BLE001
            record_problem(result, error)
    parent.send([result for result, _ in prepared])


class PeerProcess:
    def __init__(self, setup: Setup, workloads: list[Workload], limit_s: float) -> None:
        self.peer, self.workloads, self.limit_s = setup.peer, workloads, limit_s
        self.problem = ""
        # A forked process could not use CUDA.
        context = multiprocessing.get_context("spawn")
        self.child, far_end = context.Pipe()
        self.process = context.Process(target=serve, args=(far_end, setup, workloads))
        self.started = time.monotonic()
        self.process.start()
        far_end.close()

    def receive(self, since: float) -> Any:
        try:
            if self.child.poll(max(since + self.limit_s - time.monotonic(), 0)):
                return self.child.recv()
            self.problem = f"stopped at its time limit of {self.limit_s:g} s"
        except (EOFError, ConnectionError):
            self.process.join()
            self.problem = f"its process ended with status {self.process.exitcode}"
        self.stop()
        return None

    def wait_until_ready(self) -> None:
        self.receive(self.started)

    def measure(self) -> list[Result]:
        if not self.problem and self.process.is_alive():
            self.child.send("go")
        results: list[Result] | None = None if self.problem else self.receive(time.monotonic())
        self.process.join(timeout=10)  # Its exit must not disturb the next one's timing.
        return results or [
            Result(self.peer.name, workload.name, problem=self.problem, failed=True)
            for workload in self.workloads
        ]

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
