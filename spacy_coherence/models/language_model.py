"""Score how much earlier text raises a sentence's likelihood under a causal model.

torch and transformers are imported on first use.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy
from spacy.training.batchers import minibatch_by_padded_size
from spacy.util import registry

from ..arrays.ragged import Floats, Ints, run_starts, run_sums
from ..arrays.sentences import Sentences
from ..arrays.texts import sentence_texts
from ..errors import InputError, require_extra
from ..settings import check_int
from .interface import CoherenceModel, Orders, Scores, Traits, build_method
from .layers import logistic_curve, plain_layer

DEFAULT_NAME = "HuggingFaceTB/SmolLM2-135M"
# Each token has a logit per vocabulary entry, so the token count sets the memory use.
_TOKENS_AT_ONCE = 1024
# Each order costs a pass through the model. Five sentences have this many orders.
_MAX_ORDERS = 120


@registry.architectures("spacy_coherence.LanguageModel.v1")
def build_language_model_v1(
    name: str = DEFAULT_NAME, context: int = 1024
) -> CoherenceModel:
    """Build a model that scores the sigmoid of the gain in log-likelihood per token.

    Args:
        name: A causal model's name on the Hugging Face Hub, or its folder.
        context: The most tokens to read at once, if the model can. A longer text is
            read in windows that overlap by half.

    Returns:
        A coherence model that needs no training.
    """
    for library in ("torch", "transformers"):
        require_extra(library, "lm", "LanguageModel.v1")
    causal = CausalModel(name, check_int("context", context, minimum=4))
    return build_method(
        "language_model",
        plain_layer("read_alone", causal.encode),
        plain_layer("read_in_order", causal.score),
        traits=Traits(name, extra="lm", max_orders=_MAX_ORDERS),
    )


class ReadAlone(NamedTuple):
    """Each sentence's text, its log-likelihood without context, and its token count."""

    texts: list[str]
    logs: Floats
    n_tokens: Ints


@dataclass(frozen=True)
class CausalModel:
    name: str
    context: int

    def encode(self, sentences: Sentences) -> ReadAlone:
        texts = sentence_texts(sentences)
        return ReadAlone(texts, *self._read([[text] for text in texts]))

    def score(self, alone: ReadAlone, orders: Orders) -> Scores:
        split = numpy.split(orders.sentences, orders.firsts[1:])
        logs, _ = self._read([[alone.texts[i] for i in order] for order in split])
        gains = logs - alone.logs[orders.sentences]
        gains[orders.firsts] = 0
        n_tokens = alone.n_tokens[orders.sentences].clip(min=1)
        # All orders of a text get the same divisor, so they rank by likelihood.
        n_linked = run_sums(n_tokens, orders.lengths) * (1 - 1 / orders.lengths)
        by_order = run_sums(gains, orders.lengths) / n_linked
        gains[orders.firsts] = numpy.nan
        return Scores(by_order, gains / n_tokens).map(logistic_curve)

    def _read(self, texts: Sequence[Sequence[str]]) -> tuple[Floats, Ints]:
        """Return each sentence's log-likelihood in its text, and its token count."""
        tokenizer, _ = _load(self.name)
        encoded = tokenizer(
            [" ".join(text) for text in texts],
            add_special_tokens=False,
            # A text that spells out "<|endoftext|>" means just those characters.
            split_special_tokens=True,
            return_offsets_mapping=True,
            verbose=False,
        )
        counts = []
        for text, offsets in zip(texts, encoded["offset_mapping"], strict=True):
            ends = numpy.cumsum([len(sentence) + 1 for sentence in text])
            owners = ends.searchsorted([end for _, end in offsets], side="right")
            counts.append(numpy.bincount(owners, minlength=len(text)))
        n_tokens = numpy.concatenate(counts)
        return run_sums(self._log_likelihoods(encoded["input_ids"]), n_tokens), n_tokens

    def _log_likelihoods(self, texts: list[list[int]]) -> Floats:
        """Compute the log-likelihood of every token, concatenated over the texts."""
        _, network = _load(self.name)
        limit = getattr(network.config, "max_position_embeddings", None)
        size = min(self.context, limit or self.context)
        lengths = numpy.array([len(text) for text in texts])
        tokens = numpy.concatenate(texts).astype(int)
        # Maps each window's token range to the number of its leading context tokens.
        windows: dict[range, int] = {}
        for first, end in zip(run_starts(lengths), lengths.cumsum(), strict=True):
            new = first
            while new < end:
                start = max(first, new - size // 2)
                windows[range(start, min(start + size, end))] = new - start
                new = start + size
        logs = numpy.zeros(len(tokens))
        for batch in minibatch_by_padded_size(windows, _TOKENS_AT_ONCE, len(windows)):
            rows = self._run([tokens[window] for window in batch])
            for window, row in zip(batch, rows, strict=True):
                logs[window[windows[window] :]] = row[windows[window] : len(window)]
        return logs

    def _run(self, windows: list[Ints]) -> Floats:
        """Compute token log-likelihoods. Padding on the right does not affect them."""
        import torch

        tokenizer, network = _load(self.name)
        opener = tokenizer.bos_token_id
        opener = tokenizer.eos_token_id if opener is None else opener
        with torch.inference_mode():
            rows = [torch.from_numpy(window).to(network.device) for window in windows]
            targets = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
            inputs = torch.nn.functional.pad(targets[:, :-1], (1, 0), value=opener)
            mask = torch.ones_like(inputs)
            logits = network(inputs, attention_mask=mask, use_cache=False).logits
            chosen = logits.gather(-1, targets[..., None])[..., 0]
            return (chosen - logits.logsumexp(-1)).cpu().numpy()


@lru_cache(maxsize=1)
def _load(name: str) -> tuple[Any, Any]:
    # Stop transformers from sending telemetry and asking the Hub to convert weights.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    import torch
    from huggingface_hub import constants
    from transformers import AutoModelForCausalLM, AutoTokenizer

    constants.HF_HUB_DISABLE_TELEMETRY = True
    fix = f"Give the hub name or the folder of a causal model, such as {DEFAULT_NAME}."
    try:
        options = {"trust_remote_code": False}
        network = AutoModelForCausalLM.from_pretrained(name, dtype="float32", **options)
        tokenizer = AutoTokenizer.from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"Can't load {name!r} ({reason}) {fix}") from error
    # Reject masked models such as BERT, which load too but see the token they predict.
    probe = network(torch.tensor([[1, 1], [1, 2]])).logits[:, 0]
    if not torch.allclose(probe[0], probe[1], atol=1e-3):
        raise InputError(f"{name!r} reads ahead, so it gives no likelihood. {fix}")
    return tokenizer, network.to("cuda" if torch.cuda.is_available() else "cpu")
