"""Write results and rows to files, without ever leaving a half-written file."""
