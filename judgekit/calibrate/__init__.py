"""Measuring a judge against people, and correcting its scores by their labels."""
