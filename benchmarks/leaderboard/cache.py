"""Cache each method's figures on disk, under a hash of everything they depend on."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

import spacy_coherence

from .entrants import Entrant

_PACKAGE = Path(spacy_coherence.__file__).parent
_BENCHMARKS = Path(__file__).parents[1]


def cache_path(work: Path, entrant: Entrant, sets: Mapping[str, object]) -> Path:
    """Return a path that changes with the settings, weights, test sets or code."""
    code = list(_PACKAGE.rglob("*.py"))
    code += [_BENCHMARKS / "sets.py", _BENCHMARKS / "leaderboard" / "entrants.py"]
    # The vocabulary grows with use, and the pipeline's meta names its vectors.
    digest = sha256(entrant.load().to_bytes(exclude=["vocab"]))
    digest.update(repr((entrant.get_scorer.__qualname__, sets)).encode())
    for path in sorted(code):
        digest.update(path.read_bytes())
    return work / "figures" / f"{digest.hexdigest()[:16]}.json"
