"""Explain the scores on a Doc, as records or as a page."""
