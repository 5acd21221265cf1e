"""Decide which stops (".", "?", "。" and so on) end a sentence, in any language."""

import re
import unicodedata
from collections.abc import Iterator

from .lexicon import LanguageData
from .scripts import ADDRESS, ends_without_stops, is_unspaced, match_end

# Python's \w leaves out the vowel signs of most Asian scripts.
_SIGNS = (chr(code) for code in range(0x300, 0x2000))
_MARKS = "".join(sign for sign in _SIGNS if unicodedata.category(sign)[0] == "M")
_WORD = rf"(?:[^\W_]|[{_MARKS}\u200c\u200d])+"
_WORDS = re.compile(_WORD)
_DOTTED_WORD = re.compile(rf"{_WORD}(?:\.{_WORD})*")
_REACH = 40

_DASHES = "-–—―"
_OPENERS = "([{¿¡„‚「『（《〈【"
_CLOSERS = ")]}”’」』）》〉】"
# These open in one language and close in another.
_QUOTES = "\"'“‘«»‹›"
_CITATION = re.compile(r" ?\[[\d, –-]{1,20}\]|[⁰¹²³⁴-⁹]+")
_TITLE = re.compile("《[^《》]*》|〈[^〈〉]*〉|『[^『』。]*(?<![！？])』")
_DOMAINS = ("com", "org", "net")
_ORDINAL = re.compile(r"\d{1,3}|(?=.)X{0,3}(?:IX|IV|V?I{0,3})")
_DATE = re.compile(r"(?<![\d.,:])(?:\d{4}|\d\d?)\. ?\d\d?\.(?: ?\d\d?\.| ?(?=\d{4}))?")
# People type "|", "l" or "I" for the danda, the Indic full stop, if they lack the key.
_INDIC = "[\u0900-\u0963\u0970-\u0dff]"
_STAND_INS = [
    re.compile(rf"(?:(?<={_INDIC})|(?<={_INDIC} )){sign}(?![A-Za-z.])")
    for sign in (r"\|", "l", "I")
]
# "De" in "prof. De Luca" is no preposition.
_NAME_PARTICLES = "da de del della den der di do du el la le ten ter van von".split()
# In caseless scripts, these show that a sentence continues after a quotation: a
# Japanese or Korean particle, or a clause ending in a Chinese or Japanese speech verb.
_AFTER_QUOTATION = re.compile(
    "と(?!ころ|ても|にかく|きどき|うとう|たん|りあえず|つぜん|もかく|なり)|っ[てと]|など|なんて"
    "|[のをがはもにでやへ](?![\u3041-\u3096])|(?:이?라[고는며]|하[고며는]|고|며) "
)
_SPEECH_TAG = re.compile(
    r"[^，。！？：“”「」\"]{0,20}(?:[说說问問喊叫答嚷吼讲講]着?|(?<![知味街报報频頻])道|表示)"
    r"[我你他她]?[们們]?[，。]"
)
_TAG_WORDS = 5


