"""LanguageModel.v1, on a tiny model with random weights."""

import itertools
import math
import pickle

import pytest
import spacy

from spacy_coherence import Scorer, from_sentences
from spacy_coherence.models import language_model

from .helpers import OTHER_TEXT, STORY, TEXT, load_with, pipeline_with, scores

LANGUAGE_MODEL = {"@architectures": "spacy_coherence.LanguageModel.v1"}


@pytest.fixture
def folder(tiny_lm):
    return tiny_lm


def plain_likelihoods(folder, sentences, size):
    """A token at a time: each sentence's log-likelihood, and its number of tokens."""
    import torch

    tokenizer, network = language_model._load(folder)
    tokens, found = [], []
    for index, sentence in enumerate(sentences):
        total, ids = 0, tokenizer(" " * (index > 0) + sentence)["input_ids"]
        for token in ids:
            # The first window that holds this token. Each starts half of one later.
            start = max(0, (len(tokens) - size) // (size // 2) + 1) * (size // 2)
            inputs = torch.tensor([[tokenizer.eos_token_id, *tokens[start:]]])
            logits = network(inputs.to(network.device)).logits
            total += logits[0, -1].log_softmax(0)[token].item()
            tokens.append(token)
        found.append((total, len(ids)))
    return found


def logistic(value):
    return 1 / (1 + math.exp(-value))


@pytest.mark.parametrize(("context", "n_copies"), [(1024, 1), (1024, 2), (8, 1)])
def test_it_agrees_with_a_plain_reference(folder, context, n_copies):
    sentences, size = STORY * n_copies, min(context, 200)
    in_order = plain_likelihoods(folder, sentences, size)
    assert (sum(n for _, n in in_order) > size) == (n_copies > 1 or context == 8)
    alone = [plain_likelihoods(folder, [sentence], size)[0] for sentence in sentences]
    gains = [a - b for (a, _), (b, _) in zip(in_order, alone, strict=True)][1:]
    n_tokens = [n for _, n in alone]
    whole = sum(gains) / len(gains) / (sum(n_tokens) / len(n_tokens))
    links = [logistic(gain / n) for gain, n in zip(gains, n_tokens[1:], strict=True)]
    nlp = pipeline_with("LanguageModel", name=folder, context=context)
    assert scores(from_sentences(nlp, sentences)) == pytest.approx(
        [logistic(whole), None, *links], abs=1e-5
    )


def test_neither_order_nor_batch_nor_layout_leaks(folder):
    nlp = load_with(LANGUAGE_MODEL | {"name": folder})
    orders = list(itertools.permutations(range(3)))
    rescored = [from_sentences(nlp, [STORY[i] for i in o])._.coherence for o in orders]
    found = nlp.get_pipe("coherence").score_orders(nlp(TEXT), orders)
    assert found == pytest.approx(rescored, abs=1e-5)
    assert len(set(found)) == len(orders)
    wrapped = TEXT.replace(" the ", "\n the\xa0").replace("é", "e\u0301")
    first, _, _, last = nlp.pipe([TEXT, "", OTHER_TEXT, wrapped])
    assert scores(first) == pytest.approx(scores(nlp(TEXT)), abs=1e-5)
    assert scores(last) == pytest.approx(scores(first), abs=1e-5)


def test_a_saved_pipeline_names_its_model(folder, tmp_path):
    nlp = load_with(LANGUAGE_MODEL | {"name": folder})
    nlp.to_disk(tmp_path / "saved")
    (tmp_path / "moved").symlink_to(folder)
    moved = {"components.coherence.model.name": str(tmp_path / "moved")}
    loaded = spacy.load(tmp_path / "saved", config=moved)
    assert loaded.get_pipe("coherence").model_name.endswith("moved")
    for other in (loaded, pickle.loads(pickle.dumps(nlp))):
        assert scores(other(TEXT)) == scores(nlp(TEXT))
    (record,) = Scorer(method=f"lm:{folder}")([TEXT])
    assert record["coherence"] == nlp(TEXT)._.coherence


def test_a_model_that_is_missing_or_reads_ahead_is_refused(folder, tmp_path):
    import transformers

    with pytest.raises(ValueError, match="Can't load .* causal model"):
        Scorer(method=f"lm:{tmp_path}").load()
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=330, initializer_range=0.5, **sizes)
    transformers.BertForMaskedLM(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="reads ahead"):
        Scorer(method=f"lm:{tmp_path}").load()


@pytest.mark.slow
def test_a_model_from_the_hub_prefers_the_true_order(folder):
    nlp = pipeline_with("LanguageModel", name="distilbert/distilgpt2")
    true, backward = (from_sentences(nlp, s)._.coherence for s in (STORY, STORY[::-1]))
    assert true > max(0.5, backward)


def test_a_missing_extra_names_the_fix(monkeypatch):
    monkeypatch.setattr("spacy_coherence.errors.find_spec", lambda name: None)
    with pytest.raises(ValueError, match=r"pip install '\.\[lm\]'"):
        pipeline_with("LanguageModel")
