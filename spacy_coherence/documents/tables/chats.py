"""Find a chat's turns and their text, in the format of any vendor."""

from itertools import pairwise
from typing import Any, NamedTuple

from ...errors import InputError

_ASSISTANT = frozenset("assistant gpt chatgpt model bot chatbot bard bing ai".split())
_USER = frozenset(["user", "human"])
_CONTENT = ("content", "value", "parts")
# LangChain has a `type` in place of a role, or else the name of a class.
_LANGCHAIN = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool"}
# Gemini's and Bedrock's parts have no type.
_TEXT_PARTS = (None, "text", "input_text", "output_text", "refusal")
_PART_KEYS = {"type", "text", "reasoningContent", "toolUse", "functionCall"}


class Exchange(NamedTuple):
    answer: str
    prompt: str | None = None


class _Turn(NamedTuple):
    role: str
    content: Any = None


def is_turn(value: Any) -> bool:
    return bool(_turn(value).role)


def is_answer(value: Any) -> bool:
    """Check whether a value is a turn of the assistant's."""
    return _turn(value).role in _ASSISTANT


def is_chat(value: Any) -> bool:
    """Check whether a value is a list of turns, perhaps mixed with tool calls."""
    return isinstance(value, list) and any(map(is_turn, value))


def is_parts(value: Any) -> bool:
    """Check whether a value is a list of content parts, such as text and pictures."""
    if not (isinstance(value, list) and value):
        return False
    return all(isinstance(part, dict) and _PART_KEYS & part.keys() for part in value)


def is_answered(chat: list[Any]) -> bool:
    """Check whether the assistant has a turn after the last prompt."""
    last = (turn for turn in reversed(chat) if is_answer(turn) or _is_prompt(turn))
    return is_answer(next(last, None))


def is_one_chat(items: list[Any]) -> bool:
    """Check whether items are one chat's turns, and not rows with a `role` column."""
    roles = {_turn(item).role for item in items}
    has_ids = any(isinstance(i, dict) and "id" in i and "role" in i for i in items)
    return bool(roles & _USER and roles & _ASSISTANT) and not has_ids


def last_exchange(chat: list[Any]) -> Exchange:
    answers = [i for i, turn in enumerate(chat) if is_answer(turn)]
    if not answers:
        raise InputError(
            "This chat has no turn by the assistant. If the answer is in another "
            "column, name that with `text_column`."
        )
    asked = max((i for i in range(answers[-1]) if _is_prompt(chat[i])), default=-1)
    # The last turn may be just a tool call, so take the last one that has text.
    texts = (text_of(chat[i]) for i in reversed(answers) if i > asked)
    prompt = text_of(chat[asked]) if asked >= 0 else None
    return Exchange(next(filter(None, texts), ""), prompt)


def prompt_of(value: Any) -> str | None:
    """Return a chat's last user message, or the value's text if it is not a chat."""
    if not is_chat(value):
        return text_of(value)
    return next(map(text_of, filter(_is_prompt, reversed(value))), None)


def text_of(value: Any) -> str:
    """Get the text of a turn or its content, without pictures, tools and thoughts."""
    if (turn := _turn(value)).role:
        value = turn.content
    if isinstance(value, str):
        return value
    listed = value if isinstance(value, list) else [value]
    parts = [{"text": part} if isinstance(part, str) else part for part in listed]
    parts = [part for part in parts if isinstance(part, dict)]
    texts = list(filter(None, map(_part_text, parts)))
    # Citations split a sentence into parts that already include their spaces.
    is_cut = any(p.get("citations") or p.get("citationsContent") for p in parts)
    is_cut |= any(a[-1] == " " or b[0] == " " for a, b in pairwise(texts))
    return ("" if is_cut else "\n\n").join(texts)


def _part_text(part: dict[str, Any]) -> str:
    if part.get("type") not in _TEXT_PARTS or part.get("thought"):
        return ""
    if isinstance(cited := part.get("citationsContent"), dict):
        return text_of(cited.get("content"))
    text = part.get("text") or part.get("refusal")
    return text if isinstance(text, str) else ""


def _is_prompt(turn: Any) -> bool:
    # A tool's result is logged as a user turn without any text.
    return _turn(turn).role in _USER and bool(text_of(turn))


def _turn(value: Any) -> _Turn:
    """Get a turn's role and content. The role is empty if the value is not a turn."""
    if not isinstance(value, dict):
        return _Turn("")
    kind = value.get("type")
    if kind == "constructor" and isinstance(value.get("id"), list) and value["id"]:
        kind = value["id"][-1]
    kind = str(kind).lower().removesuffix("chunk").removesuffix("message")
    if kind in (*_LANGCHAIN, "chat"):
        inner = value.get("data") or value.get("kwargs")
        value = inner if isinstance(inner, dict) else value
    role = value.get("role") or value.get("from") or _LANGCHAIN.get(kind)
    if role is None and is_parts(value.get("parts")):
        role = "user"
    has_body = any(key in value for key in (*_CONTENT, "tool_calls")) or len(value) == 1
    if not (has_body and isinstance(role, str)):
        return _Turn("")
    contents = (value.get(key) for key in (*_CONTENT, "refusal"))
    return _Turn(role.lower(), next(filter(None, contents), None))
