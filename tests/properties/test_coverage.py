"""The properties and the suite cover the same claims, and expect the same of each."""

from importlib import import_module
from pathlib import Path

from otcheck.suites.lalot import suite


def test_every_claim_has_a_property_with_the_same_expectation():
    properties = [
        (name.removeprefix("test_").replace("_", "-"), value.expect)
        for path in Path(__file__).parent.glob("test_*.py")
        for name, value in vars(import_module(f"tests.properties.{path.stem}")).items()
        if name.startswith("test_") and hasattr(value, "expect")
    ]
    claims = [
        (claim.id, "refuted" if claim.expect == "refuted" else "holds") for claim in suite.claims
    ]
    assert sorted(properties) == sorted(claims)
