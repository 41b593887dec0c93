"""Source documents: their text, their passages, and quotes from them."""
