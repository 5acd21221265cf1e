"""Serialise the judges of notes in the format that the package reads."""

import zlib
from base64 import b64encode
from collections.abc import Mapping

import numpy
import srsly

from spacy_coherence.models.judge import Judge


def pack_judges(judges: Mapping[str, Judge]) -> str:
    """Pack the judges into a compressed string, which a Doc can hold too."""
    small = {
        name: [
            f.astype("float16") if isinstance(f, numpy.ndarray) else f for f in judge
        ]
        for name, judge in judges.items()
    }
    return b64encode(zlib.compress(srsly.msgpack_dumps(small))).decode()
