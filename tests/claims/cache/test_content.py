"""An outcome is kept under all that it depends on, and under nothing else."""

import inspect
from dataclasses import replace
from pathlib import Path

import pytest

import otcheck as oc
from otcheck.claims import build
from otcheck.claims.cache import Cache, Request
from otcheck.kernel.meaning.stored import encode_domain
from otcheck.search.domains.base import Described

SOURCE = '''
@oc.claim(t=oc.Real(0, 3), cited="A book", examples=[{"t": 2}])
def theorem(t):
    return fn.sin(t) <= t

@oc.claim(u=oc.Real(0, 2), examples=[{"u": 1}])
def base(u):
    """The base."""
    return 2 * u <= 1 + u * u

@base.hints
def _(u):
    yield hints.square(u - 1)

@oc.claim(v=oc.Real(0, 1))
def lemma(v):
    return 2 * v <= 2 + v * v

@lemma.hints
def _(v):
    yield hints.use(base, u=v)

def gap(a):
    return a - a**2

@oc.claim(d=oc.Dim(2, 3), r=oc.Simplex("d"), x=oc.Real(1, 4), examples=[{"r": [1, 0], "x": 1}])
def main(r, x):
    """The main claim."""
    first = fn.link("<=", "by (2)", hints=hints.square(x - 3))
    return fn.chain(gap(r[0]), first, fn.let("half", x / 2), "<", fn.constant("C", 5) * x)

@main.hints
def _(r, x):
    yield hints.use(lemma, v=r[0])
    yield hints.use(theorem, t=r[1])
    yield hints.have(x <= x * x, power=1)

@oc.claim(y=oc.Real(0, 1))
def apart(y):
    return y**3 <= 0.5 + y
'''
REQUEST = Request(0, "quick", True)
EVERY_USER = {"base", "lemma", "main"}


def keys(selection, request=REQUEST):
    slots = {claim.id: Cache.at("unused").slot(claim, request) for claim in selection.claims}
    return {id: slot and slot.key for id, slot in slots.items()}


def missed(load, old, new, source=SOURCE):
    assert source.count(old) == 1
    before, after = keys(load(source)), keys(load(source.replace(old, new)))
    assert all(before.values()) and all(after.values())
    return {id for id in after if after[id] not in before.values()}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"<", fn.constant', '"<=", fn.constant'),
        ('"C", 5', '"C", 6'),
        ('"C", 5', '"K", 5'),
        ("a - a**2", "a - a**3"),
        ("gap(r[0])", "gap(r[1])"),
        ('"half"', '"mid"'),
        ("gap(r[0])", "(r[0] - r[0] ** 2)"),
        ("Dim(2, 3)", "Dim(2, 4)"),
        ('Simplex("d")', 'Real(0, 1, "d")'),
        ("Real(1, 4)", "Real(1, 5)"),
        ("Real(1, 4)", "Real(1, 4, log=True)"),
        ("Real(1, 4)", 'Real(1, 4, open="hi")'),
        ("def main(r, x)", "def main(x, r)"),
        ('"x": 1}', '"x": 2}'),
        (', examples=[{"r": [1, 0], "x": 1}]', ""),
        ("claim(d=", 'claim(expect="proved", d='),
        ("claim(d=", 'claim(expect="refuted", d='),
        ("claim(d=", "claim(control=True, d="),
        ("claim(d=", 'claim(cited="A paper", d='),
        ('"by (2)"', '"by (3)"'),
        ("square(x - 3)", "square(x - 2)"),
        (", hints=hints.square(x - 3)", ""),
        ("have(x <= x * x,", "have(x <= x * x * x,"),
        ("have(x <= x * x, power=1)", "split(x <= x * x)"),
        ("power=1", "power=2"),
        ("power=1", "times=x"),
        ("v=r[0])", "v=r[1])"),
        ("v=r[0])", "v=r[0]).flattened()"),
        ("use(lemma, v=", "use(base, u="),
        ("    yield hints.use(theorem, t=r[1])\n", ""),
    ],
)
def test_an_edit_to_a_claim_misses_that_claim_alone(load, old, new):
    assert missed(load, old, new) == {"main"}


