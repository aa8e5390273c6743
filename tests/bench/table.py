"""Writes one device's results as Markdown."""

from lab import LabTime
from measure import Result
from peers import Peer
from workloads import HEIGHT, WIDTH

LabTimes = dict[str, list[LabTime]]  # By workload.


def best_of(results: list[Result], peer: Peer, workload: str) -> Result | None:
    """The quickest variant, among those with the right pixels if there are any."""
    return min(
        (r for r in results if (r.peer, r.workload) == (peer.name, workload)),
        key=lambda r: (r.us is None, not r.pixels_agree, r.us or 0),
        default=None,
    )


def note_on(result: Result, tried: list[Result]) -> str:
    if result.us is None:
        return result.problem
    parts = [result.label + (f", the best of {len(tried)}" if len(tried) > 1 else "")]
    if result.chain:
        parts.append(f"only `{result.chain}`")
    if result.deviation:
        parts.append(result.deviation)
    if result.max_error is not None:
        mean = f" and {result.mean_error:.2f} on average" if result.max_error > 1 else ""
        parts.append(f"pixels off by at most {result.max_error}{mean}")
    if result.first_call_s is not None:
        parts.append(f"first call {result.first_call_s:.1f} s")
    if unusable := sum(r.us is None or not r.pixels_agree for r in tried if r is not result):
        parts.append(f"{unusable} more failed or had wrong pixels")
    return "; ".join(parts)


def notes_on(peer: Peer, results: list[Result], workloads: list[str]) -> list[str]:
    by_note: dict[str, list[str]] = {}
    for workload in workloads:
        if best := best_of(results, peer, workload):
            tried = [r for r in results if (r.peer, r.workload) == (peer.name, workload)]
            by_note.setdefault(note_on(best, tried), []).append(f"`{workload}`")
    return [f"- {peer.title}, {', '.join(names)}: {note}." for note, names in by_note.items()]


def markdown(backend: str, lab: LabTimes, peers: list[Peer], results: list[Result]) -> str:
    unit, unit_us = ("milliseconds", 1000) if backend == "cpu" else ("microseconds", 1)
    by_mode = {(name, t.mode): t for name, times in lab.items() for t in times}

    def figure(workload: str, us: float) -> str:
        return f"{us / unit_us:,.1f} ({us / by_mode[workload, 'fused'].us:.2f}x)"

    def cell(peer: Peer, workload: str) -> str:
        best = best_of(results, peer, workload)
        if best is None or best.us is None:
            return "failed" if best and best.failed else ""
        marks = (", in part" if best.chain else "") + ("" if best.pixels_agree else ", WRONG PIXELS")
        return figure(workload, best.us) + marks

    rows = [
        ["", *(f"`{name}`" for name in lab)],
        ["---", *("---:" for _ in lab)],
        [
            "**Fuselab, fused**",
            *(f"**{by_mode[name, 'fused'].us / unit_us:,.1f}**" for name in lab),
        ],
        [
            "Fuselab, staged",
            *(figure(name, by_mode[name, "staged"].us) for name in lab),
        ],
        *([peer.title, *(cell(peer, name) for name in lab)] for peer in peers),
    ]
    counts = (f"`{n}` {by_mode[n, 'fused'].kernels} and {by_mode[n, 'staged'].kernels}" for n in lab)
    notes = [f"- Fuselab's kernels, fused and staged: {', '.join(counts)}."]
    for name in lab:
        if (size := by_mode[name, "fused"].bytes_written / (WIDTH * HEIGHT)) != 4:
            notes.append(f"- Fuselab, `{name}`: bytes written a pixel are {size:g}, against the peers' 4.")
    for peer in peers:
        notes += notes_on(peer, results, list(lab))

    device = next(iter(by_mode.values())).device
    return "\n".join(
        [
            f"**{device}**, in {unit}. In brackets, the time over Fuselab's fused time.",
            "",
            *(f"| {' | '.join(row)} |" for row in rows),
            "",
            *notes,
            "",
        ]
    )
