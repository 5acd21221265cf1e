"""Render results as HTML pages and plots."""
