"""The rubric: its model, its files and its lint."""
