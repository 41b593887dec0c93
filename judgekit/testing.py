"""An assertion for pytest and other test runners."""

from judgekit.errors import InputError, JudgekitError
from judgekit.outcome import Scored, Unscored


class NotGraded(JudgekitError):
    """The judge gave no verdict. It is no AssertionError, because it says nothing about the answer."""


def assert_passes(outcome: Scored | Unscored, *, at_least: float | None = None) -> Scored:
    """Fail, with the judge's reasons, unless the answer passed the gate and scored `at_least` out of 10."""
    __tracebackhide__ = True
    if isinstance(outcome, Unscored):
        raise NotGraded(outcome.explain())
    if outcome.gate_passed is None and at_least is None:
        raise InputError("This rubric has no gate, so say what passes: assert_passes(outcome, at_least=7).")
    if outcome.gate_passed is False:
        raise AssertionError(f"The answer missed the gate.\n{outcome.explain()}")
    if at_least is not None and outcome.score < at_least:
        raise AssertionError(
            f"The answer scored {outcome.score:g} of 10, below {at_least:g}.\n{outcome.explain()}"
        )
    return outcome
