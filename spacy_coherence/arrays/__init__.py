"""Docs as flat arrays: what the components and models compute on."""
