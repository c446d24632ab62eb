import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from otcheck.report import github

PIECES = [*"\\`*_[]()<>|~#&;:!$-+=.1a \n", "amp", "www", "//", "    "]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_escaped_text_renders_as_itself(text):
    markdown = github.paragraph(github.escape(text))
    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    page = BeautifulSoup(rendered, "html.parser")
    assert {element.name for element in page.find_all()} <= {"p", "span"}
    assert page.get_text().strip() == " ".join(text.split())


def test_braces_are_saved_without_changing_the_meaning():
    assert github.Formulas().inline(r"d_{M}^{\lambda}x_{12}") == r"$`d_M ^\lambda x_{12}`$"


@pytest.mark.parametrize("latex", [r"\operatorname{a}", r"\nonsense", "a`$b", r"\text{<b>}"])
def test_what_github_refuses_is_shown_as_source(latex):
    assert github.Formulas().display(latex) == f"```latex\n{latex}\n```"


def test_formulas_beyond_the_allowance_of_a_page_are_shown_as_source():
    formulas = github.Formulas()
    typeset = [formulas.display(r"\frac{1}{2}").startswith("```math") for _ in range(700)]
    assert typeset == [True] * 666 + [False] * 34
