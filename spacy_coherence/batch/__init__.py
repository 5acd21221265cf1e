"""Score many texts, in any process, with one bad text losing nothing else."""
