"""The terminal app: screens and widgets, with no grading logic."""
