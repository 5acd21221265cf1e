"""Copy a trained senter and tagger into the package, with the pipeline's config."""

from pathlib import Path

import spacy
import typer
from thinc.api import Config

from spacy_coherence.pretrained import ENGLISH


def main(senter: Path, tagger: Path) -> None:
    ENGLISH.mkdir(exist_ok=True)
    components = {}
    for name, path in (("senter", senter), ("tagger", tagger)):
        trained = spacy.load(path)
        # The vocabulary would be the treebank's words, which the weights don't need.
        trained.get_pipe(name).to_disk(ENGLISH / name, exclude=["vocab"])  # type: ignore[attr-defined]
        components[name] = trained.config["components"][name]
    for name in ("topic_comment", "coherence"):
        components[name] = {"factory": name}
    nlp = {**trained.config["nlp"], "pipeline": list(components), "batch_size": 64}
    Config({"nlp": nlp, "components": components}).to_disk(ENGLISH / "config.cfg")


if __name__ == "__main__":
    typer.run(main)
