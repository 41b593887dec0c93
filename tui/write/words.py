"""What the form calls each field, what it says of it, and lint's messages in those words."""

import re

from judgekit.rubric.lint import Finding

FIELDS = {
    "name": ("Name", "A short name. Grades and labels are kept under it, so settle it before you grade."),
    "description": ("Description", "For people who read the rubric. The judge does not see it."),
    "kind": ("Kind", "Mark each question its own way, or mark every answer alike, whatever was asked."),
    "gated": ("Uses a gate", "A gate is the one essential component: an answer that misses it scores 0."),
    "total": ("Out of", "What the components' points must sum to."),
    "sources": ("Source", "A document that the evidence quotes, named from the rubric's folder."),
    "question": ("Question", "Word for word, as it is put to the system under test."),
    "reference": ("Reference", "A model answer, for the judge to compare with. Optional."),
    "principle": ("Principle", "The idea that a good answer rests on. Optional."),
    "credit_if": (
        "Credit if",
        "What an answer must say to earn these points: one thing that can be checked.",
    ),
    "points": ("Points", "What this component is worth."),
    "gate": ("Is the gate", "An answer that misses the gate scores 0. Exactly one component is the gate."),
    "binary": ("All or none", "If not, an answer can earn some of the points: say how under Credit if."),
    "fail_examples": ("Near miss", "Something that sounds right and does not earn these points. Optional."),
    "check": ("Decided by", "The judge reads the answer. An exact test needs no judge, and costs nothing."),
    "equals": ("Exact text", "The whole answer must be this, letter case and spacing aside."),
    "contains": ("Words", "The answer must contain this, letter case and spacing aside."),
    "regex": ("Pattern", "A regular expression that must match somewhere in the answer."),
    "value": ("Number", "The last number in the answer must be this."),
    "tolerance": ("Give or take", "How far off the answer's number may be."),
    "json_schema": ("JSON Schema", "The answer must be JSON that fits this schema."),
    "accept": ("Also accept", "Another wording, or another answer, that is just as right. One to a field."),
    "do_not_credit": ("Do not credit", "Something that must earn nothing. One to a field."),
    "required_concepts": ("Key concept", "An idea that a full answer shows, in any words. Optional."),
    "indicative_terms": ("Mere term", "Vocabulary that earns nothing by itself. Optional."),
    "id": ("Id", "Answer files and labels refer to it by this id."),
    "title": ("Title", "A few words, for the list of questions. Optional."),
    "section": ("Section", "Reports can group questions by section. Optional."),
    "difficulty": ("Difficulty", "Such as easy, moderate or hard. Optional."),
    "source": ("Document", "The file that backs this marking, named from the rubric's folder."),
    "locator": ("Where", "A page or heading. Optional."),
    "quote": ("Quote", "The document's exact words. Optional."),
    "claim": ("Shows that", "What the passage establishes. Optional."),
    "answer": (
        "Answer",
        "An answer whose right marks you know. It tests the judge, and is not in its prompt.",
    ),
    "context": ("Context", "Passages or earlier turns that the judge should see with the answer. Optional."),
    "note": ("Note", "Why it earns these marks. Optional."),
}
NOUNS = {"questions": "question", "components": "component", "fixtures": "fixture", "evidence": "evidence"}

_REWORDED = {
    r"^`\w+` is blank( or missing\. Fill it in)?": "fill this in",
    r"^an entry in `\w+` is blank": "this is blank",
    r"^in this fixture, ": "",
    r"Add `questions:`, or `components:` for a general rubric": "Add a component",
    r"a rubric has `questions:` or top-level `components:`, not both": (
        "a rubric with questions has no components of its own. Delete these"
    ),
    r"^`\w+` belongs to one question": "this belongs to one question",
    r"or set `total: (-?\d+)`": r"or change Out of to \1",
    r"the rubric says `gated: false`, so (.*) Remove one": r"this rubric uses no gate, so \1 Switch this off",
    r"Put `gate: true` on the essential one, or .*": "Switch on Is the gate for the essential one.",
    r"Keep `gate: true` on exactly one component": "Switch it off, then on for the one that you mean",
    r"or set `binary: true`": "or switch on All or none",
    r"a check takes exactly one of .*": "choose one test.",
    r"the regex does not compile": "the pattern cannot be read",
}


def reworded(finding: Finding) -> str:
    message = finding.message
    for pattern, words in _REWORDED.items():
        message = re.sub(pattern, words, message)
    message = re.sub(r"`(\w+)`", lambda name: FIELDS.get(name[1], (name[1],))[0], message)
    return message[:1].upper() + message[1:]
