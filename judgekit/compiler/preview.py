"""A question's prompt with stand-ins for the answers, for its author to read."""

from typing import Any

from judgekit.compiler.question import CompiledQuestion, Shown
from judgekit.rubric.model import Rubric


def preview(rubric: Rubric, question_id: str, *, pairwise: bool = False) -> dict[str, Any]:
    question = CompiledQuestion(rubric.question(question_id))
    asked = "(the row's question)" if rubric.is_general else None
    if not question.judged:
        messages, schema = [], None
    elif pairwise:
        messages = question.pairwise_messages(
            Shown("(one answer)", asked), Shown("(the other)", asked), (0, 0)
        )
        schema = question.pairwise_schema
    else:
        messages, schema = question.messages(Shown("(the answer)", asked)), question.schema
    return {"question_id": question_id, "messages": messages, "schema": schema}
