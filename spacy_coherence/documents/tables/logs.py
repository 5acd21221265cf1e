"""Find the answer and the prompt in a row of a model's log."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ...errors import InputError
from ...lang.en.labels import ABOUT_TEXT, TEXT_COLUMN
from ...records import Fields
from ..prose import reads_as_prose
from . import chats
from .cells import MISSING, find_key, listed, look_up, same_name, unpacked

# Where each API puts its answer.
_ANSWER_PATHS = (
    "choices.0.message",  # OpenAI's Chat Completions
    "choices.0.text",  # OpenAI's Completions
    "output",  # OpenAI's Responses
    "content",  # Anthropic
    "candidates.0.content",  # Gemini
    "output.message",  # Bedrock
    "message",  # Ollama's chat
    "response",  # Ollama's generate
    "generations.0.0.text",  # LangChain
    "outputs.0.text",  # vLLM
    "completion",  # TRL
)
CHATS = ("messages", "conversations", "conversation", "contents", "chat", "dialogue")
"""Fields that may hold a whole chat, with its answer."""
# Keys under which batch files, traces and scripts nest a request or a response.
_AROUND = re.compile(
    r"(?i)request|params|body|result|message|(model)?(in|out)put(s|BodyJson)?"
)
ANSWER = re.compile(
    r"(?i)((model|assistant|llm|ai|bot|generated|final|actual|predicted)[ _]?)?"
    r"(response|completion|output|answer|reply|generation|prediction)([ _]?text)?"
    r"|generated[ _]?text|assistant|pred"
)
# The names of prompt fields, the likeliest first.
_PROMPTS = ("prompt", "instruction", "question", "query", "problem", "input")
BESIDE_ANSWER = re.compile(
    rf"(?i)(user[ _]?)?({'|'.join(_PROMPTS)})s?([ _]?text)?|context|q"
    r"|system([ _]?(prompt|message|instruction))?"
    r"|(thinking|reasoning|thoughts?)([ _]?content)?"
)
# Fields that an evaluation dataset has alongside its gold answer.
_GROUNDS = re.compile(
    rf"{ABOUT_TEXT.pattern}|(passage|source|document|article|evidence|support|hint"
    r"|solution|explanation|rationale|note|comment|description|choice|option|[a-e])s?"
    r"([ _]?\w)?"
)
# The name of a text, or of one of several answers, such as `response_b`.
_RIVAL = re.compile(rf"{TEXT_COLUMN.pattern}|({ANSWER.pattern[4:]})[ _]?[ab\d]")
_PAIR = ("chosen", "rejected")
_DEEPEST = 4

_Node = tuple[str, Fields]


def refuse_several(columns: list[str]) -> None:
    if len(columns) > 1:
        doubt = f"The text could be in any of the columns {listed(columns)}."
        raise InputError(f"{doubt} Name one with `text_column`.")


def find_text(row: Fields, context: str | None) -> str | None:
    """Find the path of a row's text or answer, or None if it has no known shape.

    context: The column that the user named as the prompt, if any.
    """
    # OpenAI's Responses have their settings under `text`.
    if isinstance(row.get(text := find_key(row, "text")), str):
        return text
    if isinstance(row.get(sentences := find_key(row, "sentences")), list):
        return sentences
    refuse_several([key for key in row if key.lower() in _PAIR and _is_text(row[key])])
    nodes = list(_nodes(row))
    logged = [(path, c) for path, c in _values(nodes, CHATS) if chats.is_chat(c)]
    answered = [path for path, chat in logged if chats.is_answered(chat)]
    if responses := list(_responses(nodes)):
        return _only(row, responses)
    others = [key for key in row if not (context and same_name(key, context))]
    named = [key for key in others if ANSWER.fullmatch(key)]
    filled = [key for key in named if row[key] not in (None, "")]
    if answered:
        # A request may end with a prefilled assistant turn, so prefer an answer column.
        # But in evaluation datasets, a column named `answer` is the gold answer.
        is_unsure = not filled or any(key.lower() == "answer" for key in filled)
        return _only(row, [answered[-1], *filled] if is_unsure else filled)
    beside = any(map(BESIDE_ANSWER.fullmatch, row)) or len(others) < len(row)
    if named and (logged or beside):
        rivals = [k for k in others if _RIVAL.fullmatch(k) and _is_text(row[k])]
        if [key.lower() for key in filled] == ["answer"]:
            unknown = [key for key in others if not _GROUNDS.fullmatch(key)]
            rivals += [key for key in unknown if _is_sentence(key, row[key])]
        return _only(row, (filled or named[:1]) + rivals)
    if not logged:
        return None
    # The user spoke last, so any other text may be the reply.
    rivals = [k for k in others if k not in dict(logged) and _is_sentence(k, row[k])]
    path, chat = logged[0]
    is_candidate = any(map(chats.is_answer, chat)) or not rivals
    return _only(row, [path, *rivals] if is_candidate else rivals)


def read_answer(row: Fields, path: str) -> chats.Exchange | None:
    """Read a model's answer at a path, or None if it is not a chat or a response."""
    cell = look_up(row, path)
    value = unpacked(cell)
    above = unpacked(look_up(row, path.rpartition(".")[0])) if "." in path else row
    if isinstance(cell, str) and (chats.is_turn(above) or _is_response(above, path)):
        # An answer that is itself JSON stays as it is.
        is_packed = above is row and chats.is_parts(value)
        return chats.Exchange(chats.text_of(value if is_packed else cell))
    if chats.is_chat(value):
        return chats.last_exchange(value)
    is_empty_turn = value in (None, []) and above is not row and chats.is_turn(above)
    if is_empty_turn or chats.is_turn(value) or chats.is_parts(value):
        return chats.Exchange(chats.text_of(value))
    if isinstance(value, dict) and (paths := list(_responses(_nodes(value)))):
        return read_answer(value, paths[0])
    return None