class Splitter:
    """A sentence splitter for one paragraph, whose words are single-spaced."""

    def __init__(self, text: str, lexicon: LanguageData) -> None:
        text = _TITLE.sub(lambda title: f"《{'文' * (len(title[0]) - 2)}》", text)
        for stand_in in _STAND_INS:
            if len(stand_in.findall(text)) >= text.count("।") + text.count(". "):
                text = stand_in.sub("।", text).replace("।|", "।।")
        self.text, self.lexicon = text, lexicon
        signs = (sign for sign in set(text) if unicodedata.category(sign) == "Po")
        self.stops = "".join(filter(lexicon.is_stop, signs)) + "…"
        self.pauses = set(",;:，、；：،") - set(self.stops)
        self.has_asian_stop = "।" in text or "。" in text
        self.has_french_quotes = text.find("«") < text.find("»")
        self.start = 0
        self._counted, self._n_quotes = 0, 0

    def starts(self) -> Iterator[int]:
        """Yield each sentence start but the first."""
        text, done = self.text, 0
        # A colon counts before a line of dialogue.
        for stop in re.finditer(f"[{re.escape(self.stops)}]|:(?= [—―])", text):
            if stop.start() < done:
                continue
            cut, done = self._cut_after(stop.end())
            following = _WORDS.match(text, done)
            if following and self._ends(stop.start(), cut, following):
                yield (cut := cut + (text[cut] == " "))
                self.start = cut

    def _cut_after(self, at: int) -> tuple[int, int]:
        """Return where to split, after closing marks, and where the next word is."""
        text, cut = self.text, None
        while at < len(text):
            if cut is None and (citation := _CITATION.match(text, at)):
                at = citation.end()
                continue
            if text[at].isalnum() or text[at] in self.pauses:
                break
            if cut is None and self._opens(at):
                cut = at
            at += 1
        return at if cut is None else cut, at

    def _opens(self, at: int) -> bool:
        """Whether a punctuation mark after a stop belongs to the next sentence."""
        text = self.text
        sign, is_loose, after = text[at], text[at - 1] == " ", text[at + 1 : at + 2]
        if sign in _OPENERS or sign in _DASHES:
            return sign in _OPENERS or is_loose or after != " "
        if sign in " |" or (sign in _CLOSERS and not is_loose):
            return False
        if is_loose:
            is_alone = not _WORDS.match(after) and after not in _OPENERS + self.stops
            return sign in "«‹“" or not is_alone
        if _AFTER_QUOTATION.match(text, at + 1):
            return False
        if sign == '"' and after != " ":
            self._n_quotes += text.count('"', self._counted, at)
            self._counted = at
            return self._n_quotes % 2 == 0
        if sign == "«":
            return self.has_french_quotes
        if sign in "“‘":
            return after != " " and "„" not in self._sentence_before(at)
        return sign in "#@$*"

    def _ends(self, stop: int, cut: int, following: re.Match[str]) -> bool:
        """Whether the punctuation in `text[stop:cut]` ends a sentence."""
        text, word = self.text, following[0]
        signs, gap = text[stop:cut].strip(), text[stop : following.start()]
        if not _WORDS.search(text, self.start, stop):
            return False
        if signs[0] == ":" or "…" in signs or (".." in signs and signs[0] == "."):
            return word[0].isupper() and " " in gap
        is_closed = any(sign in _CLOSERS + _QUOTES for sign in signs)
        is_opened = cut < following.start()
        if is_closed and not is_opened and self._goes_on(signs, following):
            return False
        if word[0].islower() and word[1:] == word[1:].lower():
            if any(dash in gap for dash in _DASHES) or (is_closed and signs[0] != "."):
                return False
            is_doubtful = is_closed or signs[0] in "?!"
            if is_doubtful and not self._starts_lower():
                return False
        if " " not in gap and signs[0] in ".?!．" and self._is_within(stop, following):
            return False
        if signs[0] != "." or (is_closed and not word[0].islower()):
            return True
        return self._is_full_stop(stop, following)

    def _goes_on(self, signs: str, following: re.Match[str]) -> bool:
        """Whether the sentence continues after a closing quote or bracket."""
        text, at, word = self.text, following.start(), following[0]
        is_whole = text[self.start] in _OPENERS + _QUOTES
        if signs[-1] in ")]）" and signs[0] in "?!？！":
            return not is_whole
        if word[0].lower() != word[0].upper():
            return False
        is_glued = text[at - 1] != " "
        if _AFTER_QUOTATION.match(text, at) or (is_glued and "가" <= word <= "힣"):
            return True
        if is_unspaced(word):
            is_introduced = re.search('[：:，,] ?[“「"]', self._sentence_before(at))
            if not is_whole and not is_introduced and signs[0] in "?!？！":
                return True
            is_named = re.match("[^\u3041-\u3096]", word)
            return bool(is_named and not is_introduced and _SPEECH_TAG.match(text, at))
        clause = re.split(f"[{re.escape(self.stops)}]", text[at : at + 2 * _REACH])[0]
        return is_whole and signs[0] in "?!؟" and len(clause.split()) <= _TAG_WORDS

    def _is_within(self, stop: int, following: re.Match[str]) -> bool:
        """Whether a stop with no space after it is inside a number or an address."""
        text, word, lexicon = self.text, following[0], self.lexicon
        before = text[max(0, stop - 5 * _REACH) : stop].rpartition(" ")[2]
        after = text[following.start() : following.end() + _REACH].partition(" ")[0]
        if is_unspaced(before[-1:]):
            return text[stop] == "." and self.has_asian_stop
        if word[0].isdigit() or ADDRESS.search(before + after):
            return True
        if text[stop] != "." or stop + 1 < following.start():
            return False
        last = self._word_before(stop)
        is_whole = len(last) > 1 or last.isdigit() or (not last and before)
        if not is_whole or word.lower() in _DOMAINS:
            return True
        if word[0].islower():
            may_open = self._starts_lower() and len(word) > 2
            return not (may_open and lexicon.is_common(word))
        if word[0].isupper():
            is_sure = word.istitle() and (not last or last[1:].islower())
            return not (is_sure or lexicon.is_common(word))
        return self.has_asian_stop or len(word) < 2

    def _is_full_stop(self, stop: int, following: re.Match[str]) -> bool:
        """Whether a period ends the sentence, not just an abbreviation or ordinal."""
        last, word, lexicon = self._word_before(stop), following[0], self.lexicon
        if not last:
            return not word[0].islower() or self._starts_lower()
        if ends_without_stops(last):
            return False
        is_roman = len(last) > 1 and _ORDINAL.fullmatch(last)
        if last[-1].isdigit() or (is_roman and lexicon.has_dotted_ordinals):
            return self._ends_at_number(stop, last, following)
        if self._is_abbreviation(stop, last, following):
            return self._ends_at_abbreviation(stop, last, following)
        if word[0].islower():
            is_known = len(last) > 2 and last.islower() and lexicon.is_common(last)
            is_word = is_known or len(last) > 4 or self._starts_lower()
            return is_word and not lexicon.is_clipped(last)
        if word[0].isdigit():
            return not lexicon.is_clipped(last.lower())
        if last.isupper() and last.endswith(last[0]) and len(last) == 2 == len(word):
            # A doubled initial is a plural, as in "EE. UU."
            return not word.isupper()
        is_short_form = self.has_asian_stop and re.match(_INDIC, last) and len(last) < 7
        return not is_short_form or lexicon.is_function_word(last)

    def _ends_at_number(self, stop: int, last: str, following: re.Match[str]) -> bool:
        text, word, lexicon = self.text, following[0], self.lexicon
        for date in _DATE.finditer(text, max(0, stop - _REACH), stop + _REACH):
            if date.start() <= stop < date.end():
                return stop == date.end() - 1 and self._opens_plainly(following)
        first = stop - len(last)
        before = self._word_before(first - 1)
        if not _WORDS.search(text, self.start, first) and _ORDINAL.fullmatch(last):
            return False
        if word[0].islower():
            return self._starts_lower() and not lexicon.has_dotted_ordinals
        if not lexicon.has_dotted_ordinals or not _ORDINAL.fullmatch(last):
            return True
        is_score_or_time = re.search(r"\d[-–:,]", text[max(0, first - 2) : first])
        if is_score_or_time or lexicon.is_function_word(word):
            return True
        is_label = before.istitle() and not lexicon.is_common(before)
        if is_label and not lexicon.joins(f"{last}.", word):
            return True
        return lexicon.is_common(word) and not self._is_in_name(following)

    def _is_abbreviation(self, stop: int, last: str, following: re.Match[str]) -> bool:
        # The end of "17-м" or "km/h".
        is_suffix = re.search(r"\w[-/'’]\w$", self.text[max(0, stop - 3) : stop])
        if (is_suffix and last.islower()) or not self.lexicon.is_abbreviation(last):
            return False
        word = following[0]
        may_open = word.istitle() or (word.islower() and self._starts_lower())
        if re.match(_INDIC, last) and not self.has_asian_stop:
            # With another period nearby, this is one of several initials, not a word.
            around = self.text[max(0, stop - len(last) - 2) : following.end() + 1]
            may_open = around.count(".") == 1
        is_word = may_open and not self._is_initial(following)
        return not (is_word and self.lexicon.is_whole_word(last))

    def _ends_at_abbreviation(
        self, stop: int, last: str, following: re.Match[str]
    ) -> bool:
        word, is_in_name = following[0], self._is_in_name(following)
        if not self._opens_plainly(following):
            return False
        if self.lexicon.is_function_word(word):
            is_particle = last[0].isupper() or word.lower() in _NAME_PARTICLES
            return not (is_in_name and is_particle and "." not in last)
        # A sentence often ends at a unit ("5 km.") or a two-part form ("u. a.").
        before = self._sentence_before(stop - len(last)).rstrip()
        is_closing = "." in last or re.search(r"(?:\d|\b\w\.)$", before)
        is_sure = bool(is_closing) or self.lexicon.capitalises_nouns
        return is_sure and last.islower() and not is_in_name

    def _opens_plainly(self, word: re.Match[str]) -> bool:
        is_capital = word[0].istitle() and not self._is_initial(word)
        return is_capital and self.lexicon.is_common(word[0])

    def _is_initial(self, word: re.Match[str]) -> bool:
        return len(word[0]) == 1 and self.text.startswith(".", word.end())

    def _is_in_name(self, word: re.Match[str]) -> bool:
        after = self.text[word.end() : word.end() + 2]
        return after.istitle() or (len(word[0]) > 3 and after.startswith(("'", "’")))

    def _sentence_before(self, at: int) -> str:
        return self.text[max(self.start, at - 10 * _REACH) : at]

    def _starts_lower(self) -> bool:
        """Whether this sentence starts in lower case, so that the next one may too."""
        first = _WORDS.search(self.text, self.start)
        return first is not None and first[0].islower()

    def _word_before(self, at: int) -> str:
        """Return the word that ends at an offset, with any periods inside it."""
        return match_end(_DOTTED_WORD, self.text[max(self.start, at - _REACH) : at])
