"""Analyse a whole text's structure: find its notes, key sentences and main point."""
