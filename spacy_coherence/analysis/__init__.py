"""Derive findings, explanations, cohesion indices and ratings from a scored Doc."""
