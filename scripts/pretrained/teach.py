"""Label the default model's training texts with the contextual model, its teacher."""

from pathlib import Path

import spacy
import typer
from spacy.tokens import Doc, DocBin
from spacy.util import minibatch

import spacy_coherence
from spacy_coherence.arrays.sentences import small_batches
from spacy_coherence.pipeline.coherence import Coherence
from spacy_coherence.runner.pipelines import scoring_pipe

from ..splitter import load_splitter
from .teacher import add_teaching
from .texts import RATED_SET_OF, draw_texts

_TEXTS_A_FILE = 1000
# These sources get tags too, since the treebank has few sentences as plain as theirs.
_TAGGED = ("short", "brief", "strays", "excerpts", "written_answers", "written_essays")


def main(data: Path, corpus: Path, tagger: Path, output: Path, rivals: Path) -> None:
    """Write a folder of .spacy files. Run again, it goes on where it stopped.

    corpus: The train folder that `contextual-prepare` wrote.
    tagger: A pipeline with a deeper tagger, whose tags the trunk learns too.
    rivals: Where `scripts.contextual.export --without` saved any pipelines. They share
    the adapter, so their verdicts cost no more reading. Each gets its own folder.
    """
    splitter = load_splitter()
    teachers = {"teacher": scoring_pipe(spacy_coherence.load(method="contextual"))}
    for path in sorted(rivals.glob("without-*")):
        teachers[path.name] = scoring_pipe(spacy.load(path))
    tag = spacy.load(tagger, vocab=splitter.vocab).get_pipe("tagger")
    _share_memory(list(teachers.values()))
    for name, docs in draw_texts(splitter, data, corpus):
        # A teacher that holds out a rated set labels none of that set's texts.
        left_out = f"without-{RATED_SET_OF.get(name)}"
        asked = {key: pipe for key, pipe in teachers.items() if key != left_out}
        for number, part in enumerate(minibatch(docs, _TEXTS_A_FILE)):
            file = Path(name, f"{number}.spacy")
            if not all((output / folder / file).exists() for folder in asked):
                docs_to_teach = list(map(tag, part)) if name in _TAGGED else part
                for folder, taught in _teach(asked, docs_to_teach).items():
                    (output / folder / name).mkdir(parents=True, exist_ok=True)
                    taught.to_disk(output / folder / file)
                print(f"{file}: {sum(map(len, part)):,} tokens", flush=True)


def _share_memory(teachers: list[Coherence]) -> None:
    cache: dict[bytes, object] = {}
    for pipe in teachers:
        pipe.model.get_ref("scorer").attrs["setup"].cache = cache


def _teach(teachers: dict[str, Coherence], docs: list[Doc]) -> dict[str, DocBin]:
    found = {
        name: DocBin(["SENT_START", "TAG"], store_user_data=True) for name in teachers
    }
    for batch in small_batches(docs, 4000):
        for name, teacher in teachers.items():
            add_teaching(teacher, batch)
            for doc in batch:
                found[name].add(doc)
    return found


if __name__ == "__main__":
    typer.run(main)
