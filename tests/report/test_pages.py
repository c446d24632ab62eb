import json
import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest

import otcheck as oc
from otcheck.outcomes.outcome import Instance, Interval
from otcheck.report import evidence, write_document, write_report
from tests.report.samples import HOSTILE, claim, parsed, report_of, section, words

both_formats = pytest.mark.parametrize("name", ["report.html", "report.md"])


@both_formats
def test_the_answer_and_findings_come_before_everything_else(full_folder, name):
    opening = words(parsed(full_folder / name)).split("Steps, results and repairs")[0]
    for expected in (
        "The theorem survives.",
        "1 refuted",
        "2 inconclusive",
        "open was expected to hold, but is inconclusive.",
        "Faulty step The result still holds.",
        "It loses a sign.",
        "It would need 1/5 ≤ 1/10",
        "Signs kept. fix proved",
        "A swapped index.",
    ):
        assert expected in opening
    assert "Unused kind" not in opening


@both_formats
def test_every_part_of_an_outcome_is_shown(full_folder, name):
    text = words(parsed(full_folder / name))
    for expected in (
        *("A step holds.", "A remark.", "Eq. 1", "absent (not run)"),
        *("5/7", "points of M", "2/11", "optimal plan", "12/13", "T[1, 0]", "15/17"),
        "Claimed in (2): left ≤ right. Here left = 1/5 and right = 1/10. Certified margin: 1/10.",
        "Worst violation found: margin at least 1.99999",
        *("cvxpy agrees, POT failed, POT differs by 0.25", "iteration limit"),
        "No counterexample in 4,321 cases. This is not a proof.",
        "5,000 cases tried, 4,321 admissible, 2 undefined",
        *("12 alarms, 11 dismissed", "9 rigorous checks", "3 solver failures"),
        *("Clause (1): largest float residual 4.4e-16", "Clause (2): tightness 0.875", "7/29"),
        *("Some cases were left out.", "C > 0.499999", "nothing forced", "3/19"),
        *("no assumption: breaks the claim", "5/23", "any cost: no counterexample in 777 cases"),
        "rests on the refuted step step. It is restored by fix.",
        *("Proved for d ≤ 4.", "undecided.", "Uncertified candidate", "9/31"),
        *("could not be checked as it is written: a.py, line 3", "x <= 1"),
        *("otcheck verify -k theorem", "Seed 7, budget quick. numpy 2.1"),
    ):
        assert expected in text


@both_formats
@pytest.mark.parametrize("folder", ["full_folder", "hostile_folder", "chain_folder"])
def test_links_lead_somewhere_and_anchors_are_distinct(request, folder, name):
    folder = request.getfixturevalue(folder)
    page = parsed(folder / name)
    anchors = [x.get("id") or x["name"] for x in page.select("[id], a[name]")]
    assert len(anchors) == len(set(anchors))
    assert {x["href"] for x in page.select("a[href], use")} <= {f"#{x}" for x in anchors}
    assert all((folder / picture["src"]).is_file() for picture in page.select("img"))


def test_hostile_text_stays_text_in_html(hostile_folder):
    page = parsed(hostile_folder / "report.html")
    assert len(page.select("script")) == 1
    assert not page.select("img, [onerror], math [href]")
    for place in ("title", "h1", ".answer", ".kind h2", ".claim h3", ".words", "th", "pre"):
        assert HOSTILE in [words(element) for element in page.select(place)]
    assert HOSTILE in [words(label) for label in page.select("svg text")]


def test_hostile_text_stays_text_in_markdown(hostile_folder):
    page = parsed(hostile_folder / "report.md")
    assert not page.select("script, [onerror], s, svg")
    assert all(x["src"].startswith("report-figures/") for x in page.select("img"))
    assert {words(x) for x in page.select("em")} <= {*oc.Verdict, "proved for the declared sizes"}
    for place in ("h1", "h2", "h3", "p", "li", "th", "td", "pre"):
        assert HOSTILE in [words(element) for element in page.select(place)]


def test_hostile_text_stays_text_in_figures(hostile_folder):
    figures = list(hostile_folder.glob("report-figures/*.svg"))
    assert len(figures) == 4
    for figure in figures:
        tags = {element.tag.rpartition("}")[2] for element in ElementTree.parse(figure).iter()}
        assert not tags & {"script", "img"}


