import math
import re
from importlib.resources import files
from xml.etree import ElementTree

import numpy as np
import pytest

from otcheck.exhibits import Heatmap, Plot, Series
from otcheck.report import plots, svg

pytestmark = pytest.mark.filterwarnings("error")


def labels(drawing):
    return [element.text for element in ElementTree.fromstring(drawing).findall(".//{*}text")]


def test_labels_are_taken_literally():
    series = [Series("_first $x$", [1, 2], [1e-9, 1], "steps")]
    shown = labels(plots.plot(Plot("", "", r"$\bad{$", "距離\x00", series, log_y=True)))
    assert {"_first $x$", r"$\bad{$", "距離\ufffd", "10⁻⁸"} <= set(shown)


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("y", [[], [1], [0, 0], [-1, math.nan, math.inf], [2, 2]])
def test_degenerate_series_still_give_a_plot(y, log):
    series = [Series("a", range(len(y)), y, style, y, y) for style in ("line", "points")]
    assert "a" in labels(plots.plot(Plot("", "", "x", "y", series, log, log)))


def test_a_huge_cloud_stays_small_and_keeps_its_outlier():
    x, y = np.random.default_rng(0).random((2, 200_000))
    y[123] = 50
    drawing = plots.plot(Plot("", "", "x", "y", [Series("a", x, y, "points")]))
    assert len(drawing) < 200_000
    assert "50" in labels(drawing)


@pytest.mark.parametrize("values", [[[0, 0], [0, 0]], [[math.nan, 1], [2, math.inf]]])
def test_degenerate_heat_maps_keep_their_labels(values):
    assert labels(plots.heatmap(Heatmap("", "", ["a", "b"], values))).count("b") == 2


def test_an_inlined_drawing_keeps_its_references_and_takes_the_page_colours():
    drawing = plots.plot(Plot("", "", "x", "y", [Series("a", [1, 2], [1, 2], "points")]))
    inline = svg.inline(drawing, "gap", "Gap")
    references = set(re.findall(r'(?:href="|url\()#([^")]+)', inline))
    assert references == set(re.findall(r' id="([^"]+)', inline))
    assert references and all(reference.startswith("gap_") for reference in references)
    assert "<style" not in inline
    assert not re.search(r"#[0-9a-f]{6}\b", inline)


def test_the_style_sheet_has_each_colour_in_light_and_dark():
    sheet = (files("otcheck.report") / "templates" / "page.css").read_text("utf-8")
    for name, colour in svg.COLOURS.items():
        light, dark = re.findall(rf"--{name}: (#\w+)", sheet)
        assert light == colour != dark
