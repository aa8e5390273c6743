"""Exports every filter that can be exported, builds and links the files with nvcc, and looks for contraction."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from catalog_graphs import SIZE, exportable_nodes, write_graph

# One graph for each. Only the first has a main().
FORMATS = [["--main"], ["--grey", "--alpha", "--depth", "16"], ["--depth", "32"]]

# A file works out its kernels' arguments on the host, so that part of it runs with no GPU.
CALLER = """
#define FUSELAB_DECLARATIONS_ONLY
#include <cstdio>
#include "part{index}.cu"
static const bool refuses = fuselab::part{index}::output_size({{{size}}}).width == 0 &&
                            std::fputs("part{index} refuses its own size and parameters\\n", stderr);
"""


def run_silently(*command: str | Path, folder: Path) -> None:
    """A warning is a failure too."""
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0 or done.stderr:
        sys.exit(f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr}")


def contractions(source: Path, ptx: str) -> list[str]:
    """Each fused multiply-add that nvcc made itself, and each product that the assembler would be free to fuse."""
    found = []
    for name, body in re.findall(r"\.entry (\w+)(.*?)^}", ptx, re.DOTALL | re.MULTILINE):
        if loose := re.findall(r"\s((?:fma\.rn|mul)\.f(?:32|64)\s.*);", body):
            kernel = re.findall(r"\d(kernel\d+)13filter_kernel", name)[0]
            nodes = re.findall(rf"((?://.*\n)+)namespace {kernel} ", source.read_text())[0]
            found.append(f"{nodes}{len(loose)} products are not rounded by themselves, as in: {loose[0]}")
            found.append("nvcc makes a product of `x / 2` too: write `x * 0.5F`.")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="fuselab-cli")
    parser.add_argument("--nvcc", default="nvcc")
    parser.add_argument("--host-compiler", default="g++")
    arguments = parser.parse_args()
    program = arguments.program.resolve()
    nvcc = [arguments.nvcc, "-ccbin", arguments.host_compiler, "-Wno-deprecated-gpu-targets"]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        nodes = exportable_nodes(program, folder)
        # With one pixel a thread the math is the same, and there is less to compile. A few keep their patches.
        for index, node in enumerate(nodes):
            if index % 10 != 0:
                node["plan"] = {"pixels": "1"}
        faults = []
        for index, options in enumerate(FORMATS):
            graph = write_graph(folder / f"part{index}.json", nodes[index :: len(FORMATS)])
            source = graph.with_suffix(".cu")
            export = ["export", str(graph), "-o", str(source), "--size", SIZE, "--backend", "cpu", "--json"]
            subprocess.run([program, *export, *options], stdout=subprocess.DEVNULL, check=True)
            # Those that the filters ask for round another way here, so that nvcc's own stand out.
            source.write_text(source.read_text().replace("__fmaf_rn(", "__fmaf_rz("))
            run_silently(*nvcc, "-std=c++20", "--keep", "-Dmain=self_test", "-c", source, folder=folder)
            ptx = source.with_suffix(".ptx").read_text()
            assert "fma.rz.f32" in ptx and "mul.rn.f32" in ptx
            faults += contractions(source, ptx)
            (folder / f"caller{index}.cpp").write_text(
                CALLER.format(index=index, size=SIZE.replace("x", ", "))
            )
        (folder / "caller.cpp").write_text("int main() {}\n")
        parts = [*folder.glob("part?.o"), *folder.glob("caller*.cpp")]
        run_silently(*nvcc, "-std=c++17", *parts, "-o", "linked", folder=folder)
        run_silently(folder / "linked", folder=folder)

    print(
        *faults, f"Built {len(nodes)} nodes of {len({node['filter'] for node in nodes})} filters.", sep="\n"
    )
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
