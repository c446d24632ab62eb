"""The graph of a proof's dependencies as SVG, coloured by the verdicts of the run."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from otcheck.report import layering
from otcheck.report.dependencies import Dependencies
from otcheck.report.layering import Edge, Place
from otcheck.report.svg import COLOURS, FONT, clipped, legible
from otcheck.report.templating import render

NODE_WIDTH, NODE_HEIGHT = 104, 34
COLUMN, ROW = 140, 46
MARGIN, KEY_HEIGHT = 6, 58
MIN_COLUMNS = 4
"""Which leaves room for the key."""


@dataclass(frozen=True)
class Node:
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


def draw(dependencies: Dependencies, anchors: Mapping[str, str]) -> str:
    places, routes = _packed(dependencies.uses + dependencies.repairs)
    arrows = []
    for step, result in dependencies.uses:
        faulty = dependencies.is_refuted(step) or dependencies.faults(step)
        arrows.append(Arrow(_path(routes[step, result]), "refuted" if faulty else "quiet", False))
    for claim, repair in dependencies.repairs:
        colour = "proved" if dependencies.is_sound(repair) else "quiet"
        arrows.append(Arrow(_path(routes[claim, repair][::-1], shift=8), colour, True))
    nodes = [
        Node(
            *_centre(places[id]),
            _label(id),
            outcome.verdict,
            bool(dependencies.faults(id)),
            anchors[id],
            legible(f"{id}: {outcome.verdict}. {outcome.source or ''}"),
        )
        for id, outcome in dependencies.outcomes.items()
        if id in places
    ]
    columns = max(MIN_COLUMNS, *(column + 1 for column, _ in places.values()))
    lowest = max(y for route in routes.values() for _, y in route)
    return render(
        "graph.svg",
        nodes=nodes,
        arrows=sorted(arrows, key=lambda arrow: arrow.colour != "quiet"),
        width=(columns - 1) * COLUMN + NODE_WIDTH + 2 * MARGIN,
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


def _centre(place: Place) -> tuple[float, float]:
    return MARGIN + NODE_WIDTH / 2 + place[0] * COLUMN, round(KEY_HEIGHT + place[1] * ROW, 1)


def _path(route: list[Place], shift: float = 0) -> str:
    """Straight through each column and curved between two. `shift` lowers both ends."""
    points = [_centre(place) for place in route]
    for end in (0, -1):
        points[end] = (points[end][0], points[end][1] + shift)
    way = 1 if points[0][0] <= points[-1][0] else -1
    half, bend = way * NODE_WIDTH / 2, way * (COLUMN - NODE_WIDTH) / 2
    curves = [
        f"{x + half:g},{y:g} C{x + half + bend:g},{y:g} {u - half - bend - way * 6:g},{v:g} "
        f"{u - half - way * 6:g},{v:g}"
        for (x, y), (u, v) in pairwise(points)
    ]
    return "M" + " L".join(curves) + f" h{way}"


def _label(id: str) -> list[str]:
    """On one line or two, broken after a hyphen where there is one."""
    text = clipped(id, 32)
    cuts = [i + 1 for i, character in enumerate(text) if character in "-_ "]
    cuts = [cut for cut in cuts if max(cut, len(text) - cut) <= 17]
    if len(text) > 16 and cuts:
        cut = min(cuts, key=lambda cut: abs(2 * cut - len(text)))
        return [text[:cut], text[cut:]]
    return textwrap.wrap(text, 16, break_on_hyphens=False, max_lines=2, placeholder="…")
