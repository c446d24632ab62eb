"""The certificate for a statement about a few whole numbers: the precision that each case needs."""

from typing import Any

from otcheck.kernel import proof, witness
from otcheck.kernel.checks import RejectedError
from otcheck.kernel.program import MAX_WORK
from otcheck.kernel.statement import Statement
from otcheck.kernel.stored import encode
from otcheck.prove.failure import NoProofError
from otcheck.search.program import FloatProgram
from otcheck.search.trial import PRECISIONS, Status, try_exactly


def find(statement: Statement) -> dict[str, Any]:
    try:
        cases = proof.cases(statement)
    except RejectedError as error:
        raise NoProofError(str(error).rstrip(".")) from None
    if len(cases) * FloatProgram(statement, statement.combinations[-1]).work > MAX_WORK:
        raise NoProofError("its cases are too large to exhaust")
    special = {}
    for number, values in enumerate(cases):
        program, case = witness.read_case(statement, values)
        trial = try_exactly(FloatProgram(statement, program.sizes), case)
        if trial.status is not Status.HOLDS or trial.judgement is None:
            raise NoProofError(f"the case {values} could not be decided")
        if (certificates := trial.judgement.certificates()) or trial.bits != PRECISIONS[0]:
            special[number] = {"bits": trial.bits, "certificates": certificates}
    return {"bits": PRECISIONS[0], "cases": encode(special)}