def names_answer(path: str) -> bool:
    return bool(ANSWER.fullmatch(path.rpartition(".")[2])) or path.lower() in _PAIR


def find_prompt(row: Fields) -> str | None:
    """Find a row's prompt: the last user message, or a field such as `prompt`."""
    values = (v for _, v in _values(_nodes(row), (*CHATS, *_PROMPTS, "prompts.0")))
    prompts = (chats.prompt_of(value) for value in values if not chats.is_answer(value))
    return next(filter(None, prompts), None)


def read_prompt(row: Fields, path: str) -> Any:
    """Read the cell that the user names as the prompt, which may hold a chat."""
    cell = look_up(row, path)
    value = unpacked(cell)
    if chats.is_chat(value) or chats.is_turn(value) or chats.is_parts(value):
        return chats.prompt_of(value)
    return None if cell is MISSING or value == [] else cell


def _nodes(node: Fields, above: str = "") -> Iterator[_Node]:
    """Yield the row, and each object in it that may be a request or a response."""
    yield above, node
    for key, value in node.items() if above.count(".") < _DEEPEST else ():
        is_around = _AROUND.fullmatch(key) or ANSWER.fullmatch(key)
        if is_around and isinstance(inner := unpacked(value), dict):
            yield from _nodes(inner, f"{above}{key}.")


def _values(nodes: Iterable[_Node], paths: Sequence[str]) -> Iterator[tuple[str, Any]]:
    for above, node in nodes:
        keys = {key.strip().lower(): key for key in node}
        for first, dot, rest in (path.partition(".") for path in dict.fromkeys(paths)):
            path = f"{keys.get(first)}{dot}{rest}"
            if first in keys and (value := look_up(node, path)) is not MISSING:
                yield above + path, unpacked(value)


def _responses(nodes: Iterable[_Node]) -> Iterator[str]:
    """Yield each path whose value has the structure of an API's response."""
    for above, node in nodes:
        if above and chats.is_answer(node):
            yield above[:-1]
            continue
        named = tuple(key.lower() for key in node if ANSWER.fullmatch(key))
        for path, value in _values([(above, node)], (*_ANSWER_PATHS, *named, "text")):
            if chats.is_chat(value):
                is_found = any(map(chats.is_answer, value))
            elif chats.is_parts(value):
                has_text = names_answer(path) or bool(chats.text_of(value))
                is_found = chats.is_answer(node) if chats.is_turn(node) else has_text
            elif isinstance(value, str):
                is_content = path.lower() == "content" and chats.is_answer(node)
                is_found = is_content or _is_response(node, path)
            else:
                is_found = chats.is_answer(value)
            if is_found:
                yield path


def _is_response(node: Any, path: str) -> bool:
    is_ollamas = isinstance(node, dict) and "done" in node and path == "response"
    above, _, name = path.rpartition(".")
    is_in_answer = above.endswith(".0") or names_answer(above)
    is_text = name in ("text", "content") and is_in_answer
    return is_ollamas or is_text or (bool(above) and names_answer(name))


def _only(row: Fields, paths: list[str]) -> str:
    """Return the first path, or raise an error if the paths lead to different texts."""
    paths = list(dict.fromkeys(paths))
    if len(paths) > 1 and len({_text_at(row, path) for path in paths}) > 1:
        refuse_several(paths)
    return paths[0]


def _text_at(row: Fields, path: str) -> str:
    exchange = read_answer(row, path)
    return (exchange.answer if exchange else str(look_up(row, path))).strip()


def _is_text(value: Any) -> bool:
    return chats.is_chat(value) or (isinstance(value, str) and " " in value.strip())


def _is_sentence(key: str, value: Any) -> bool:
    is_prose = isinstance(value, str) and reads_as_prose(value)
    return is_prose and not BESIDE_ANSWER.fullmatch(key)
