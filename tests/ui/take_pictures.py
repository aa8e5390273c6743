"""Takes the pictures of docs/guide.md, by doing its jobs on the built-in test image.

    python3 tests/ui/take_pictures.py build/release/fuselab docs/images [JOB...]

fuselab-cli must lie beside the program. The jobs are denoise, upscale, look (editor.png) and kernels.
It uses the display that DISPLAY names, which must be no smaller than the window, or else starts an Xvfb.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from driver import Window, virtual_display


class Studio:
    def __init__(
        self, program: Path, folder: Path, output: Path, environment: dict[str, str], size: str
    ) -> None:
        self.program, self.folder, self.output = program.resolve(), folder, output.resolve()
        self.environment, self.size = environment, size
        with self.window("--chain", "resize 0.3") as window:
            self.save(window, "ctrl+e", "clean.png")
        self.apply("clean.png", "noise 0.05", "noisy.png")

    @contextlib.contextmanager
    def window(self, *arguments: str) -> Iterator[Window]:
        with tempfile.TemporaryDirectory() as state:  # So that no run offers to recover another's work.
            environment = {**self.environment, "XDG_STATE_HOME": state}
            with Window(
                self.program, [*arguments, "--size", self.size], self.folder, environment, 600
            ) as window:
                window.settle()
                yield window

    def apply(self, source: str, chain: str, target: str | Path) -> None:
        cli = self.program.with_name("fuselab-cli")
        subprocess.run([cli, "apply", source, "--chain", chain, "-o", target], cwd=self.folder, check=True)

    def save(self, window: Window, keys: str, name: str) -> None:
        window.key(keys)
        window.enter(name)
        window.wait(name, lambda state: state["message"].endswith(name))

    def shoot(self, window: Window, name: str) -> None:
        window.move((window.find("splitter/side")[0] - 200, 12))  # Where nothing lights up.
        window.wait("rest", lambda state: state["settled"] and state["quiet"] and not state["message"])
        window.key("F12")
        window.wait("the screenshot", lambda state: state["message"].endswith("fuselab-1.png"))
        self.apply("fuselab-1.png", "crop", self.output / name)
        (self.folder / "fuselab-1.png").unlink()

    def denoise(self) -> None:
        with self.window("noisy.png", "--chain", "gamma") as window:
            window.key("ctrl+shift+o")
            window.enter("choose a denoiser")
            window.click("button/Choose a reference")
            window.enter("clean.png")
            window.settle()
            window.click(window.find("sheet/overview", 0.64, 0.5))
            window.click("candidate/bilateral")
            self.shoot(window, "grid.jpg")
            window.click("button/Tune the chosen")
            window.click("tune/Sweep")
            best = next(name for name in window.settle()["places"] if name.startswith("best/"))
            window.click(best.replace("best/", "candidate/"))
            self.shoot(window, "sweep.jpg")
            window.click("tune/Match")
            window.find("match/adopted")
            window.key("g")
            self.shoot(window, "match.jpg")

    def upscale(self) -> None:
        with self.window("clean.png", "--chain", "gamma") as window:
            window.key("ctrl+shift+o")
            window.enter("four upscalers")
            window.settle()
            window.scroll("candidate/nedi", 3)
            window.click(window.find("sheet/overview", 0.21, 0.3))
            self.shoot(window, "upscalers.png")
            self.save(window, "ctrl+shift+e", "figure.png")
            self.apply("figure.png", "resize 0.75", self.output / "figure.jpg")

    def look(self) -> None:
        with self.window("clean.png", "--chain", "gamma 0.9") as window:
            window.drag("out/input", window.find("panel/canvas", 0.4, 0.9))
            window.enter("gaussian")
            window.click("field/sigma")
            window.enter("14")
            window.wait("the value", lambda state: state["settled"] and not state["typing"])
            window.drag("out/gamma", window.find("panel/canvas", 0.75, 0.9))
            window.enter("mix")
            window.find("node/mix")
            window.key("l")
            window.key("Home")
            window.drag("out/gaussian", "in1/mix")
            window.drag("out/mix", "in0/output")
            window.key("a")
            window.write("curves")
            window.key("shift+Return")
            for across, down in ((0.26, 0.82), (0.71, 0.18)):
                window.click(window.find("curve/points", across, down))
            window.key("l")
            window.key("Home")
            self.shoot(window, "editor.png")

    def kernels(self) -> None:
        # On the whole test image, as a small one would show little but the cost of a launch.
        with self.window("--chain", "gaussian 1.5 | unsharp | gamma 0.9") as window:
            window.key("s")
            window.key("1")
            window.key("i")
            window.click("page/Roofline")
            window.find("plot/roofline")
            self.shoot(window, "kernels.jpg")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("jobs", nargs="*", default=["denoise", "upscale", "look", "kernels"])
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--scale", default="1")
    options = parser.parse_args()
    given = os.environ.get("DISPLAY")
    screen = contextlib.nullcontext(given) if given else virtual_display(options.size)
    with tempfile.TemporaryDirectory() as folder, screen as display:
        environment = {"DISPLAY": display, "FUSELAB_SCALE": options.scale}
        studio = Studio(options.program, Path(folder), options.output, environment, options.size)
        for job in options.jobs:
            getattr(studio, job)()


if __name__ == "__main__":
    main()
