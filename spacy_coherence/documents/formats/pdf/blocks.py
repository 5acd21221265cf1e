"""Group a PDF's lines into blocks, and classify each as a paragraph, heading, etc."""

import re
from collections import Counter, defaultdict
from itertools import compress
from statistics import median_low

from ....lang.en.labels import BEFORE_REFERENCE, CAPTION, FLOAT_NOTE
from ....lang.scripts import BULLET, ITEM_OPENING
from ...prose import BlockKind, could_be_title, is_plainly_prose
from .lines import TextLine

_CONTENTS_ENTRY = re.compile(r"(\. ?){8}\s*\d")
_OPERATOR = re.compile(r"[=<>±×\u2190-\u22ff]")
# Three or more letters, including South Asian vowel signs but not math letters.
_WORD = re.compile(r"(?:[^\W\d_\U0001d400-\U0001d7ff]|[\u0900-\u0eff]){3,}")


class LineBlock(list[TextLine]):
    """The lines of one block, such as a paragraph, or of its part in one column."""

    kind: BlockKind

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self)


def find_blocks(lines: list[TextLine]) -> list[LineBlock]:
    _measure_margins(lines)
    blocks: list[LineBlock] = []
    for line in lines:
        if not blocks or _is_apart(blocks[-1], line) or opens_block(blocks[-1], line):
            blocks.append(LineBlock())
        blocks[-1].append(line)
    for block in blocks:
        block.kind = "other" if _is_other(block) else kind_of_text(block)
    trios = zip(blocks, blocks[1:], [*blocks[2:], None], strict=False)
    for before, block, after in trios:
        if _only_opens_like_a_caption(before[-1], block[0], after):
            block.kind = "paragraph"
        elif before.kind == "other" and _belongs_to_float(block[0], before):
            block.kind = "other"
        elif after and _is_numbered_heading(before, block, after):
            block.kind = "heading"
    return blocks


