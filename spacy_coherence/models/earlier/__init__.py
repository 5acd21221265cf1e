"""Legacy code, so that weights saved in earlier formats still give the same scores."""
