"""Time the contextual model against a plain encoder, and on very long texts."""

from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import typer
from spacy.util import minibatch
from threadpoolctl import threadpool_limits
from transformers import AutoModel, AutoTokenizer

from .common import best_seconds, find_sentences, load_lean, print_table, read_articles
from .growth import PRINT_PEAK, in_new_process

# The baseline is an encoder of the usual size, run with transformers.
_PEER = "FacebookAI/roberta-base"
_SCORE_FILE = """
import spacy_coherence, sys, threadpoolctl, time
nlp = spacy_coherence.load(method="contextual")
nlp("The encoder is converted now. The encoder is converted only once.")
threadpoolctl.threadpool_limits(1)
text, start = open(sys.argv[1], encoding="utf-8").read(), time.process_time()
assert nlp(text)._.coherence is not None
open(sys.argv[1], "w").write(str(time.process_time() - start))
"""


def main(
    data: Path, n_texts: int = 5, rounds: int = 3, longest: int = 1_000_000
) -> None:
    """Time the contextual model, and measure its memory on long texts.

    --longest is in characters, and 0 leaves out the table of long texts.
    """
    threadpool_limits(1)
    torch.set_num_threads(1)
    articles = [row["text"] for row in read_articles(data)]
    texts = articles[:n_texts]
    tokenizer = AutoTokenizer.from_pretrained(_PEER)
    network = AutoModel.from_pretrained(_PEER, dtype="float32").eval()
    # Passages have no overlap or padding: the cheapest way to read sentences together.
    passages = [
        tokenizer(" ".join(sentences), return_tensors="pt", truncation=True)
        for text in find_sentences(texts)
        for sentences in minibatch(text, 6)
    ]
    exact = load_lean("contextual", {"components.coherence.model.precision": "float32"})
    nlp = load_lean("contextual")
    # Warm up both pipelines, so that loading is not timed.
    for pipeline in (exact, nlp):
        pipeline("The encoder is converted now. The encoder is converted only once.")
    jobs = {
        "roberta-base alone, in float32": torch.inference_mode()(
            lambda: [network(**passage) for passage in passages]
        ),
        "Text to score, in float32": lambda: list(exact.pipe(texts)),
        "Text to score": lambda: list(nlp.pipe(texts)),
    }
    times = best_seconds(list(jobs.values()), rounds)
    n_words = sum(len(text.split()) for text in texts)
    print_table(
        ["One thread", "Words a second", "Ratio"],
        (
            [job, f"{n_words / t:,.0f}", times[0] / t]
            for job, t in zip(jobs, times, strict=True)
        ),
    )
    if longest:
        book = "\n\n".join(articles * 2)
        sizes = (longest // 10, longest)
        print_table(
            ["Characters", "Seconds", "Peak MB"], (cost(book[:n]) for n in sizes)
        )


def cost(text: str) -> list[object]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "text")
        path.write_text(text, "utf-8")
        peak = in_new_process(_SCORE_FILE + PRINT_PEAK, path) / 1024
        return [f"{len(text):,}", float(path.read_text()), peak]


if __name__ == "__main__":
    typer.run(main)
