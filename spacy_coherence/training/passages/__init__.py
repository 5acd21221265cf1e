"""Short passages with faults planted in them, from which Contextual.v1 learns."""
