"""No control character in an author's text reaches a reader."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest

import otcheck as oc
from otcheck.exhibits import Heatmap, Plot, Section, Series, Table

CONTROLS = "\x1b\x00\x07\x08\r\x7f\x9b\u202e\u2066\u200f\u2028\ud800"
TEXT = f"red{CONTROLS}text"


@pytest.fixture(scope="module")
def outcome():
    found = oc.claim(x=oc.Real(0, 1))(lambda x: x * x <= x).prove(cases=50)
    texts = dict.fromkeys(("id", "description", "source", "kind", "cited", "reproduce"), TEXT)
    return replace(found, **texts, notes=(TEXT,))


def test_an_outcome_spells_them_out(outcome):
    for shown in (repr(outcome), outcome._repr_html_()):
        assert set(shown).isdisjoint(CONTROLS) and r"red\x1b" in shown


@pytest.mark.filterwarnings("error")
def test_pages_and_figures_spell_them_out_and_the_data_keeps_them(outcome, tmp_path):
    exhibits = (
        Table(title=TEXT, caption=TEXT, columns=(TEXT,), rows=((TEXT,),)),
        Heatmap(title=TEXT, caption=TEXT, labels=(TEXT, "b"), values=((0, 1), (1, 0))),
        Plot(
            title=TEXT,
            caption=TEXT,
            x_label=TEXT,
            y_label=TEXT,
            series=(Series(TEXT, (0, 1), (0, 1)),),
        ),
    )
    outcomes = (outcome, replace(outcome, id="other", uses=(TEXT,)))
    report = oc.Report(TEXT, outcomes, 0, TEXT, sections=(Section(TEXT, exhibits),))
    oc.write_report(report, tmp_path)
    for path in (x for x in tmp_path.rglob("*") if x.is_file()):
        assert set(path.name + path.read_bytes().decode()).isdisjoint(CONTROLS), path.name
        if path.suffix == ".svg":
            ElementTree.parse(path)
    assert r"red\x1b" in (tmp_path / "report.html").read_text("utf-8")
    assert oc.load_report(tmp_path / "report.json").title == TEXT
