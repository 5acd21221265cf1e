"""Ranking systems."""

from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy
import pytest

from spacy_coherence import Scorer, render_comparison
from spacy_coherence.tasks.compare.comparing import _rank, conclusion
from spacy_coherence.tasks.compare.differences import Estimate, _Figures

from .cli_helpers import records, rows, run, write_lines
from .helpers import OTHER_TEXT, SALAD, STORY, TEXT, WITH_STRAY


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_outputs(**systems):
    write_lines(
        *(
            {"Model": name, "prompt": prompt, "text": text}
            for name, texts in systems.items()
            for prompt, text in enumerate(texts)
        )
    )


def test_means_faults_and_lengths():
    write_outputs(loose=[WITH_STRAY, SALAD], sound=[TEXT, OTHER_TEXT])
    sound, loose = records("compare in.jsonl --system model")
    scores = [record["coherence"] for record in Scorer()([TEXT, OTHER_TEXT])]
    assert [sound[k] for k in ("system", "n", "unscored", "mean_words")] == [
        "sound",
        2,
        0,
        30.5,
    ]
    # Student's t for one degree of freedom.
    reach = 12.706 * abs(scores[0] - scores[1]) / 2
    assert [sound[k] for k in ("low", "mean", "high")] == pytest.approx(
        (fmean(scores) + numpy.array([-reach, 0, reach])).clip(0, 1), abs=reach / 10
    )
    assert sound["lead"]["difference"] == pytest.approx(sound["mean"] - loose["mean"])
    assert sound["faults"] == dict.fromkeys(
        "stray repeat garbled cut_off weak".split(), 0
    )
    assert loose["faults"]["stray"] >= 1 / 9


def test_texts_without_a_score_do_not_flatter_a_system():
    write_outputs(terse=[TEXT, "One.", "Two.", None], plain=[WITH_STRAY] * 4)
    plain, terse = records("compare in.jsonl --system model")
    assert terse["scored_mean"] > plain["scored_mean"]
    assert (terse["unscored"], terse["unscored_share"]) == (3, 0.75)
    assert terse["mean"] == pytest.approx(terse["scored_mean"] / 4)


def test_pairing_shows_a_small_steady_difference():
    texts = [" ".join(STORY[:n]) for n in (2, 3, 4, 5)] + [
        WITH_STRAY,
        f"{TEXT} {SALAD}",
    ]
    write_outputs(a=texts, b=texts)
    paired, unpaired = (
        records(f"compare in.jsonl --system model {flag}")[0]["lead"]
        for flag in ("--group prompt", "")
    )
    assert [paired["low"], paired["high"]] == pytest.approx([0, 0], abs=1e-5)
    assert unpaired["low"] < -0.1 < 0.1 < unpaired["high"]


def test_hand_worked_figures():
    # Three groups. The second system has two texts in the first, and none in the last.
    sums = numpy.array([[0.8, 1.0], [0.6, 0.1], [0.1, 0.0]])
    counts = numpy.array([[1.0, 2], [1, 1], [1, 0]])
    # It is 0.3 and 0.5 behind, so it would get 0.1 - 0.4 in the last.
    assert _Figures(sums, counts)(numpy.array([0, 1, 2])) == pytest.approx(
        numpy.array([[0.5, 0.4], [-0.4, (0.5 + 0.1 - 0.3) / 3]])
    )
    assert _Figures(sums, counts)(numpy.array([0, 0, 1]))[0, 1] == pytest.approx(
        1.1 / 3
    )


def ranked(**systems):
    """Each system is given as its score for each prompt."""
    texts = [(name, *cell) for name, row in systems.items() for cell in row.items()]
    return list(_rank(texts, {name: Counter() for name in systems}, [], 0))


def on(prompts, score):
    return {f"{prompts}{n}": score + n / 1000 for n in range(10)}


def test_with_some_prompts_shared_every_figure_agrees_with_the_ranking():
    # Pair by pair, a is behind b, and yet far ahead of c, which is level with b.
    systems = ranked(
        a=on("x", 0.5) | on("y", 0.8),
        b=on("x", 0.54) | on("z", 0.5),
        c=on("y", 0.3) | on("z", 0.5) | on("easy", 0.99),
    )
    means = {system.system: system.mean for system in systems}
    assert list(means) == sorted(means, key=means.get, reverse=True) == list("abc")
    assert systems[2].plain_mean > systems[1].plain_mean
    for system in systems:
        for found in system.differences:
            expected = system.mean - means[found["system"]]
            assert found["difference"] == pytest.approx(expected)
            assert found["n_shared"] == 10
    assert render_comparison(systems).count(">10 shared<") == 6


