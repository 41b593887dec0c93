"""The Write screen: a rubric as a form."""
