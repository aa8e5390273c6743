"""Compares pictures in the real window, and checks its pixels and its numbers."""

from __future__ import annotations

import json
import random
import statistics
import struct
import subprocess
import unittest

from driver import Point, State, Window
from pictures import write_npy
from window_case import HEIGHT, PROGRAM, RAMP, WIDTH, WindowCase


def pixel(window: Window, x: int, y: int, pane: str = "B") -> Point:
    return window.find(f"picture/{pane}", (x + 0.5) / WIDTH, (y + 0.5) / HEIGHT)


def choose(window: Window, pane: str, source: str) -> None:
    window.click(f"choice/{pane}")
    window.click(f"source/{source}")


def shown(window: Window, name: str) -> str:
    return str(window.wait(name, lambda state: state["settled"] and state["shown"].get(name))["shown"][name])


class WindowTest(WindowCase):
    def assert_scores_as_the_command(self, window: Window, *arguments: str) -> None:
        command = [str(PROGRAM.resolve().with_name("fuselab-cli")), "compare", *arguments, "--json"]
        wanted = json.loads(subprocess.run(command, cwd=self.folder, capture_output=True, check=True).stdout)
        window.settle()
        scores = window.wait("the scores", lambda state: "flip" in state["shown"])["shown"]
        for metric in ("psnr", "ssim", "flip"):
            self.assertEqual(scores[metric], wanted[metric], metric)

    def test_scores_are_those_of_the_exported_file(self) -> None:
        dice = random.Random(1)
        write_npy(
            self.folder / "noisy.npy", WIDTH, HEIGHT, bytes(min(v + dice.randrange(20), 255) for v in RAMP)
        )
        window = self.start("noisy.npy", "--chain", "gaussian 1")
        window.click("button/Choose a reference")
        window.enter("ramp.npy")
        self.export(window, "soft.png")
        self.assert_scores_as_the_command(window, "ramp.npy", "soft.png")
        self.assertFalse(window.state()["unsaved"] or window.state()["can_undo"])

        window.click("button/Luma")
        window.click("button/Region")
        window.drag(pixel(window, 4, 4), pixel(window, WIDTH - 5, HEIGHT - 5))
        self.assertEqual(window.state()["view"]["region"], [4, 4, WIDTH - 8, HEIGHT - 8])
        self.assert_scores_as_the_command(window, "ramp.npy", "soft.png", "--luma", "--crop", "4")

        window.key("ctrl+s")
        window.enter("graph.json")
        self.assertEqual(
            json.loads((self.folder / "graph.json").read_text())["view"]["reference"], "ramp.npy"
        )
        window.kill()
        window = self.start("graph.json")
        self.assert_scores_as_the_command(window, "ramp.npy", "soft.png", "--luma", "--crop", "4")
        window.click("button/Region")
        self.assert_scores_as_the_command(window, "ramp.npy", "soft.png", "--luma")

    def test_wipe_flip_and_differences(self) -> None:
        self.write_flat("flat.npy", 200, 100, 50)
        window = self.start("flat.npy", "--chain", "brightness 0.8")
        choose(window, "A", "input")
        window.click("button/Wipe")
        window.drag(window.find("view/B", 0, 0.7), window.find("view/A", 0.2, 0.7))
        self.assertAlmostEqual(window.state()["view"]["wipe"], 0.1, delta=0.01)
        self.assert_shows(window, 160, 80, 40)
        window.key("space")
        self.assert_shows(window, 200, 100, 50)
        window.key("space")
        self.assert_shows(window, 160, 80, 40)

        window.key("d")
        self.assert_shows(window, 255, 250, 192)  # Amplified, the largest difference ends the ramp.
        window.click("choice/difference")
        window.click("option/Absolute")
        self.assert_shows(window, 40, 20, 10)
        window.key("bracketright")
        self.assert_shows(window, 80, 40, 20)
        window.move(pixel(window, 3, 5))
        self.assertEqual(shown(window, "readout B"), "3, 5  R -0.1569  G -0.0784  B -0.0392")
        window.key("d")
        along = 2 * (2 * 70 / 3 / 255)  # Of the ramp's step from black to blue.
        self.assert_shows(window, *(along * value for value in (0x28, 0x70, 0xC8)))

    def test_a_snapshot_keeps_its_settings(self) -> None:
        self.write_flat("flat.npy", 200, 100, 50)
        window = self.start("flat.npy", "--chain", "brightness 0.5")
        window.key("p")
        window.click("field/gain")
        window.enter("1.5")
        window.click("button/Display")
        window.click("check/counts")
        window.key("Escape")
        window.move(pixel(window, 7, 9))
        window.settle()
        self.assertEqual(shown(window, "readout A"), "7, 9  R 100.00  G 50.00  B 25.00")
        self.assertEqual(shown(window, "readout B"), "7, 9  R 300.00  G 150.00  B 75.00")
        self.assertEqual(window.state()["verdict"], "identical")

    def test_exposure_and_marks_see_floats(self) -> None:
        self.write_flat("flat.npy", 255, 51, 102)
        window = self.start("flat.npy", "--chain", "brightness 2")
        self.assert_shows(window, 255, 102, 204)
        window.key("shift+c")
        self.assert_shows(window, 0xFF, 0x30, 0x20)
        window.key("c")
        for _ in range(6):
            window.key("shift+e")
        red = 255 * (1.055 * (((2 + 0.055) / 1.055) ** 2.4 / 8) ** (1 / 2.4) - 0.055)
        self.assert_shows(window, red, red, red)

    def test_nan_is_marked_and_left_out(self) -> None:
        samples = [0.5] * (WIDTH * HEIGHT // 4) + [float("nan")] * (WIDTH * HEIGHT * 3 // 4)
        write_npy(self.folder / "holes.npy", WIDTH, HEIGHT, struct.pack(f"<{len(samples)}f", *samples), "<f4")
        window = self.start("holes.npy", "--chain", "invert")
        self.assert_shows(window, 0, 0, 0)
        window.key("shift+n")
        self.assert_shows(window, 255, 0, 255)
        window.key("h")
        self.assertEqual(shown(window, "B grey mean"), "0.5")

    def test_analysis_of_pictures_of_two_sizes(self) -> None:
        window = self.start("ramp.npy", "--chain", "resize 2 method=nearest", "--reference", "ramp.npy")
        self.assertIn("ramp.npy is 48x32 and B is 96x64", shown(window, "score_problem"))
        self.assertEqual(window.find("picture/A", 1, 1)[1], window.find("picture/B", 1, 1)[1])
        window.click("tab/Analysis")
        window.drag(
            window.find("picture/B", 20.5 / 96, 8.5 / 64), window.find("picture/B", 39.5 / 96, 0.5), button=3
        )
        reds = [5 * x for x in range(10, 20)]
        window.settle()
        for pane in "AB":
            self.assertAlmostEqual(float(shown(window, f"{pane} red mean")), statistics.mean(reds), 3)
            self.assertAlmostEqual(float(shown(window, f"{pane} red deviation")), statistics.pstdev(reds), 3)
        window.click(window.find("picture/B", 0.3, 12.5 / 64))
        self.assertEqual(shown(window, "profile"), "x in row 12")
        window.key("d")
        self.assertIn("A is 48x32 and B is 96x64", shown(window, "problem B"))

    def test_half_a_pixel_is_warned_of(self) -> None:
        window = self.start("ramp.npy", "--chain", "resize 0.5 | upscale2x", "--reference", "ramp.npy")
        self.assertIn("half a pixel", shown(window, "score_warning"))

    def test_steps_through_a_folder_keep_the_pairs(self) -> None:
        for folder in ("in", "clean"):
            (self.folder / folder).mkdir()
        for name, value in (("1", 10), ("2", 60), ("4", 120)):
            self.write_flat(f"in/{name}.npy", value, value, value)
        (self.folder / "in/3.npy").write_text("no image")
        self.write_flat("clean/1.npy", 240, 240, 240)
        self.write_flat("clean/2.npy", 170, 170, 170)
        window = self.start("in/1.npy", "--chain", "invert", "--reference", "clean/1.npy")
        window.key("equal")
        zoom = window.state()["zoom"]

        def is_at(name: str) -> State:
            reference = str(self.folder / "clean" / name)
            return window.wait(
                name, lambda state: state["view"]["reference"] == reference and state["settled"]
            )

        window.key("Next")
        self.assertEqual(is_at("2.npy")["zoom"], zoom)
        self.assertEqual(self.export(window, str(self.folder / "2.png"))[0], 195)
        self.assert_scores_as_the_command(window, "clean/2.npy", "2.png")
        window.key("Next")
        self.assertIn("3.npy", is_at("3.npy")["error"])
        window.key("Next")
        self.assert_shows(window, 135, 135, 135)
        self.assertIn("clean/4.npy", shown(window, "score_problem"))
        window.key("ctrl+z")
        is_at("3.npy")
        window.key("Prior")
        is_at("2.npy")
        self.assert_scores_as_the_command(window, "clean/2.npy", "2.png")


if __name__ == "__main__":
    unittest.main()
