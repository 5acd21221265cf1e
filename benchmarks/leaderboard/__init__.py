"""Compare every method, and TextDescriptives, on the same test sets."""
