"""Arrays of rigorous numbers and of their truth values."""

import operator
from collections.abc import Callable
from typing import Any, ClassVar

from otcheck.language.arrays.base import ObjectArray
from otcheck.rigorous.number import Number
from otcheck.rigorous.truth import Truth


class Rigorous(ObjectArray):
    """The only arithmetic that may refute a claim."""

    meaning = "rigorous"
    scalar = staticmethod(Number.of)
    relate = staticmethod(Truth.compare)
    operations: ClassVar[dict[str, Callable[..., Any]]] = {
        "add": operator.add,
        "subtract": operator.sub,
        "multiply": operator.mul,
        "divide": operator.truediv,
        "power": operator.pow,
        "negative": operator.neg,
        "abs": abs,
        "sqrt": Number.sqrt,
        "exp": Number.exp,
        "log": Number.log,
        "lambertw": Number.lambertw,
        "relative_entropy": Number.relative_entropy,
        "share_of": Number.share_of,
        "maximum": Number.maximum,
        "minimum": Number.minimum,
        "both": operator.and_,
        "either": operator.or_,
        "invert": operator.invert,
        "implies": Truth.implies,
        "select": Truth.select,
    }