@pytest.mark.parametrize(
    ("old", "new", "ids"),
    [
        ("<= 1 + u * u", "<= 3 + u * u", EVERY_USER),
        ("Real(0, 2)", "Real(0, 4)", EVERY_USER),
        ("square(u - 1)", "square(u + 1)", EVERY_USER),
        ("claim(u=", 'claim(expect="refuted", u=', EVERY_USER),
        ("claim(u=", 'claim(cited="A paper", u=', EVERY_USER),
        ("claim(u=", 'claim(id="root", u=', {"root", "lemma", "main"}),
        ("u=v)", "u=v / 2)", {"lemma", "main"}),
        ('{"u": 1}', '{"u": 2}', {"base"}),
        ("sin(t) <= t", "sin(t) <= t / 2", {"theorem", "main"}),
        ("A book", "Another book", {"theorem", "main"}),
        ('"A book"', '"A book", beyond="t"', {"theorem", "main"}),
        ('{"t": 2}', '{"t": 3}', {"theorem", "main"}),
        ("claim(y=", "claim(search_only=True, y=", {"apart"}),
        ("claim(y=", 'claim(search_only="too hard", y=', {"apart"}),
        ("claim(y=", 'claim(id="aside", y=', {"aside"}),
        ("0.5 + y\n", "0.5 + y\napart.hints(lambda: ())\n", {"apart"}),
    ],
)
def test_an_edit_to_a_lemma_misses_its_users_and_no_other_claim(load, old, new, ids):
    assert missed(load, old, new) == ids


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("@oc.claim(t=", "# A comment.\n\n\n@oc.claim(t="),
        ("The base.", "The base.\n\n    With a remark."),
        ("The main claim.", "Theorem 1."),
        ("claim(d=", 'claim(source="Eq. 4", kind="slip", uses="lemma", repairs="apart", d='),
        ("return 2 * u <= 1 + u * u", "twice = 2 * u\n    return twice <= 1 + u * u"),
        ("square(u - 1)", "square(u - 1)  # Completes the square."),
        ("def apart", "@(lambda f: f)\ndef apart"),
        ("claim(y=oc.Real(0, 1))\ndef apart", 'claim(id="apart", y=oc.Real(0, 1))\ndef other'),
    ],
)
def test_an_edit_that_changes_no_outcome_misses_nothing(load, old, new):
    assert missed(load, old, new) == set()


def test_a_helper_s_name_counts_and_the_file_s_does_not(load):
    before = keys(load(SOURCE))
    assert keys(load(SOURCE, "moved.py")) == before
    assert keys(load(SOURCE.replace("gap", "slack")))["main"] != before["main"]


def test_a_float_that_a_note_would_quote_differs_from_its_fraction(load):
    source = SOURCE.replace("0.5 +", "0.123456789012 +")
    exact = '__import__("fractions").Fraction("0.123456789012") +'
    assert missed(load, "0.123456789012 +", exact, source) == {"apart"}


def test_an_edit_in_an_imported_helper_counts(load):
    source = "from defs import top\n@oc.claim(x=oc.Real(0, 1))\ndef bound(x): return x <= top(x)"
    Path("defs.py").write_text("def top(x): return x + 1")
    before = keys(load(source))
    Path("defs.py").write_text("def top(x): return x - 1")
    assert keys(load(source)) != before


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"budget": "standard"},
        {"prove": False},
        {"prove": None},
        {"probe": True},
        {"for_report": False},
    ],
)
def test_each_option_of_a_run_counts(load, change):
    selection = load(SOURCE)
    changed = keys(selection, replace(REQUEST, **change))
    assert set(changed.values()).isdisjoint(keys(selection).values())


