"""The linked window network of formats 1 to 4, which can score but no longer learn."""
