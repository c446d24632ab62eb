"""An outcome's lines as blocks: a mark on each, and its evidence beneath."""

from collections.abc import Iterator

from otcheck.outcomes.lines import Lines, Passage, Row, shows_witness
from otcheck.outcomes.outcome import Outcome
from otcheck.outcomes.standing import Standing
from otcheck.report import evidence
from otcheck.report.blocks import (
    Aligned,
    Badge,
    Block,
    Definitions,
    Equation,
    Inline,
    Marked,
    Math,
    Paragraph,
    Strong,
)
from otcheck.report.links import Anchors
from otcheck.report.routes import Routes


class LineBlocks:
    def __init__(self, routes: Routes, links: Anchors, is_brief: bool = False) -> None:
        """If `is_brief`, only a false line has anything under it."""
        self.routes, self.links, self.is_brief = routes, links, is_brief

    def of(self, lines: Lines, is_proved: bool) -> list[Block]:
        """The routine steps stand with each line, unless a proof of the whole has them all."""
        blocks = [x for passage in lines.passages for x in self._passage(passage, is_proved)]
        if lines.beside:
            blocks += [Paragraph("and also", "quiet"), *map(Equation, lines.beside)]
        if lines.definitions:
            blocks.append(Definitions(lines.definitions))
        if ends := lines.conclusion:
            badge = Badge(Standing.of(ends.outcome))
            blocks.append(
                Paragraph((Strong("Conclusion"), " ", badge, f" {ends.words}"), "verdict")
            )
            if ends.shows_evidence:
                blocks += self._evidence(ends.outcome, is_proved)
            blocks += self._within(ends.within, ends.outcome, is_proved)
        return blocks

    def _passage(self, passage: Passage, is_proved: bool) -> Iterator[Block]:
        setting: list[Inline] = ["For all ", Math(passage.indices)] if passage.indices else []
        if passage.assumptions:
            setting += [", assuming " if setting else "Assuming ", Math(passage.assumptions)]
        if setting:
            yield Paragraph((*setting, ":"), "quiet")
        yield Aligned(passage.first, [self._row(row, is_proved) for row in passage.rows])

    def _row(self, row: Row, is_proved: bool) -> Marked:
        line = row.outcome
        below = [*self._evidence(line, is_proved), *self._within(row.within, line, is_proved)]
        return Marked(
            row.number, Standing.of(line), row.relation, row.formulas, line.source or "", below
        )

    def _within(self, lines: Lines | None, line: Outcome, is_proved: bool) -> list[Block]:
        if lines is None or self.is_brief:
            return []
        return self.of(lines, is_proved or line.proof is not None)

    def _evidence(self, line: Outcome, is_proved: bool) -> list[Block]:
        blocks = [] if shows_witness(line) else evidence.of_instance(line.counterexample)
        if self.is_brief:
            return blocks
        lemmas, given = self.routes.of_line(line)
        if lemmas and not line.chains:
            blocks.append(Paragraph(("By ", *self.links.listed(lemmas), "."), "quiet"))
        if given:
            blocks.append(Paragraph(("Given ", *self.links.listed(given), "."), "quiet"))
        if line.proof and not is_proved:
            blocks.append(evidence.routine_steps(line, with_scope=True))
        blocks += (
            x for remark in (line.reason, *line.notes) if remark for x in evidence.message(remark)
        )
        if line.candidate:
            blocks += [
                Paragraph("An uncertified candidate:"),
                *evidence.of_instance(line.candidate),
            ]
        return blocks
