"""Evaluate a model against reordered texts, or against people's ratings."""
