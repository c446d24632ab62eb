"""Chains and `have` hints on the pages of a report."""

from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

import otcheck as oc
from otcheck.report.routes import Routes
from tests.report import displays
from tests.report.displays import checked

LABEL = "<script>x</script> $a$ | *b*"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    slip = checked("slip")
    finding = replace(slip.steps[1], id="finding", expected="refuted")
    steps = (replace(slip.steps[0], source=LABEL), *slip.steps[1:])
    display = replace(slip, restates=("finding", "absent"), steps=steps)
    folder = tmp_path_factory.mktemp("lines")
    others = map(checked, ("hinted", "by_lemma"))
    oc.write_report(displays.report(finding, display, *others), folder)
    return folder


@pytest.fixture(scope="module")
def page(folder):
    return BeautifulSoup((folder / "report.html").read_text("utf-8"), "html.parser")


def texts(elements):
    return [" ".join(x.get_text().split()) for x in elements]


def test_a_chain_has_each_term_once_and_its_witness_under_the_false_line(page):
    claim = page.find(id="slip")
    assert texts(claim.select(".term > .math")) == ["x3", "x", "x2", "1"]
    assert texts(claim.select(".mark")) == ["1 proved", "2 refuted", "3 proved"]
    assert claim.select(".values") == claim.select(".line.refuted .values") != []
    assert "Line 2 is false, but the result stands" in claim.select_one(".verdict").get_text()


def test_a_proof_opens_as_its_lines_with_the_routine_steps_folded(page):
    proof = page.find(id="hinted").find("dt", string="Proof").find_next("dd")
    assert texts(proof.select(".line.refuted .values")) == ["Witness x = 1/2"]
    (fold,) = proof.select("details")
    assert "routine steps" in fold.summary.get_text() and not fold.has_attr("open")


def test_the_steps_of_proved_lines_are_folded_beneath_the_display(page):
    titles = [x.split(":")[0] for x in texts(page.select("#slip dl summary"))]
    assert titles == ["Line 1", "Line 3", "The conclusion"]


def test_the_first_screen_names_a_false_hint(page):
    assert "A hint is false in the proof of hinted." in texts(page.select(".answer"))


def test_a_line_links_to_its_lemma_and_is_no_node_of_the_graph(page):
    (link,) = page.find(id="by-lemma").select(".line a.id")
    assert page.find(id=link["href"][1:]).math
    routes = Routes([checked("by_lemma")])
    assert set(routes.uses) == {"by-lemma", *routes.outside}
    assert all(node.startswith("lemmas/") for node in routes.outside)


def test_a_display_stands_with_the_finding_that_it_restates_and_is_not_counted(page):
    (finding,) = page.select(".finding")
    assert texts(finding.select(".in-place .mark")) == ["1 proved", "2 refuted", "3 proved"]
    assert "1 of 3 claims is false. 1 display has false lines" in page.get_text()
    assert "Restates finding, absent (not run)" in texts(page.select("#slip .margin p"))


def test_markdown_lists_the_lines_with_the_witness_inside_the_false_one(folder):
    text = (folder / "report.md").read_text("utf-8")
    line = text[text.index("\n2. $`") :].split("\n3. ")[0]
    assert "**refuted** · by Jensen" in line and "\n   x = 1/2\n" in line
    assert "Line by line: line 2 false, conclusion proved ([slip](#slip))" in text


def test_a_label_stays_text(page, folder):
    assert LABEL in texts(page.select("#slip .term > span"))
    assert "<script>" not in (folder / "report.md").read_text("utf-8").replace("\\<", "")
