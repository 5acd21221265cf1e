"""The window model of Li & Hovy (2014)."""
