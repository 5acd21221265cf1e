"""The weights that ship with the package, and their loaders."""

from pathlib import Path

ENGLISH = Path(__file__).parent / "en"
# Those of the contextual model, by language.
ADAPTERS = {"en": Path(__file__).parent / "contextual" / "en"}
