"""The linked window network of formats 1 to 4, which scores but can't be trained."""
