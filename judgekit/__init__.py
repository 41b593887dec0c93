"""Grade AI answers against gated rubrics. A failure never turns into a score."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from judgekit.version import VERSION as __version__

if TYPE_CHECKING:
    from judgekit.answers.model import Answer as Answer
    from judgekit.answers.read import load_answers as load_answers
    from judgekit.api import compare as compare
    from judgekit.api import compare_async as compare_async
    from judgekit.api import grade as grade
    from judgekit.api import grade_async as grade_async
    from judgekit.api import grade_many as grade_many
    from judgekit.api import grade_many_async as grade_many_async
    from judgekit.errors import InputError as InputError
    from judgekit.errors import JudgekitError as JudgekitError
    from judgekit.errors import RunStopped as RunStopped
    from judgekit.outcome import Compared as Compared
    from judgekit.outcome import Scored as Scored
    from judgekit.outcome import Unscored as Unscored
    from judgekit.providers.judges import Judge as Judge
    from judgekit.rubric.load import load_rubric as load_rubric
    from judgekit.rubric.model import Rubric as Rubric
    from judgekit.testing import NotGraded as NotGraded
    from judgekit.testing import assert_passes as assert_passes

# Each name is imported on first use, so that `judgekit --help` does not wait for all of them.
_EXPORTS = {
    "answers.model": ("Answer",),
    "answers.read": ("load_answers",),
    "api": ("compare", "compare_async", "grade", "grade_async", "grade_many", "grade_many_async"),
    "errors": ("InputError", "JudgekitError", "RunStopped"),
    "outcome": ("Compared", "Scored", "Unscored"),
    "providers.judges": ("Judge",),
    "rubric.load": ("load_rubric",),
    "rubric.model": ("Rubric",),
    "testing": ("NotGraded", "assert_passes"),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = ["__version__"]
__all__ += _HOMES


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'judgekit' has no attribute {name!r}")
        return getattr(import_module(f"judgekit.{_HOMES[name]}"), name)
