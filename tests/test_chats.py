"""Chat logs as they are saved, and the prompts that come before their answers."""

import csv
import json
from pathlib import Path

import pytest

from spacy_coherence import InputError, Scorer, filter_rows, read
from spacy_coherence.documents.formats import json_rows

from .cli_helpers import records, run
from .helpers import STRAY, TEXT, WITH_STRAY

ANSWER = f"<think>\nLet me see.\n\nA storm?</think>\n\n## Storm\n\n**{TEXT}**"
PROMPT = "What happened on the island?"
EARLIER = [
    {"role": "user", "content": "Hi"},
    {"role": "assistant", "content": "Hello."},
]
CHAT = [
    {"role": "system", "content": "You are a reporter who writes in plain words."},
    *EARLIER,
    {"role": "user", "content": PROMPT},
    {"role": "assistant", "content": ANSWER},
]
IN_PARTS = [
    {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": PROMPT}]},
    {"role": "assistant", "content": [{"type": "tool_use", "name": "search"}]},
    {"role": "user", "content": [{"type": "tool_result", "content": "Storm."}]},
    {
        "role": "assistant",
        "content": [
            {"type": "thinking", "thinking": "A storm, I think."},
            {"type": "text", "text": TEXT},
        ],
    },
]
SHAREGPT = [{"from": "human", "value": PROMPT}, {"from": "gpt", "value": ANSWER}]
RESPONSE = {"model": "a", "choices": [{"index": 0, "message": CHAT[-1]}]}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(rows, name="in.jsonl", **options):
    lines = [rows] if name.endswith(".json") else rows
    Path(name).write_text("".join(f"{json.dumps(v, **options)}\n" for v in lines))
    return name


@pytest.mark.parametrize("name", ["in.jsonl", "in.json"])
@pytest.mark.parametrize(
    "row",
    [
        {"messages": CHAT},
        {
            "system": "You are a reporter who writes in plain words.",
            "messages": IN_PARTS,
        },
        {"conversations": SHAREGPT},
        {"messages": [*CHAT, {"role": "user", "content": "Thanks"}]},
        CHAT,
    ],
)
def test_the_last_answer_is_read_after_its_prompt(row, name):
    found = [(d.text, d.context) for d in read(save([row, row], name))]
    assert found == [(TEXT, PROMPT)] * 2


def test_a_file_may_be_one_chat_and_a_cell_may_hold_one():
    with open("in.csv", "w", newline="") as file:
        csv.writer(file).writerows([["id", "messages"], [1, json.dumps(CHAT)]])
    one, spread = save(CHAT, "a.json"), save({"messages": CHAT}, "b.json", indent=1)
    assert [d.text for d in read(["in.csv", one, spread])] == [TEXT] * 3


def test_a_chat_that_only_asks_leaves_the_text_to_another_column():
    (found,) = read(save([{"messages": CHAT[:-1], "response": TEXT}]))
    assert found.text == TEXT


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        ("<think>It never ends", ""),
        ("Only its end.</think>\nIt rained.", "It rained."),
        (
            "<think>a</think>    It rained.\n<think>b</think>It poured.",
            "It rained.\n\nIt poured.",
        ),
        ("It ends with </think> and goes on.", "It ends with and goes on."),
        (
            "Try this.\n\n```\n<think>\nx</think>\n```\n\nIt works.",
            "Try this.\n\nIt works.",
        ),
        ("Write <think> and then </think> there.", "Write and then there."),
        (None, ""),
    ],
)
def test_what_is_left_of_an_answer(answer, text):
    (found,) = read(save([[*CHAT[:-1], {"role": "assistant", "content": answer}]]))
    assert found.text == text


def test_rows_that_have_a_role_are_not_one_chat():
    rows = [{"id": i, "role": "assistant", "content": TEXT} for i in range(3)]
    assert [d.id for d in read(save(rows, "in.json"))] == [0, 1, 2]


def test_a_long_or_broken_first_line_loses_no_rows():
    long = [{"role": "user", "content": "Why? " * 20_000}, CHAT[-1]]
    assert [d.text for d in read(save([long, CHAT]))] == [TEXT] * 2
    Path("in.jsonl").write_text(f"[log start\n{json.dumps(CHAT)}")
    assert [d.text for d in read("in.jsonl")] == [None, TEXT]


def test_an_answer_is_not_hidden_by_a_later_call_of_a_tool():
    call = {"role": "assistant", "content": None, "tool_calls": []}
    (found,) = read(save([[{"type": "reasoning"}, *CHAT, call]]))
    assert (found.text, found.context) == (TEXT, PROMPT)


