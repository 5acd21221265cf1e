"""Score texts as the contextual model of formats 2 and 3 did."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field

import numpy

from ....arrays.ragged import Floats, Ints, run_sums
from ....faults import Fault
from ....layout import find_layout
from ...calibration import squash
from ...contextual.adapter import Adapter
from ...contextual.reading import CutSentences, Outputs
from ...contextual.weighing import SHORT, Weigher, by_fault, count_repeats, soundness
from ...contextual.windows import CONTEXT_LIMIT, WindowPlan, WindowText
from ...interface import Orders, Scores
from ...repetition import repeated_shares
from .endings import Ending, find_endings
from .pairs import Meaning, read_meaning

# The minimum log-odds of a cut-off when the last word or punctuation mark shows one.
_SETTLED = 4.0
# The faults in the columns of `_meaning_odds`, and the penalty for each on its text.
_OF_MEANING = numpy.array([Fault.CONTRADICTION, Fault.REPEAT, Fault.CUT_OFF])
_COSTS = numpy.array([1.0, 0.5, 1.0])
_OF_PLACE = [Fault.GAP, Fault.MISPLACED, Fault.STRAY]
# A sentence with this share of its phrases said before is a repeat, whatever it means.
_VERBATIM = 0.6
_PROMPT_SENTENCES = 3


@dataclass(frozen=True)
class SentenceMix:
    """The sentence-scoring weights of formats 2 and 3. Defaults have no effect."""

    names: Mapping[str, float]
    """A bias on each fault's log-odds, used only to choose which fault to report."""
    excuse: float
    """How much a likely stray sentence lowers its neighbours' log-odds of a fault."""
    named_above: float = -numpy.inf
    blame: float = 1.0
    leeway: Mapping[str, float] = field(default_factory=dict)
    """By label, the log-odds above which a fault makes even a fluent sentence weak."""
    new_below: float = -numpy.inf
    listed_copy: float = 0.0
    """The share of its phrases that a list item must repeat to count as repetition."""


@dataclass(frozen=True)
class EarlierWeigher(Weigher):
    """A `Weigher` that also uses `SentenceMix`, sentence endings and NLI evidence."""

    rules: SentenceMix
    endings: Ints
    meaning: Meaning

    def __call__(self, outputs: Outputs) -> Scores:
        orders, rules, meaning = self.orders, self.rules, self._meaning_odds(outputs)
        terms = self.text_terms(outputs)
        costs = run_sums(((meaning > 0) * _COSTS).max(axis=1), orders.lengths)
        terms["meaning"] = -costs / orders.lengths.clip(min=SHORT)
        odds = self.planted_odds(outputs)
        is_new = self.meaning.odds[:, 1] < rules.new_below
        odds[is_new & (self.repeats.said_before < _VERBATIM), Fault.REPEAT] = -numpy.inf
        naming = odds + by_fault(rules.names)
        naming[:, Fault.GAP] = naming[:, Fault.GAP].clip(min=rules.named_above)
        # A neighbour that is the likelier stray takes some of the blame.
        strays = odds[:, [Fault.STRAY]]
        before, after = numpy.roll(strays, 1), numpy.roll(strays, -1)
        before[orders.firsts] = after[orders.firsts - 1] = -numpy.inf
        rival = numpy.maximum(before, after)
        excuses = numpy.where(rival > strays, numpy.logaddexp(0, rival), 0.0)
        odds[:, _OF_PLACE] -= rules.excuse * excuses
        places = rules.blame * soundness(odds) + outputs.readers[:, 1]
        places = numpy.minimum(places, (by_fault(rules.leeway) - odds).min(axis=1))
        worst, is_faulty = meaning.argmax(axis=1), meaning.max(axis=1) > 0
        places[is_faulty] = numpy.minimum(places, -meaning.max(axis=1))[is_faulty]
        names = numpy.where(is_faulty, _OF_MEANING[worst], naming.argmax(axis=1))
        has_related = [is_faulty & (names == fault) for fault in _OF_MEANING[:2]]
        related = numpy.select(has_related, list(self.meaning.related.T), -1)
        return Scores(self.text_scores(outputs, terms), squash(places), names, related)

    def _meaning_odds(self, outputs: Outputs) -> Floats:
        cut_off = numpy.full(len(outputs.planted), -numpy.inf)
        lasts = self.orders.lengths.cumsum() - 1
        logits = outputs.planted[lasts]
        endings = self.endings[self.orders.sentences[lasts]]
        # An adapter that was saved in format 2 never learned endings.
        if numpy.isfinite(logits[0, Fault.CUT_OFF]):
            odds = logits[:, Fault.CUT_OFF] + by_fault(self.mix.faults)[Fault.CUT_OFF]
            odds += soundness(numpy.delete(logits, Fault.CUT_OFF, 1))
            is_settled = numpy.isin(endings, [Ending.DANGLING, Ending.LEAD_IN])
            cut_off[lasts] = numpy.select(
                [endings == Ending.OPEN, is_settled],
                [odds, odds.clip(min=_SETTLED)],
                -numpy.inf,
            )
        return numpy.column_stack([self.meaning.odds, cut_off])


def weigh_as_saved(
    adapter: Adapter, encoded: CutSentences, orders: Orders, outputs: Outputs
) -> Scores:
    """Score as formats 2 and 3 did: the better of with and without the prompt."""
    saved, mix = adapter.learned.earlier or {}, adapter.scorer.attrs["mix"]
    rules, phrases = SentenceMix(**saved["mix"]), encoded.phrases
    layout = find_layout(encoded.sentences)
    endings = find_endings(encoded.sentences, encoded.texts, layout)
    shares = repeated_shares(phrases, orders)
    # This is roughly the repeated share of a sentence that occurs twice.
    copy = ((phrases.n_words - 1) / (phrases.n_words + 3))[orders.sentences]
    shares[(shares < rules.listed_copy * copy) & layout.is_item[orders.sentences]] = 0
    meaning = read_meaning(adapter, encoded, orders, endings, layout.is_item)
    repeats = count_repeats(phrases, orders, mix, shares)
    weigh = EarlierWeigher(mix, orders, repeats, rules, endings, meaning)
    scores, prompts = weigh(outputs), encoded.prompts(orders)
    if not any(prompts):
        return scores
    after = weigh(_after_prompts(adapter, encoded, orders, outputs))
    has_prompt = numpy.array(list(map(bool, prompts)))
    firsts = orders.firsts[has_prompt]
    better = firsts[after.places[firsts] > scores.places[firsts]]
    for name in ("places", "faults", "related"):
        getattr(scores, name)[better] = getattr(after, name)[better]
    texts = numpy.maximum(scores.orders, has_prompt * after.orders)
    return scores._replace(orders=texts)


def _after_prompts(
    adapter: Adapter, encoded: CutSentences, orders: Orders, outputs: Outputs
) -> Outputs:
    """Return the outputs with each text's first sentence reread after its prompt."""
    cut, pieces, texts = adapter.tokenizer.cut, encoded.pieces(adapter), {}
    for first, prompt in zip(orders.firsts, encoded.prompts(orders), strict=True):
        if context := [cut(s, CONTEXT_LIMIT) for s in prompt[-_PROMPT_SENTENCES:]]:
            texts[first] = WindowText((*context, pieces[orders.sentences[first]]))
    again = deepcopy(outputs)
    for first, (rows, _) in zip(texts, adapter.read(texts.values()), strict=True):
        again.add_window(adapter, WindowPlan([], 0, 1), first, rows)
    # A sentence that follows a prompt need not read like the start of a text.
    again.opening = outputs.opening.clip(min=0)
    return again
