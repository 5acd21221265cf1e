"""Load a pipeline and run it over many texts, in one process or several."""
