"""The work that the commands do, as Python functions."""
