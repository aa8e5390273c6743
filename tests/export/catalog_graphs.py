"""Graphs that hold every filter that can be exported. They come from the catalog, so a new filter needs no edit."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

Node = dict[str, Any]

SIZE = "333x217"
# The input nodes of every graph. One has levels, which are stages too.
INPUTS: list[Node] = [
    {"id": "first", "filter": "input"},
    {"id": "second", "filter": "input", "params": {"black": 0.03, "white": 0.9}},
]


def off_default(param: dict[str, Any]) -> float:
    """A default often does nothing, or multiplies exactly."""
    end = param["slider_max"] if param["default"] < param["slider_max"] else param["slider_min"]
    return float(param["default"] + 0.013 * (end - param["default"]))


def nodes_of(spec: dict[str, Any]) -> list[Node]:
    """One with the default choices, and one for each other choice and each example of a text."""
    usual = {param["name"]: off_default(param) for param in spec["params"] if param["kind"] == "real"}
    changes: dict[str, dict[str, Any]] = {spec["name"]: {}}
    for param in spec["params"]:
        name = param["name"]
        for choice in param.get("choices", []):
            if choice != param["default"] and name != "border":
                changes[f"{spec['name']}_{name}_{choice}"] = {name: choice}
        for number, text in enumerate(param.get("examples", [])):
            changes[f"{spec['name']}_example_{number}"] = {name: text}
    borders: list[str] = next((param["choices"] for param in spec["params"] if param["name"] == "border"), [])
    inputs = [INPUTS[socket % len(INPUTS)]["id"] for socket in range(spec["inputs"])]
    nodes = []
    for turn, (name, change) in enumerate(changes.items(), start=len(spec["name"])):
        border = {"border": borders[turn % len(borders)]} if borders else {}
        nodes.append(
            {"id": name, "filter": spec["name"], "inputs": inputs, "params": usual | border | change}
        )
    return nodes


def write_graph(file: Path, nodes: list[Node]) -> Path:
    """The nodes lie side by side, each with an output of its own, so that none hides another's fault."""
    outputs = [{"id": f"{node['id']}_out", "filter": "output", "inputs": [node["id"]]} for node in nodes]
    file.write_text(json.dumps({"version": 1, "nodes": INPUTS + nodes + outputs}))
    return file


def exportable_nodes(program: Path, folder: Path) -> list[Node]:
    """Asks the exporter which it refuses, and accepts only the reasons that docs/export.md gives."""
    catalog = json.loads(subprocess.check_output([program, "filters", "--json"]))["filters"]
    nodes = [node for spec in catalog if spec["name"] not in ("input", "output") for node in nodes_of(spec)]
    graph = write_graph(folder / "all.json", nodes)
    command: list[str | Path] = [program, "export", graph, "-o", folder / "all.cu", "--size", SIZE]
    errors = subprocess.run(
        [*command, "--backend", "cpu"], capture_output=True, text=True, check=False
    ).stderr
    refused = dict(re.findall(r"^  node '(\w+)' \(\w+\): (.*)", errors, re.MULTILINE))
    if not refused or not all("whole images" in why or "3D texture" in why for why in refused.values()):
        raise RuntimeError(errors)
    return [node for node in nodes if node["id"] not in refused]