@pytest.mark.parametrize(
    ("n_prompts", "lead", "ending"),
    [
        (8, 0.65, "shares 8 prompts, but there are too few prompts to be sure."),
        (10, 0.65, "a is surely the most coherent: it scores 0.65 above b"),
        (10, 0.001, "but that is too close to call."),
    ],
)
def test_the_conclusion_tells_few_prompts_from_a_close_call(n_prompts, lead, ending):
    def scores(level, wobble=0.0):
        return {n: level + wobble * (-1) ** n for n in range(n_prompts)}

    others = {name: scores(0.1) for name in "cde"}
    systems = ranked(a=scores(0.2 + lead, 0.01), b=scores(0.2), **others)
    html = render_comparison(systems)
    assert ending in conclusion(systems)
    assert conclusion(systems) in html
    assert ("Too few prompts: <bdi>b" in html) == (n_prompts == 8)


def test_a_chain_of_few_prompts_makes_no_lead_sure():
    first, *_ = ranked(
        a=on("x", 0.9) | {"p": 0.9}, b={"p": 0.5, "q": 0.5}, c=on("y", 0.1) | {"q": 0.1}
    )
    assert [pair["verdict"] for pair in first.differences] == ["too_few"] * 2


@pytest.mark.parametrize("is_paired", [True, False])
@pytest.mark.parametrize(("n_systems", "n"), [(2, 1), (2, 3), (2, 6), (2, 10), (5, 12)])
def test_like_systems_are_seldom_told_apart(n_systems, n, is_paired, few_resamples):
    random, n_runs, n_sure = numpy.random.default_rng(0), 400 // n_systems, 0
    counts = (
        numpy.ones((n, n_systems)) if is_paired else numpy.eye(n_systems).repeat(n, 0)
    )
    for seed in range(n_runs):
        # Scores crowd at both ends of the scale.
        scores = random.beta(0.6, 0.4, counts.shape)
        lows = Estimate(scores * counts, counts, seed).lows
        n_sure += (lows[~numpy.eye(n_systems, dtype=bool)] > 0).any()
    assert n_sure <= 0.05 * n_runs


def test_a_real_lead_is_sure_and_easy_prompts_win_no_rank():
    random = numpy.random.default_rng(0)
    shared = random.uniform(0.2, 0.5, (20, 1)) + random.normal([0, 0.1], 0.05, (20, 2))
    sums = numpy.vstack([shared, [[0.95, 0]] * 20])
    found = Estimate(sums, (sums > 0) * 1.0, 0)
    assert found.values[0, 0] < found.values[1, 1]
    assert (found.order, found.lows[1, 0] > 0) == ([1, 0], True)


def test_names_and_groups_match_in_any_case():
    typed = [("gpt", "Q1"), ("GPT", "q2"), ("other", "q1"), ("Other ", "Q2")]
    texts = [TEXT, SALAD] * 2
    write_lines(
        *(
            {"system": s, "group": g, "text": t}
            for (s, g), t in zip(typed, texts, strict=True)
        )
    )
    found = records("compare in.jsonl")
    assert sorted((record["system"], record["n"]) for record in found) == [
        ("gpt", 2),
        ("other", 2),
    ]


def test_every_form_of_output_and_a_system_of_one_text():
    write_outputs(**{"<b>": [TEXT], "other": [SALAD, OTHER_TEXT]})
    first, _ = rows("compare in.jsonl --system model")
    assert (first["low"], first["lead_system"], first["share_stray"]) == (
        "",
        "other",
        "0.0",
    )
    done = run("compare in.jsonl --system model --html a.html")
    assert "(too few texts)" in done.stdout
    assert "<b> comes first" in done.stderr
    assert Path("a.html").read_text("utf-8").count("&lt;b&gt;") == 5


def test_missing_names_are_reported():
    write_lines({"by": "a", "text": TEXT}, {"by": " ", "text": TEXT})
    assert "in.jsonl:2: Its 'by' is empty" in run("compare in.jsonl --system by").stderr
    with pytest.raises(ValueError, match="no column is named 'system'.*'by'"):
        run("compare in.jsonl")
