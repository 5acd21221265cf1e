"""Fit the classifiers behind notes, the remarks on paragraphs and whole texts."""
