"""Legacy scoring rules and sentence-pair checks, for adapters of formats 2 and 3."""
