"""--filters in the real window: saving a header, breaking it, and mending it."""

from __future__ import annotations

import json
import unittest

from driver import State
from window_case import WindowCase

HEADER = """#include "lib/filter.hpp"
namespace kernels {
struct Tint {
  static constexpr Info info{"tint", Category::tone, "Scales."};
  float gain = 1, spare = 0;
  static constexpr void describe(auto& param) { PARAMS }
  PIXEL_FN auto operator()(const auto& v) const {
    MATH
  }
};
}
"""
GAIN = 'param(&Tint::gain, "gain", Range{0, 2}, "Scales.");'
SPARE = 'param(&Tint::spare, "spare", Range{0, 1}, "Does nothing.");'
GRAPH = {
    "nodes": [
        {"id": "in", "filter": "input"},
        {"id": "tint", "filter": "tint", "inputs": ["in"], "params": {"gain": 1.5, "spare": 1}},
        {"id": "out", "filter": "output", "inputs": ["tint"]},
    ]
}


def mistakes(state: State) -> list[str]:
    return [place for place in state["places"] if place.startswith("mistake/")]


class WindowTest(WindowCase):
    def setUp(self) -> None:
        super().setUp()
        self.header = self.folder / "mine" / "tint.hpp"
        self.header.parent.mkdir()
        self.write_flat("flat.npy", 40, 80, 120)
        (self.folder / "graph.json").write_text(json.dumps(GRAPH))

    def save(self, math: str, params: str = GAIN + SPARE) -> None:
        self.header.write_text(HEADER.replace("MATH", math).replace("PARAMS", params))

    def test_an_own_filter_follows_a_change_a_mistake_and_a_fix(self) -> None:
        window = self.start("flat.npy", "graph.json", "--filters", "mine")
        self.assertEqual(window.state()["marked_nodes"], ["tint"])
        self.assertIn("--filters", window.state()["error"])

        self.save("return v * gain;")
        self.assert_shows(window, 60, 120, 180)
        self.assertEqual(window.settle()["marked_nodes"], [])

        self.save("return 1.0F - v * gain;")
        self.assert_shows(window, 195, 135, 75)
        state = window.settle()
        self.assertEqual(state["verdict"], "identical")
        self.assertAlmostEqual(state["thumbnails"]["tint"][0], 195, delta=1)

        self.save("if (v > 0.5F) return v; return v;")
        state = window.wait("the mistake", mistakes)
        self.assertEqual(mistakes(state), ["mistake/tint.hpp:8"])
        self.assertEqual(window.settle()["error"], "")
        self.assert_shows(window, 195, 135, 75)

        # The fix also narrows one parameter, and drops the other.
        self.save("return v * gain * 0.5F;", GAIN.replace("0, 2", "0, 1"))
        self.assert_shows(window, 20, 40, 60)
        state = window.settle()
        self.assertEqual(mistakes(state), [])
        self.assertEqual(state["nodes"]["tint"]["params"], {"gain": 1})

        self.header.unlink()
        state = window.wait("the node to be marked", lambda state: state["marked_nodes"] == ["tint"])
        self.assertEqual(state["nodes"]["tint"]["params"], {"gain": 1})


if __name__ == "__main__":
    unittest.main()
