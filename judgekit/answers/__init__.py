"""The answers to grade, and the files that they come in."""
