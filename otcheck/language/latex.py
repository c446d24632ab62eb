"""The LaTeX of each atom and of each built-in domain."""

from typing import Any

from otcheck.kernel.atoms.reductions import Norm, Reduction
from otcheck.kernel.domains import BuiltIn
from otcheck.language.tex import Binding, Tex, call, number, symbol, word

RELATIONS = {"<=": r"\le", "<": r"\lt", ">=": r"\ge", ">": r"\gt", "==": "=", "!=": r"\ne"}

HEADS = {
    "exp": r"\exp",
    "log": r"\log",
    "lambertw": r"\mathrm{LambertW}",
    "entropy": "H",
    "maximum": r"\max",
    "minimum": r"\min",
    "max": r"\max",
    "min": r"\min",
    "kl": r"\mathrm{KL}",
    "l1": "1",
    "l2": "2",
    "linf": r"\infty",
    "rademacher": r"\hat{\mathfrak{R}}_{S}",
}
FIELDS = {
    "cost": "d",
    "objective": "F",
    "marginal_error": r"\mathrm{residual}",
    "plan": "P",
    "cost_gradient": r"\nabla d",
}
_ATOM, _SUM, _PRODUCT, _FRACTION = Binding.ATOM, Binding.SUM, Binding.PRODUCT, Binding.FRACTION

TEMPLATES: dict[str, tuple[str, Binding, tuple[int, ...]]] = {
    # Arguments stand for @0, @1 and @2, each in brackets unless it binds as tightly as is listed.
    "subtract": ("@0 - @1", _SUM, (_SUM, _PRODUCT)),
    "negative": ("-@0", _SUM, (_PRODUCT,)),
    "divide": (r"\frac{@0}{@1}", _FRACTION, ()),
    "abs": (r"\left|@0\right|", _ATOM, ()),
    "sqrt": (r"\sqrt{@0}", _ATOM, ()),
    "binomial": (r"\binom{@0}{@1}", _ATOM, ()),
    "and": (r"@0 \;\land\; @1", Binding.AND, (Binding.AND,) * 2),
    "or": (r"@0 \;\lor\; @1", Binding.OR, (Binding.RELATION,) * 2),
    "not": (r"\neg @0", Binding.RELATION, (_ATOM,)),
    "given": (r"@0 \;\Rightarrow\; @1", Binding.IMPLIES, (Binding.OR,) * 2),
    "where": (r"\left[@1 \;\text{if}\; @0 \;\text{else}\; @2\right]", _ATOM, ()),
    "indicator": (r"\mathbf{1}\left[@0\right]", _ATOM, ()),
    "transpose": (r"{@0}^{\top}", _FRACTION, (_ATOM,)),
    "outer": (r"@0 \, {@1}^{\top}", _PRODUCT, (_PRODUCT, _ATOM)),
    "expectation": (r"\mathbb{E}_{@0}\left[@1\right]", _ATOM, ()),
    "probability": (r"\mathbb{P}_{@0}\left[@1\right]", _ATOM, ()),
    "tail": (r"\mathbb{P}_{@0}\left[@1 \ge \text{its attained value}\right]", _ATOM, (0, _ATOM)),
    "product_law": (r"\otimes @0", _ATOM, (_ATOM,)),
    "worst_excess_risk": (r"{\max}_{h \in \arg\min @0} @1(h) - \min @1", _SUM, (_ATOM, _ATOM)),
    "series": (r"\sum_{@1=0}^{@2} @0", _SUM, (_PRODUCT,)),
    "series_index": (r"\mathsf{k}", _ATOM, ()),
    # @n is the atom's size.
    "ones": (r"\mathbf{1}_{@n}", _ATOM, ()),
    "zeros": (r"\mathbf{0}_{@n}", _ATOM, ()),
    "eye": ("I_{@n}", _ATOM, ()),
    "arange": (r"(0, \ldots, @n - 1)", _ATOM, ()),
    "sample_law": (r"S \sim {@0}^{@n}", _ATOM, (_ATOM,)),
    "sample_means": (r"\hat{\mathbb{E}}_{|S| = @n}\left[@0\right]", _ATOM, ()),
}
TEMPLATES["implies"] = TEMPLATES["given"]