def _measure_margins(lines: list[TextLine]) -> None:
    long = [line for line in lines if len(line.text) > 30]
    starts = Counter(round(line.left) for line in long)
    usual_width = median_low([line.width for line in long] or [0])
    # The right margin is where nearby lines wrap. If none do, it is where most lines
    # with a similar left edge end.
    ends = defaultdict(list)
    for line in lines:
        ends[line.left // 200].append(line.right)
    usual_ends = {start: sorted(xs)[len(xs) * 9 // 10] for start, xs in ends.items()}
    wraps = [
        len(above.text) > 20 and line.is_under(above) and line.continues(above)
        for above, line in zip(lines, lines[1:] + lines[-1:], strict=True)
    ]
    for index, line in enumerate(lines):
        window = slice(max(0, index - 12), index + 13)
        near = sorted(
            (other.page != line.page, abs(other.baseline - line.baseline), other.right)
            for other in compress(lines[window], wraps[window])
            if abs(other.left - line.left) < 4 * line.size
        )
        # The lines of a caption or an abstract may span two columns.
        rights = [end for *_, end in near[:4] if end < near[0][2] + 8 * line.size]
        line.right_margin = max(rights, default=usual_ends[line.left // 200])
        line.is_at_margin = sum(starts[round(line.left) + n] for n in (-1, 0, 1)) > 2
        room = line.right_margin - line.left
        line.is_stub = line.width < max(0.6 * room, 0.4 * usual_width)


def _is_apart(block: LineBlock, line: TextLine) -> bool:
    above = block[-1]
    # A formula or a label that is centred over the text.
    if above.left > line.left + 6 * line.size and above.width < 0.6 * line.width:
        return True
    spacing = line.body.spacing * max(1, line.size / line.body.size)
    if CAPTION.match(block[0].text):
        # A caption may have tighter line spacing than the body text.
        spacing = block[0].baseline - block[1].baseline if block[1:] else spacing
    elif (
        line.continues(above)
        and line.size == above.size
        and abs(line.left - above.left) < 4 * line.size
        and not (line.is_monospaced or above.gaps)
    ):
        # Some people press Enter at the end of each line.
        spacing += line.size
    return not line.is_under(above) or above.baseline - line.baseline > 1.2 * spacing


def opens_block(block: LineBlock, line: TextLine) -> bool:
    """Check whether a line opens a new block, by every sign but line spacing."""
    above, at_end = block[-1], block[-1].ends_clause()
    if line.differs_in_size(above) or BULLET.match(line.text):
        return True
    if ITEM_OPENING.match(line.text) and (at_end or ITEM_OPENING.match(block[0].text)):
        return True
    if line.text[0].islower() and block[0].is_monospaced <= line.is_monospaced:
        return False
    is_short = above.has_room_for(line)
    if line.is_bold != above.is_bold or line.is_monospaced != above.is_monospaced:
        return is_short or at_end
    is_indented = line.is_under(above) and line.left > above.left + 0.8 * line.size
    if at_end:
        return is_short or (is_indented and not ITEM_OPENING.match(above.text))
    # A single short line above the text is a title or a name.
    return len(block) == 1 and is_short and above.is_stub


def _is_other(block: LineBlock) -> bool:
    text = block.text
    if CAPTION.match(text) or _CONTENTS_ENTRY.search(text):
        return True
    if is_plainly_prose(text):
        return False
    is_code = all(line.is_monospaced and not line.body.is_monospaced for line in block)
    return is_code or _is_formula(block) or 2 * sum(map(_is_row, block)) > len(block)


def _is_formula(block: LineBlock) -> bool:
    text = block.text
    is_wordy = sum(map(len, _WORD.findall(text))) > 0.35 * len(text)
    is_inset, is_open = not block[0].is_at_margin, not block[-1].ends_sentence()
    n_signs = bool(_OPERATOR.search(text)) + is_inset + is_open
    return (n_signs > 1 and not is_wordy) or not any(map(str.isalnum, text))


def _is_row(line: TextLine) -> bool:
    # A gap may follow the number of a heading or an item.
    words = line.text.split()
    is_numbered = ITEM_OPENING.match(line.text) or not words[0].strip("0123456789.")
    if len(line.gaps) <= bool(is_numbered or line.stands_out):
        return False
    # Justified prose may have wide gaps, but they are even and its words are lowercase.
    is_even = len(line.gaps) == len(words) - 1
    if is_even and max(line.gaps) < min(min(line.gaps) + 0.2, 3):
        return line.is_stub
    n_plain = sum(map(str.islower, words))
    return max(line.gaps) > (4 if is_even else 1.7) or 2 * n_plain < len(words)


def kind_of_text(block: LineBlock) -> BlockKind:
    """Classify a block of text as a heading, a list item or a paragraph."""
    text = block.text
    if all(line.stands_out for line in block) and could_be_title(text.rstrip("?!")):
        return "heading"
    if ITEM_OPENING.match(text):
        return "list_item"
    if text.endswith(":") or any(line.ends_sentence() for line in block):
        return "paragraph"
    # Treat dates, figure labels, and authors' names and addresses as headings too.
    if could_be_title(text) and (len(block) == 1 or all(x.is_stub for x in block)):
        return "heading"
    words = text.split()
    is_names = 2 * sum(word[0].isupper() for word in words) > len(words)
    return "heading" if is_names and len(words) < 100 else "paragraph"


def _is_numbered_heading(before: LineBlock, block: LineBlock, after: LineBlock) -> bool:
    """Check for a numbered heading that is not bold, and so looks like a lone item."""
    if before.kind == "list_item" or block.kind != "list_item":
        return False
    text = block.text
    is_title = could_be_title(text) and not text.endswith(":")
    return is_title and text[0].isdigit() and after.kind == "paragraph"


def _only_opens_like_a_caption(
    last: TextLine, first: TextLine, after: LineBlock | None
) -> bool:
    # A column may end with "as shown in", and the next open with "Figure 1. The".
    label = CAPTION.match(first.text)
    if not label or ":" in label[0] or not BEFORE_REFERENCE.search(last.text):
        return False
    is_float = after and (after.kind == "other" or after[0].text[0].islower())
    return not (is_float or first.differs_in_size(last))


def _belongs_to_float(line: TextLine, before: LineBlock) -> bool:
    last = before[-1]
    if FLOAT_NOTE.match(line.text) and not last.is_monospaced:
        is_table = sum(bool(row.gaps) for row in before) > 2
        return line.is_under(last) and (line.is_small or is_table)
    drop = last.baseline - line.baseline
    return line.is_small and line.is_under(last) and drop < 2 * line.body.spacing
