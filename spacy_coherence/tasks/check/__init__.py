"""Check a project's files, and report each finding with its line number."""