def of_atom(atom: Any, args: list[Tex]) -> Tex:
    size = symbol(getattr(atom, atom.sized[0])) if atom.sized else ""
    if atom.name in TEMPLATES:
        text, binding, needed = TEMPLATES[atom.name]
        for position, (arg, least) in enumerate(zip(args[:3], (*needed, 0, 0, 0), strict=False)):
            text = text.replace(f"@{position}", arg.at(least))
        return Tex(text.replace("@n", size), binding)
    if isinstance(atom, Reduction):
        return _reduction(atom, args)
    match atom.name, args:
        case (("variable" | "let" | "marked"), _):
            return Tex(symbol(atom.label))
        case "constant", _:
            return _nested(atom.values().tolist())
        case "add", [x, y]:
            return Tex(f"{x.at(_SUM)} + {y.at(_PRODUCT if y.text[0] == '-' else _SUM)}", _SUM)
        case "multiply", [x, y]:
            left, right = x.at(_PRODUCT), y.at(_PRODUCT)
            if x.ndim and y.ndim:
                return Tex(rf"{left} \odot {right}", _SUM)
            digit = right.lstrip("{")[0].isdigit() or right.startswith(r"\frac")
            return Tex(" ".join([left, r"\cdot" if digit else r"\,", right]), _PRODUCT)
        case "power", [x, y]:
            entrywise = r"\odot " if x.ndim == 2 else ""
            return Tex(f"{{{x.at(_ATOM)}}}^{{{entrywise}{y}}}", _FRACTION)
        case "exp", [Tex(text="1")]:
            return Tex(r"\mathrm{e}")
        case "compare", [x, y]:
            return Tex(f"{x} {RELATIONS[atom.relation]} {y}", Binding.RELATION)
        case "index", [x]:
            return Tex(f"{{{x.at(_ATOM)}}}_{{[{','.join(map(_subscript, atom.parts))}]}}")
        case "stack", _:
            return call(rf"\mathrm{{stack}}_{{{atom.axis}}}" if atom.axis else "", *args)
        case (("matmul" | "dot"), [x, y]):
            if x.ndim == y.ndim == 1:
                return Tex(rf"\left\langle {x}, {y} \right\rangle")
            left = rf"{{{x.at(_ATOM)}}}^{{\top}}" if x.ndim == 1 else x.at(_PRODUCT)
            return Tex(rf"{left} \, {y.at(_PRODUCT)}", _PRODUCT)
        case "neighbours", [_, x]:
            return call(x.at(_ATOM), (r"S^{\prime}" if atom.changed else "S") + f"_{{{size}}}")
        case "expected_rademacher", [p, table]:
            return call(rf"\mathfrak{{R}}_{{{size}}}", f"{table}; {p}")
        case (("exact_ot" | "sinkhorn"), _):
            return Tex("", parts=tuple(arg.text for arg in args))
        case "field", [Tex(parts=[r, c, M, *lam])]:
            power = lam[0] if lam else "" if atom.field == "cost" else r"\ast"
            head = f"{FIELDS.get(atom.field, atom.field)}_{{{M}}}"
            return call(head + (f"^{{{power}}}" if power else ""), r, c)
    return call(HEADS.get(atom.name) or word(getattr(atom, "label", atom.name)), *args)


def _reduction(atom: Reduction, args: list[Tex]) -> Tex:
    head, options = HEADS.get(atom.name) or word(atom.name), []
    if atom.axis is not None:
        axes = atom.axis if isinstance(atom.axis, tuple) else (atom.axis,)
        options.append(r"\mathrm{axis}\," + (",".join(map(str, axes)) or r"\emptyset"))
    options += [r"\mathrm{keepdims}"] * atom.keepdims
    if isinstance(atom, Norm):
        # On a matrix, a bare norm would read as an operator's.
        x = call(r"\mathrm{vec}", *args) if args[0].ndim > 1 and atom.axis is None else args[0]
        return Tex(rf"\left\|{x.at(_SUM)}\right\|_{{" + r",\,".join([head, *options]) + "}")
    head = f"{{{head}}}_{{" + r",\,".join(options) + "}" if options else head
    return call(head, r" \,\|\, ".join(map(str, args)))


def _nested(value: Any) -> Tex:
    return call("", *map(_nested, value)) if isinstance(value, list) else number(value)


def _subscript(part: Any) -> str:
    if isinstance(part, slice):
        ends = (part.start, part.stop) + (part.step,) * (part.step is not None)
        return "{:}".join("" if end is None else str(end) for end in ends)
    return r"\ast" if part is None else r"\ldots" if part is ... else str(part)


def of_domain(domain: BuiltIn) -> str:
    """The set, as it stands after an element sign."""
    given, sizes = domain.arguments, [symbol(size) for size in domain.parameter_shape]
    lo, hi = (number(x) for x in (given.get("lo", 0), given.get("hi", given.get("max", 1))))
    interval, times = f"[{lo}, {hi}]", r" \times ".join
    match domain.name:
        case "Dim":
            values = range(given["lo"], given["hi"] + 1)
            shown = values if len(values) <= 3 else (values[0], r"\ldots", values[-1])
            return r"\{" + ", ".join(map(str, shown)) + r"\}"
        case "Real" | "LossTable":
            return f"{{{interval}}}^{{{times(sizes)}}}" if sizes else interval
        case "FunctionTable":
            points, variables = symbol(given["points"]), symbol(given["variables"])
            return rf"\{{\{{1, \ldots, {points}\}}^{{{variables}}} \to {interval}\}}"
        case "Simplex":
            return rf"\Sigma_{{{sizes[-1]}}}" + "".join(f"^{{{rows}}}" for rows in sizes[:-1])
        case "Joint":
            return rf"\Sigma_{{{times(sizes)}}}"
        case "Kernel":
            return rf"\{{F F^{{\top}} : F \in {{[-1, 1]}}^{{{times(sizes)}}}\}}"
        case "SquaredEuclidean":
            return call(word(domain.name), sizes[0], f"{{[0, 1]}}^{{{sizes[1]}}}").text
    bound = [rf"\le {hi}"] if "max" in given else []
    return call(word(domain.name), times(dict.fromkeys(sizes)), *bound).text
