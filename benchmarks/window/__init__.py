"""Redo the experiments of Li & Hovy (2014): `spacy project run paper`."""
