"""The graph of a proof's dependencies as SVG, coloured by the verdicts of the run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise

from otcheck.report import layering
from otcheck.report.dependencies import Dependencies
from otcheck.report.layering import Edge, Place
from otcheck.report.svg import COLOURS, FONT, legible
from otcheck.report.templating import render

NODE_WIDTH, NODE_HEIGHT = 84, 42
ROW = 52
MIN_GAP, MAX_GAP = 18, 56
LINE_LENGTH = 14
MARGIN, KEY_HEIGHT = 6, 58
MIN_COLUMNS, MIN_WIDTH = 5, 530

Point = tuple[float, float]


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    lines: list[str]
    verdict: str
    undermined: bool
    anchor: str
    hint: str


@dataclass(frozen=True)
class Arrow:
    path: str
    colour: str
    dashed: bool
    ends: str
    """The anchors of the two claims."""


def draw(dependencies: Dependencies, anchors: Mapping[str, str]) -> str:
    places, routes = _packed(dependencies.uses + dependencies.repairs)
    lefts = _lefts(routes)

    def centre(place: Place) -> Point:
        return lefts[place[0]] + NODE_WIDTH / 2, round(KEY_HEIGHT + place[1] * ROW, 1)

    def arrow(edge: Edge, colour: str, dashed: bool) -> Arrow:
        path = _path(list(map(centre, routes[edge])), shift=10 if dashed else 0)
        return Arrow(path, colour, dashed, " ".join(anchors[id] for id in edge))

    arrows = []
    for edge in dependencies.uses:
        faulty = dependencies.is_refuted(edge[0]) or dependencies.faults(edge[0])
        arrows.append(arrow(edge, "refuted" if faulty else "quiet", dashed=False))
    for edge in dependencies.repairs:
        sound = dependencies.is_sound(edge[0])
        arrows.append(arrow(edge, "proved" if sound else "quiet", dashed=True))
    nodes = [
        Box(
            *centre(places[id]),
            _label(id),
            outcome.verdict,
            bool(dependencies.faults(id)),
            anchors[id],
            legible(f"{id}: {outcome.verdict}. {outcome.source or ''}"),
        )
        for id, outcome in dependencies.outcomes.items()
        if id in places
    ]
    lowest = max(y for route in routes.values() for _, y in route)
    return render(
        "graph.svg",
        nodes=nodes,
        arrows=sorted(arrows, key=lambda arrow: arrow.colour != "quiet"),
        width=max(MIN_WIDTH, lefts[-1] + NODE_WIDTH + MARGIN),
        height=round(KEY_HEIGHT + (lowest + 0.5) * ROW),
        box=(NODE_WIDTH, NODE_HEIGHT),
        colours=COLOURS,
        font=FONT,
    )


def _packed(edges: list[Edge]) -> tuple[dict[str, Place], dict[Edge, list[Place]]]:
    """Each connected part at the highest place where it fits among those before it."""
    parts = [layering.place(part) for part in layering.components(edges)]
    floor = [0.0] * max(MIN_COLUMNS, *(part.columns for part in parts))
    places: dict[str, Place] = {}
    routes: dict[Edge, list[Place]] = {}
    for part in parts:
        starts = range(len(floor) - part.columns + 1)
        top, left = min((max(floor[x : x + part.columns]), x) for x in starts)
        floor[left : left + part.columns] = [top + part.height + 0.4] * part.columns
        places |= {id: (x + left, y + top) for id, (x, y) in part.nodes.items()}
        for edge, route in part.routes.items():
            routes[edge] = [(x + left, y + top) for x, y in route]
    return places, routes


def _lefts(routes: dict[Edge, list[Place]]) -> list[int]:
    """Where each column begins. The gap before it widens with the climbing that arrows do there."""
    climbs = [0.0] * max(column for route in routes.values() for column, _ in route)
    for route in routes.values():
        for (x, y), (u, v) in pairwise(route):
            if x != u:
                climbs[min(x, u)] += abs(y - v)
    least = MIN_GAP if len(climbs) > 7 else 2 * MIN_GAP
    steps = (NODE_WIDTH + min(least + round(1.2 * climb), MAX_GAP) for climb in climbs)
    return list(accumulate(steps, initial=MARGIN))


def _path(centres: list[Point], shift: float) -> str:
    """Straight through each column and curved between two. `shift` lowers both ends."""
    for end in (0, -1):
        centres[end] = (centres[end][0], centres[end][1] + shift)
    way = 1 if centres[0][0] <= centres[-1][0] else -1
    curves = []
    for (x, y), (u, v) in pairwise(centres):
        start, stop = x + way * NODE_WIDTH / 2, u - way * (NODE_WIDTH / 2 + 6)
        middle = (start + stop) / 2
        curves.append(f"{start:g},{y:g} C{middle:g},{y:g} {middle:g},{v:g} {stop:g},{v:g}")
    return f"M{' L'.join(curves)} h{way}"


def _label(id: str) -> list[str]:
    """On up to three lines, broken after a hyphen or an underscore where there is one."""
    lines = [""]
    for word in re.findall(rf"[^-_ ]{{1,{LINE_LENGTH}}}[-_ ]?|.", legible(id)):
        if lines[-1] and len((lines[-1] + word).rstrip("-_ ")) > LINE_LENGTH - 1:
            lines.append("")
        lines[-1] += word
    return lines if len(lines) <= 3 else [*lines[:2], lines[2][: LINE_LENGTH - 1] + "…"]
