"""The commands behind every figure in the docs. Run as `python -m benchmarks.NAME`."""
