"""The JSON Schemas sent to providers.

They are plain and fixed, because strict structured output wants every key required and some providers
refuse numeric bounds. The rules check the rest. A reason comes before the decision that it explains.
"""

from typing import Any, get_args

from judgekit.outcome import Verdict

_TEXT = {"type": "string"}
_OPTIONAL_TEXT = {"type": ["string", "null"]}
_WHOLE = {"type": "integer"}
_BOOLEAN = {"type": "boolean"}


def _object(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


_FLAG = {"adjudication_required": _BOOLEAN, "adjudication_note": _OPTIONAL_TEXT}
_COMPONENT = _object(id=_TEXT, reason=_TEXT, quote=_OPTIONAL_TEXT, awarded=_WHOLE, maximum=_WHOLE)
_MARKS = {"components": {"type": "array", "items": _COMPONENT}, "total": _WHOLE, **_FLAG}
_VERDICT = {"type": "string", "enum": list(get_args(Verdict))}

UNGATED = _object(**_MARKS)
GATED = _object(gate_reason=_TEXT, gate_passed=_BOOLEAN, **_MARKS)
UNGATED_PAIR = _object(reason=_TEXT, verdict=_VERDICT, **_FLAG)
GATED_PAIR = _object(reason=_TEXT, gate_a=_BOOLEAN, gate_b=_BOOLEAN, verdict=_VERDICT, **_FLAG)
