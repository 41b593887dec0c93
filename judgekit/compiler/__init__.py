"""A question becomes a prompt, and the rules for its reply."""
