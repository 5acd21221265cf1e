"""Remove a model's reasoning and tool calls from its answer."""

import re

_THOUGHTS = """<think> <thinking> <thought> <reasoning> <scratchpad> <seed:think>
    [THINK] ◁think▷ <|begin_of_thought|> <|START_THINKING|>""".split()
_CALLS = """<tool_call> <tool_calls> <tool_response> <tool_use> <function_call>
    <function_calls> <function_results> <function= [TOOL_CALLS] <|python_tag|>
    <|START_ACTION|> <｜tool▁calls▁begin｜>""".split()
# What closes each block. Most close as in HTML, with a slash.
_CLOSERS = {tag: f"{tag[0]}/{tag[1:]}" for tag in _THOUGHTS + _CALLS} | {
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<function=": "</function>",
    "[TOOL_CALLS]": "</s>",
    "<|python_tag|>": "<|eom_id|>",
    "<|START_ACTION|>": "<|END_ACTION|>",
    "<｜tool▁calls▁begin｜>": "<｜tool▁calls▁end｜>",
}
# Special tokens that wrap or end an answer. The text between them is kept.
_MARKS = """<answer> </answer> <|begin_of_solution|> <|end_of_solution|>
    <|START_RESPONSE|> <|END_RESPONSE|> <|im_end|> <|eot_id|> <|endoftext|> <|return|>
    <|end|> <end_of_turn> <｜end▁of▁sentence｜>""".split()
_THOUGHT_ENDS = [*(_CLOSERS[tag] for tag in _THOUGHTS), "<|channel|>final<|message|>"]
_TAGS = "|".join(map(re.escape, [*_CLOSERS, *_THOUGHT_ENDS, *_MARKS]))
_TAG_OR_CODE = re.compile(rf"```|`[^`\n]+`|(?P<tag>{_TAGS})")
_IN_A_SENTENCE = re.compile(r""" [a-z]|[,.;:)'"”](?:\s|$|[,.])""")
_ARGUMENTS = re.compile(r"\s*(?:[\w.]+)?[\[{<(>]")
_SPACES = re.compile(r"[ \t]*")
# The start of gpt-oss's channel format, with or without its special tokens.
_CHANNELS = re.compile(
    r"\s*(?:(?:<\|start\|>assistant[^<]*)?<\|channel\|>"
    r"|(?:assistant)?(?:analysis|commentary)"
    r"(?=(?:The|We|I|User|Need|Let|Okay)\b| to=\w|(?s:.*)assistantfinal)"
    r"|(?=assistantfinal))"
)
_LAST_CHANNEL = re.compile(r"(?s).*(?:assistantfinal|final[^<]{0,9}<\|message\|>) *")


def without_thoughts(answer: str) -> str:
    """Replace reasoning and tool calls with whitespace, so that offsets stay valid."""
    if _CHANNELS.match(answer):
        final = _LAST_CHANNEL.match(answer)
        answer = _blank(final.end()) + answer[final.end() :] if final else ""
    pieces, done = [], 0
    for start, end in _blocks(answer):
        end = _SPACES.match(answer, end).end()  # type: ignore[union-attr]
        pieces += [answer[done:start], _blank(end - start)]
        done = end
    return "".join(pieces) + answer[done:]


def _blank(length: int) -> str:
    return " " * (length - 1) + "\n"


def _blocks(answer: str) -> list[tuple[int, int]]:
    """Find the span of each reasoning block, tool call or mark outside code."""
    blocks: list[tuple[int, int]] = []
    unclosed: set[str] = set()
    place, is_fenced, has_thought = 0, False, False
    first_word = len(answer) - len(answer.lstrip())
    while match := _TAG_OR_CODE.search(answer, place):
        tag, start, place = match["tag"], match.start(), match.end()
        is_fenced ^= match[0] == "```"
        if not tag or is_fenced or _is_mention(answer, start, place):
            continue
        if tag in _MARKS or (has_thought and tag in _THOUGHT_ENDS):
            blocks.append((start, place))
        elif tag in _THOUGHT_ENDS:
            # Some templates open the block in the prompt, so only its end is here.
            blocks, has_thought = [(0, place)], True
        elif tag not in unclosed and (end := answer.find(_CLOSERS[tag], place)) >= 0:
            place = end + len(_CLOSERS[tag])
            blocks.append((start, place))
            has_thought |= tag in _THOUGHTS
        elif start <= first_word or (tag in _CALLS and _ARGUMENTS.match(answer, place)):
            # The reasoning was cut off before any answer, or a tool call is unclosed.
            return [*blocks, (start, len(answer))]
        else:
            unclosed.add(tag)
    return blocks


def _is_mention(answer: str, start: int, end: int) -> bool:
    is_led_to = start > 1 and answer[start - 1] in " (\"'“"
    return is_led_to and bool(_IN_A_SENTENCE.match(answer, end))
