"""The rules and the reading of pairs that adapters of formats 2 and 3 relied on."""