def test_findings_are_grouped_in_the_order_of_kinds(tmp_path):
    kinds = {"a": None, "b": "Unlisted", "c": "Second", "d": "First", "e": "Second"}
    outcomes = [claim(id, "refuted", kind=kind) for id, kind in kinds.items()]
    html, *_ = write_report(report_of(*outcomes, kinds={"First": "", "Second": ""}), tmp_path)
    groups = [
        (words(group.h2), [words(link) for link in group.select(".place a")])
        for group in parsed(html).select(".group")
    ]
    assert groups == [
        ("First", ["d"]),
        ("Second", ["c", "e"]),
        ("Unlisted", ["b"]),
        ("Other refuted claims", ["a"]),
    ]


@pytest.mark.parametrize(
    ("outcomes", "answer"),
    [
        ([], "No claim was checked."),
        ([claim("a", uses=("absent",))], "No claim was refuted."),
        ([claim("a"), claim("b", "refuted")], "1 of 2 claims is false."),
        ([claim("a", "inconclusive")], "No claim was refuted. The run says nothing about 1 claim."),
    ],
)
def test_a_bare_report_has_an_answer_and_no_figures(tmp_path, outcomes, answer):
    paths = write_report(report_of(*outcomes), tmp_path)
    assert words(parsed(paths[0]).select_one(".answer")) == answer
    assert not parsed(paths[0]).select("svg")
    assert sorted(tmp_path.iterdir()) == sorted(paths)


def test_sides_that_round_alike_are_told_apart():
    sides = [Interval(x, x) for x in (1 + Fraction(1, 10**12), Fraction(1))]
    close = Instance({}, lhs=sides[0], relation="<=", rhs=sides[1], margin=Fraction(1, 10**12))
    assert evidence.glance(close)[1] == "1 ≤ 1 (rounded; the sides differ by at least 1e-12)"


def test_a_side_that_is_enclosed_tightly_around_zero_is_rounded_to_it():
    def shown(radius):
        sides = {"lhs": Interval(-radius, radius), "rhs": Interval(Fraction(-1), Fraction(-1))}
        return evidence.glance(Instance({}, relation="<=", **sides))[1]

    assert shown(Fraction(1, 10**70)) == "0 ≤ -1 (rounded)"
    assert shown(Fraction(1, 10)) == "[-0.1, 0.1] ≤ -1"


def test_a_real_outcome_reaches_all_three_files(tmp_path):
    @oc.claim(x=oc.Real(0, 1))
    def square_dominates(x):
        """A square is at least its root."""
        return x <= x * x

    outcome = square_dominates.check(cases=500)
    html, markdown, data = write_report(report_of(outcome), tmp_path)
    assert f"= {outcome.witness['x']}" in words(parsed(html).select_one(".finding .values"))
    assert "```math\nx \\le x \\, x\n```" in markdown.read_text("utf-8")
    assert json.loads(data.read_text("utf-8"))["claims"][0]["verdict"] == "refuted"


def test_another_process_writes_the_same_bytes(full_folder, tmp_path):
    program = (
        "import sys, matplotlib; from otcheck.report import write_report;"
        "from tests.report.samples import full_report;"
        "matplotlib.rcParams.update({'text.usetex': True, 'lines.markersize': 20});"
        "write_report(full_report(), sys.argv[1])"
    )
    subprocess.run(
        [sys.executable, "-c", program, tmp_path],
        check=True,
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "1"},
    )
    first, second = (
        {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}
        for folder in (full_folder, tmp_path)
    )
    assert len(first) == 7
    assert first == second
    assert not any(os.fsencode(Path(oc.__file__).parent) in text for text in first.values())


def test_a_document_holds_each_exhibit_in_both_formats(tmp_path):
    html, markdown = write_document("Scores", [section("Gap")], tmp_path, "my scores")
    assert (html.name, markdown.name) == ("my scores.html", "my scores.md")
    for page, pictures in ((parsed(html), "svg"), (parsed(markdown), "img")):
        assert words(page.h1) == "Scores"
        assert [words(cell) for cell in page.select("td")] == ["Gap", "0.25"]
        assert len(page.select(pictures)) == 2
    assert parsed(markdown).img["src"] == "my%20scores-figures/gap.svg"


def test_importing_the_package_loads_no_large_library():
    program = "import sys, otcheck.report; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "matplotlib", "jinja2"} & set(loaded)