def test_thinking_costs_a_reward_nothing():
    plain, thought = Scorer(markup="markdown")([TEXT, ANSWER])
    assert thought["coherence"] == pytest.approx(plain["coherence"])


def test_systems_may_be_named_by_a_path():
    save([{"meta": {"model": name}, "text": TEXT} for name in "ab"])
    found = records("compare in.jsonl --system meta.model")
    assert sorted(record["system"] for record in found) == ["a", "b"]


@pytest.mark.parametrize("path", [None, "Response.choices.0.message.content"])
def test_a_path_with_dots(path):
    name = save([{"request": {"messages": CHAT[:-1], "n": 7}, "response": RESPONSE}])
    options = {"context_column": "request.messages", "id_column": "request.n"}
    (found,) = read(name, text_column=path, **options)
    assert (found.id, found.text, found.context) == (7, TEXT, PROMPT)
    assert found.fields["response.model"] == "a"


def test_a_wrong_path_is_told_how_far_it_got():
    (found,) = read(save([{"response": RESPONSE}]), text_column="response.choice.0")
    assert "'response' holds 'model', 'choices'" in found.error
    (found,) = read("in.jsonl", context_column="prompt")
    assert "`context_column`" in found.error


def test_a_finding_is_placed_in_the_log():
    answer = f'<think>"Hm"\n</think>{WITH_STRAY}'
    save([{"messages": [{"role": "assistant", "content": answer}]}])
    (record,) = records("check in.jsonl")
    assert Path("in.jsonl").read_text()[record["column"] - 1 :].startswith(STRAY)


@pytest.mark.parametrize("chunk", [1, 7, 2**16])
def test_a_list_is_streamed_and_filtered_as_it_is(chunk, monkeypatch):
    monkeypatch.setattr(json_rows, "_CHUNK_CHARS", chunk)
    rows = [{"id": i, "text": TEXT, "tags": ["]", {"a": 1.5}]} for i in range(3)]
    filter_rows(save(rows, "in.json", indent=2), "out.jsonl", min_score=0)
    assert list(map(json.loads, Path("out.jsonl").read_text().splitlines())) == rows


@pytest.mark.parametrize("size", [5, 200])
def test_a_list_that_is_cut_off_gives_its_whole_items_and_an_error(size):
    filter_rows(save([{"text": TEXT}] * size, "in.json"), "out.jsonl", min_score=0)
    Path("in.json").write_text(Path("in.json").read_text()[:-9])
    *whole, last = read("in.json")
    assert len(whole) == size - 1
    assert f"item {size}" in last.error
    with pytest.raises(InputError, match="earlier output stays"):
        filter_rows("in.json", "out.jsonl", min_score=0)
    assert len(list(read("out.jsonl"))) == size


def test_a_model_that_cannot_use_a_context_scores_as_without():
    scorer = Scorer()
    assert scorer([TEXT] * 2, contexts=[PROMPT, None]) == scorer([TEXT] * 2)
    save([{"prompt": PROMPT, "text": TEXT}])
    given = run("score in.jsonl --context-column prompt").stdout
    assert given == run("score in.jsonl").stdout


def test_contexts_must_match_the_texts():
    for contexts in (PROMPT, [], [PROMPT] * 2):
        with pytest.raises(InputError, match="`contexts`"):
            Scorer()([TEXT], contexts=contexts)
    empty = pytest.importorskip("pandas").Series([None], dtype="string")
    assert Scorer()([TEXT], contexts=empty) == Scorer()([TEXT])
    assert "not a text" in Scorer()([TEXT], contexts=[[3]])[0]["error"]


def read_rows(*rows, **options):
    Path("log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return [
        (document.text, document.context) for document in read("log.jsonl", **options)
    ]


@pytest.mark.parametrize("response", [RESPONSE, IN_PARTS[-1]])
def test_a_response_is_read_with_its_request_and_no_earlier_answer(response):
    assert read_rows({"messages": CHAT[:-1], "response": response}) == [(TEXT, PROMPT)]
    assert read_rows(response) == [(TEXT, None)]


def test_one_file_may_join_logs_of_both_kinds():
    rows = {"messages": CHAT}, {"conversations": SHAREGPT}
    assert read_rows(*rows) == [(TEXT, PROMPT)] * 2


def test_the_context_is_never_taken_for_the_text():
    found = read_rows({"prompt": WITH_STRAY, "reply": TEXT}, context_column="prompt")
    assert found == [(TEXT, WITH_STRAY)]
    short = {"prompt": TEXT, "reply": "No."}
    assert read_rows(short, context_column="prompt") == [("No.", TEXT)]
