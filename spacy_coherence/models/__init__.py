"""A module per method, each a thinc Model behind `interface`."""
