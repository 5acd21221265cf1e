"""Every method, and TextDescriptives itself, on the same sets."""
