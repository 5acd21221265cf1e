"""Make training data for Contextual.v1: short passages with synthetic faults."""
