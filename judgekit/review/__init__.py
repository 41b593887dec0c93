"""What needs a person, and what they decide."""