def test_the_build_counts(load, monkeypatch):
    selection = load(SOURCE)
    before = keys(selection)
    monkeypatch.setattr(build, "build_digest", lambda: "another")
    assert set(keys(selection).values()).isdisjoint(before.values())


def test_the_build_is_the_source_and_the_versions_but_no_suite(tmp_path, monkeypatch):
    def digest_with(name, text):
        (file := tmp_path / "package" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return build.build_digest.__wrapped__()

    monkeypatch.setattr(oc, "__file__", str(tmp_path / "package/__init__.py"))
    first = digest_with("kernel/proof.py", "A = 1")
    assert digest_with("suites/paper.py", "B = 1") == first
    assert digest_with("kernel/proof.py", "A = 2") != first
    assert digest_with("kernel/proof.py", "A = 1") == first
    real = build.version
    for library in ("numpy", "scipy", "numba", "python-flint", "cvxpy", "POT", "clarabel"):
        monkeypatch.setattr(build, "version", lambda x, new=library: "0" if x == new else real(x))
        assert build.build_digest.__wrapped__() != first
    monkeypatch.setattr(build, "version", real)
    monkeypatch.setattr(build.platform, "python_version", lambda: "3.99.0")
    assert build.build_digest.__wrapped__() != first


OWN_CODE = """
class Unit(oc.Real):
    pass

own = oc.function(abs)

@oc.claim(x={domain})
def lemma(x):
    return fn.chain(0, fn.link("<=", hints=hints.square({on_link})), {term})

@lemma.hints
def _(x):
    yield hints.square({in_hint})

@oc.claim(y=oc.Real(0, 1))
def user(y):
    return y <= 2

@user.hints
def _(y):
    yield hints.use(lemma, x=y)
"""


@pytest.mark.parametrize(
    "own",
    [
        {"domain": "Unit(0, 1)"},
        {"term": "own(x)"},
        {"in_hint": "own(x)"},
        {"on_link": "own(x)"},
        {"term": "fn.iterate(lambda z: own(z), x, 2)"},
    ],
)
def test_the_user_s_own_code_is_never_remembered_nor_what_rests_on_it(load, own):
    plain = {"domain": "oc.Real(0, 1)", "term": "x", "in_hint": "x", "on_link": "x"}
    assert all(keys(load(OWN_CODE.format(**plain))).values())
    selection = load(OWN_CODE.format(**plain | own))
    assert not list(selection.mistakes())
    assert keys(selection) == {"lemma": None, "user": None}


OPTIONS = {
    oc.Function: {"d": 3, "strong": 1, "smooth": 2, "lipschitz": 2, "minimum_at": "u", "pieces": 2},
    oc.ConvexSet: {"d": 3, "containing": "u", "diameter": 1, "pieces": 2},
}
"""A value for each option of the domains that gather their arguments as they are built."""


@pytest.mark.parametrize(("domain", "options"), OPTIONS.items())
def test_every_option_of_a_function_or_a_set_changes_its_stored_form(domain, options):
    assert list(options) == list(inspect.signature(domain).parameters)
    for option, value in options.items():
        plain = {"d": 2, "pieces": 3}
        assert encode_domain(domain(**plain | {option: value})) != encode_domain(domain(**plain))


def test_every_option_of_a_built_in_domain_is_among_its_arguments():
    """The cache knows a domain by those alone."""
    kinds = [getattr(oc, name) for name in oc.__all__ if name[0].isupper()]
    domains = [x for x in kinds if isinstance(x, type) and issubclass(x, Described)]
    assert len(domains) > 10
    for domain in (x for x in domains if x not in OPTIONS):
        source = "".join(
            inspect.getsource(vars(x)["arguments"])
            for x in domain.__mro__
            if "arguments" in vars(x)
        )
        for option in inspect.signature(domain).parameters:
            assert f'"{option}"' in source, (domain, option)
