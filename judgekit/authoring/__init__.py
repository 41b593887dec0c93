"""Drafting a rubric: documents, then passages, questions and components."""
