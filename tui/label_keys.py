"""The keys and the help of the Label screen."""

from textual.binding import Binding, BindingType

from .marking_page import READING_KEYS

HOW_TO_LABEL = """
    Mark each answer yourself, to measure the judge. You see no verdict, and not who wrote the answer.

    Take the components from the top: y gives all the points, n gives none, and a number gives that many.
    Then Enter saves. An n at the gate saves 0 at once. You can also click a mark.

    For a pair, say with y or n whether each passes the gate, and then with 1 to 5 which is better.

    Every label is saved as you give it, so stop whenever you like. Tab moves between panes, to scroll each.
"""

LABEL_KEYS: list[BindingType] = [
    Binding("y,Y", "decide(True)", "Yes", tooltip="All of its points"),
    Binding("n,N", "decide(False)", "No", tooltip="None. At the gate, this finishes the answer"),
    Binding("0", "points(0)", "Part marks", key_display="0-9", tooltip="That many points"),
    Binding("1", "prefer(1)", "Prefer", key_display="1-5", tooltip="Say which is better"),
    *(Binding(str(digit), f"digit({digit})", show=False) for digit in range(10)),
    Binding("enter", "save", "Save", tooltip="Save, and go to the next"),
    Binding("enter", "carry_on", "Continue", tooltip="At the end, do what the screen offers"),
    Binding("a", "agreement", "Agreement", tooltip="Once all are labelled, see how the judge agrees"),
    Binding("s", "go(1)", "Skip", tooltip="Go on, and leave this one as it is"),
    Binding("p", "go(-1)", "Previous", tooltip="Go back, to read or change a label"),
    Binding("z,ctrl+z", "undo", "Undo", tooltip="Clear these marks, or else take back your last label"),
    Binding("c", "note", "Note", tooltip="Add a note to this answer's label"),
    Binding("d", "draw", "Draw more", tooltip="At the end, draw more answers to label"),
    *READING_KEYS,
]
