"""Iterations. The models leave their values open, which rules nothing out."""

from collections.abc import Mapping
from typing import ClassVar

from otcheck.kernel.proof.symbols import Application
from otcheck.prove.theories.guide import Guide, Page
from otcheck.prove.theories.unknowns import variable_in

_LEGENDS = {
    "iteration": "{} is what an iteration from {} gives",
    "stuck": "{} is any value of a variable of an iteration from {}",
}


class Binders(Guide):
    letters: ClassVar = {
        "iteration": {"value": "iterate"},
        "stuck": {"value": "state"},
    }

    def legend(self, page: Page, application: Application, names: Mapping[str, str]) -> str:
        point = variable_in(application, 0) or page.array(application, 0)
        return _LEGENDS[application.definition.kind].format(names["value"], point)


GUIDE = Binders()
