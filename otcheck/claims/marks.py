"""The options that mark a claim as a cited theorem, a control, only searched, or a restatement."""

from typing import Any

from otcheck.errors import InputError
from otcheck.search.domains import Domain


def take_marks(keywords: dict[str, Any], expect: Any) -> dict[str, Any]:
    """Takes them out of the keywords of `@oc.claim`, unless they are given a domain."""
    defaults = {"cited": None, "beyond": (), "control": False, "search_only": False, "restates": ()}
    marks: dict[str, Any] = {
        name: default if isinstance(keywords.get(name), Domain) else keywords.pop(name, default)
        for name, default in defaults.items()
    }
    cited, beyond, control, search_only, restates = marks.values()
    if cited is not None and not (isinstance(cited, str) and cited.strip()):
        raise InputError(
            f'cited= takes the theorem\'s source, as in cited="Hoeffding (1963)", not {cited!r}. '
            "If it is meant as a variable, give it a domain."
        )
    if not isinstance(control, bool):
        raise InputError(
            f"control= takes True or False, not {control!r}. "
            "If it is meant as a variable, give it a domain."
        )
    if not (search_only.strip() if isinstance(search_only, str) else isinstance(search_only, bool)):
        raise InputError(
            f"search_only= takes True, False or the reason as text, not {search_only!r}. "
            "If it is meant as a variable, give it a domain."
        )
    if search_only and expect == "proved":
        raise InputError('search_only= tries no proof, so it cannot have expect="proved".')
    if control and cited:
        raise InputError(
            "a control is false on purpose, so it cannot be cited as a theorem. "
            "Name the theorem that it varies with source=."
        )
    if control and expect not in (None, "refuted"):
        raise InputError(
            f"a control is false on purpose, so it cannot have expect={expect!r}. Leave that out."
        )
    if restates and (control or expect not in (None, "refuted")):
        raise InputError(
            "restates= names the findings that a faulty display shows in their place, so the "
            "claim is expected to be refuted, and is no control."
        )
    names = [beyond] if isinstance(beyond, str) else beyond
    if not isinstance(names, list | tuple) or not all(x in list(keywords) for x in names):
        raise InputError(
            f"beyond= takes names among the claim's variables ({', '.join(keywords)}), "
            f"not {beyond!r}."
        )
    if names and not cited:
        raise InputError("beyond= says how far a cited theorem is assumed, so it needs cited=.")
    return marks | {"beyond": tuple(names)}
