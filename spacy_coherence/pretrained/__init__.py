"""The weights that ship with the package, and their loaders."""

from pathlib import Path

ENGLISH = Path(__file__).parent / "en"
