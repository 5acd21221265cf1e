"""`Scorer`, alone and inside pandas, datasets and datatrove."""

import json
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas
import pyarrow
import pyarrow.parquet
import pytest
import srsly
from datasets import Dataset, Features
from datatrove.data import Document

from spacy_coherence import Scorer
from spacy_coherence.datatrove import (
    CoherenceFilter,
    CoherenceParquetWriter,
    CoherenceReader,
)
from spacy_coherence.runner import processing

from .helpers import COSINE, GERMAN, OTHER_TEXT, SALAD, STORY, TEXT, load_with
from .window_helpers import window_pipeline

TOO_LONG = "x" * 1_000_001
TEXTS = [f"{STORY[i % 5]} It was day {i}. {STORY[i % 3]}" for i in range(40)]

JOB = """
import os, signal, sys
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import JsonlReader
from spacy_coherence.datatrove import CoherenceFilter, CoherenceParquetWriter

def kill_the_job(documents, rank, world_size):
    for document in documents:
        if document.id == os.environ.get("KILL_AT"):
            os.killpg(0, signal.SIGKILL)
        yield document

if __name__ == "__main__":
    steps = [JsonlReader("in"), CoherenceFilter(batch_size=4), kill_the_job]
    steps.append(CoherenceParquetWriter("out", batch_size=2))
    LocalPipelineExecutor(steps, tasks=4, workers=2, logging_dir="logs").run()
"""


def expected_scores(texts):
    return pytest.approx([r["coherence"] for r in Scorer()(texts)], abs=1e-5)


class TestScorer:
    def test_bad_texts_get_an_error_and_their_neighbours_a_score(self, nlp):
        texts = [None, TEXT, 3.5, TOO_LONG, b"Bytes.", "\ud800", OTHER_TEXT]
        records = Scorer()(iter(texts))
        assert [r["id"] for r in records if r["error"] is None] == [1, 6]
        assert [records[i]["coherence"] for i in (1, 6)] == pytest.approx(
            [nlp(TEXT)._.coherence, nlp(OTHER_TEXT)._.coherence], abs=1e-5
        )
        assert "NoneType" in records[0]["error"]
        assert "limit" in records[3]["error"]

    @pytest.mark.parametrize("table", [dict, pandas.DataFrame, pyarrow.table])
    def test_it_takes_a_column_and_not_a_table(self, table):
        texts = table({"text": [TEXT]})
        assert Scorer().columns(texts["text"])["coherence"] == expected_scores([TEXT])
        with pytest.raises(ValueError, match="one column"):
            Scorer().columns(texts)

    def test_it_takes_no_loaded_pipeline(self, nlp):
        with pytest.raises(ValueError, match="to_disk"):
            Scorer(nlp)

    def test_the_schemas_hold_the_results_whole(self):
        scorer, texts = Scorer(), [None, "Alone.", TEXT]
        records, columns = scorer(texts), scorer.columns(texts)
        assert (
            pyarrow.Table.from_pylist(records, Scorer.schema()).to_pylist() == records
        )
        assert pyarrow.table(columns, Scorer.column_schema()).to_pydict() == columns
        assert columns["coherence"] == [record["coherence"] for record in records]

    def test_its_pickle_is_small_and_the_same_after_use(self):
        scorer = Scorer(method="cosine")
        before = pickle.dumps(scorer)
        assert scorer([TEXT]) == pickle.loads(before)([TEXT])
        assert pickle.dumps(scorer) == before
        assert len(before) < 1000

    def test_a_change_to_its_pipeline_is_its_own(self):
        changed, other = Scorer(), Scorer()
        before = other([TEXT])
        changed.load().max_length = 10
        assert "limit" in changed([TEXT])[0]["error"]
        with pytest.raises(ValueError, match="with_topics=True"):
            changed.with_topics()
        assert other([TEXT]) == Scorer()([TEXT]) == before

    def test_threads_get_what_one_thread_gets(self, monkeypatch):
        monkeypatch.setattr(processing, "_PERMANENT_WORDS", 0)
        scorer = Scorer()
        texts = [[f"{TEXT} It was x{i % 7}y. So was z{i % 3}q."] for i in range(120)]
        interval = sys.getswitchinterval()
        sys.setswitchinterval(1e-5)
        try:
            with ThreadPoolExecutor(4) as pool:
                found = list(pool.map(scorer, texts))
        finally:
            sys.setswitchinterval(interval)
        assert found == list(map(scorer, texts))

    def test_a_bug_is_not_passed_off_as_a_bad_text(self):
        batch = list(Scorer().documents([TEXT]))
        with pytest.raises(ValueError, match="a bug"):
            Scorer().apply(lambda nlp, doc, document: int("a bug"), batch)

    def test_a_pipeline_that_is_saved_again_is_another(self, tmp_path):
        found = []
        for terms in ("content", "nouns"):
            load_with({**COSINE, "terms": terms}).to_disk(tmp_path)
            scorer = Scorer(tmp_path)
            found.append((pickle.dumps(scorer), scorer([TEXT])[0]["model"]))
            assert pickle.dumps(scorer) == found[-1][0]
        assert found[0][0] != found[1][0]
        assert "nouns" in found[1][1]

    def test_any_registered_architecture_is_a_method(self):
        by_name = Scorer(method="spacy_coherence.WeightedCosine.v1")
        assert by_name([TEXT]) == Scorer(method="cosine")([TEXT])

    def test_the_cosine_warns_of_german_in_an_english_pipeline(self):
        (record,) = Scorer(method="cosine")([GERMAN])
        assert (record["coherence"], record["warning"]) == (None, "language")

    @pytest.mark.parametrize(
        ("method", "size"), [("entity-graph", "sm"), ("vector-cosine", "md")]
    )
    def test_the_fix_is_in_the_pipelines_language(self, method, size):
        with pytest.raises(ValueError, match=f"download de_core_news_{size}"):
            Scorer("blank:de", method=method)([GERMAN])

    def test_new_words_leave_no_trace_once_it_is_warm(self, monkeypatch):
        monkeypatch.setattr(processing, "_PERMANENT_WORDS", 0)
        nlp = load_with(COSINE)
        n_strings = len(nlp.vocab.strings)
        contents = ["Zorblax ran. Zorblax sat.", "\ud800", "Quux ran. Quux sat."]
        first, error, last = processing.process(
            nlp, contents, lambda _, d: d._.coherence
        )
        assert first == last > 0
        assert isinstance(error, ValueError)
        assert len(nlp.vocab.strings) == n_strings

    @pytest.mark.parametrize(
        ("method", "fix"),
        [
            ("vector-cosine", "pipeline='en_core_web_md'"),
            ("entity-graph", "pipeline='en_core_web_sm'"),
            ("entity-grid", "--vars.config entity_grid"),
            ("word-transitions", "--vars.config word_transitions"),
            ("cosine:2", "must be one of"),
        ],
    )
    def test_a_method_says_once_what_it_lacks(self, method, fix):
        with pytest.raises(ValueError, match=fix):
            Scorer(method=method)([TEXT])

    def test_a_trained_method_is_the_pipelines_own(self, tmp_path):
        nlp = window_pipeline()
        nlp.add_pipe("sentencizer", first=True)
        nlp.to_disk(tmp_path)
        (record,) = Scorer(tmp_path, method="window")([TEXT])
        assert record["coherence"] == nlp(TEXT)._.coherence


def test_pandas_with_missing_texts():
    frame = pandas.DataFrame({"text": [None, TEXT, pandas.NA]}, index=[7, 7, 3])
    frame = frame.assign(**Scorer().columns(frame["text"]))
    assert frame["coherence_error"].notna().tolist() == [True, False, True]
    assert frame["coherence"].tolist()[1:2] == expected_scores([TEXT])


def test_datasets_map_in_two_processes(tmp_path):
    texts = [None, "Alone.", *["Short."] * 6, *TEXTS]
    Dataset.from_dict({"text": texts}).save_to_disk(tmp_path)
    data = Dataset.load_from_disk(tmp_path)
    added = Features.from_arrow_schema(Scorer.column_schema())

    def run():
        return data.map(
            Scorer().columns,
            input_columns="text",
            batched=True,
            batch_size=4,
            num_proc=2,
            features=Features(data.features | added),
        )

    scored = run()
    assert list(scored["coherence"]) == expected_scores(texts)
    assert list(scored["text"]) == texts
    assert run().cache_files == scored.cache_files


class TestDatatrove:
    @pytest.mark.parametrize("expand", [False, True])
    @pytest.mark.parametrize("keep", [False, True])
    def test_what_is_kept_and_why_the_rest_is_not(self, tmp_path, keep, expand):
        texts = {"short": "Alone.", "long": TOO_LONG, "low": SALAD, "high": TEXT}
        documents = [Document(t, i, metadata={"url": i}) for i, t in texts.items()]
        kept, dropped = (
            CoherenceParquetWriter(str(tmp_path / name), expand_metadata=expand)
            for name in ("kept", "dropped")
        )
        step = CoherenceFilter(0.3, keep_unscored=keep, exclusion_writer=dropped)
        list(kept(step(documents)))

        def read(name, field):
            rows = pyarrow.parquet.read_table(tmp_path / name).to_pylist()
            return [(row if expand else row["metadata"])[field] for row in rows]

        assert read("kept", "url") == ["short", "long"] * keep + ["high"]
        assert read("kept", "coherence")[-1:] == expected_scores([TEXT])
        unscored = [] if keep else ["too_short", "error"]
        assert read("dropped", "filter_reason") == [*unscored, "low_coherence"]

    @pytest.mark.parametrize(("min_score", "kept"), [(0, "abc"), (0.1, "bc")])
    def test_junk_is_dropped_and_all_without_a_score_are_counted(self, min_score, kept):
        documents = list(map(Document, [GERMAN, "Alone.", TEXT], "abc"))
        step = CoherenceFilter(min_score)
        assert [document.id for document in step(documents)] == list(kept)
        counts = [step.stats[f"unscored_{w}"].total for w in ("language", "too_short")]
        assert counts == [1, 1]

    def test_a_text_that_is_no_string_is_dropped_with_its_error(self):
        documents = [Document(None, "a"), Document(TEXT, "b"), Document(5, "c")]
        assert [d.id for d in CoherenceFilter()(documents)] == ["b"]
        assert "not int" in documents[2].metadata["coherence_error"]

    @pytest.mark.parametrize("expand", [False, True])
    def test_parquet_holds_what_only_later_rows_have(self, tmp_path, expand):
        given = [{}, {"n": 1}, {"n": 2, "tags": ()}, {"n": 0.5, "tags": ("a",)}]
        writer = CoherenceParquetWriter(
            str(tmp_path), batch_size=1, expand_metadata=expand, max_file_size=10
        )
        list(writer(Document(TEXT, "a", metadata=metadata) for metadata in given))
        assert len(list(tmp_path.iterdir())) > 1
        rows = pyarrow.parquet.read_table(tmp_path).to_pylist()[1:]
        found = [row if expand else row["metadata"] for row in rows]
        assert [(f["n"], f["tags"]) for f in found] == [
            (1, None),
            (2, []),
            (0.5, ["a"]),
        ]

    def test_parquet_changes_no_value_to_fit(self, tmp_path):
        documents = [Document(TEXT, "a", metadata={"n": n}) for n in (0.5, True)]
        with pytest.raises(ValueError, match="No Parquet type"):
            list(CoherenceParquetWriter(str(tmp_path))(documents))

    def test_an_odd_row_spoils_no_other_in_parquet(self, tmp_path):
        writer = CoherenceParquetWriter(str(tmp_path))
        documents = [Document(["a"], 1), Document(SALAD, "b")]
        assert not list(CoherenceFilter(0.3, exclusion_writer=writer)(documents))
        table = pyarrow.parquet.read_table(tmp_path, columns=["id", "text"])
        assert table.to_pydict() == {"id": ["1", "b"], "text": ['["a"]', SALAD]}

    @pytest.mark.parametrize(
        ("first_id", "first_text"), [(0, SALAD), ("", SALAD), ("a", "")]
    )
    def test_an_empty_first_value_drops_no_column(self, tmp_path, first_id, first_text):
        documents = [Document(first_text, first_id), Document(SALAD, "b")]
        list(CoherenceParquetWriter(str(tmp_path))(CoherenceFilter()(documents)))
        table = pyarrow.parquet.read_table(tmp_path, columns=["id", "text"])
        assert table.to_pydict() == {
            "id": [str(first_id), "b"],
            "text": [first_text, SALAD],
        }

    def test_it_reads_files_and_markup_as_the_commands_do(self, tmp_path):
        (tmp_path / "a.md").write_text(f"# Storm\n\n{TEXT}", "utf-8")
        (tmp_path / "b.docx").write_text("damaged")
        (tmp_path / "c.csv").write_text(f'id,text,mark\n7,"*{TEXT}*",A', "utf-8")
        reader = CoherenceReader(str(tmp_path), markup="markdown")
        documents = list(CoherenceFilter()(reader()))
        assert [(d.id, d.text) for d in documents] == [("a.md", TEXT), ("7", TEXT)]
        assert documents[1].metadata["mark"] == "A"
        assert reader.stats["unreadable"].total == 1

    def test_it_takes_datatroves_own_options(self, tmp_path):
        (tmp_path / "a.csv").write_text(f'key,Essay,media\n7,"{TEXT}",tv', "utf-8")

        def adapter(self, data, path, id_in_file):
            return {"text": data["Essay"][:5], "id": f"{data['media']}/{id_in_file}"}

        (usual,) = CoherenceReader(str(tmp_path), id_key="key")()
        assert (usual.id, usual.text) == ("7", TEXT)
        assert usual.metadata == {"media": "tv", "file_path": str(tmp_path / "a.csv")}
        (adapted,) = CoherenceReader(
            str(tmp_path), adapter=adapter, add_file_path=False
        )()
        assert (adapted.id, adapted.text, adapted.metadata) == ("tv/0", TEXT[:5], {})

    @pytest.mark.slow
    def test_a_killed_job_run_again_loses_and_repeats_nothing(self, tmp_path):
        # The first documents of the first shard have no score.
        texts = ["Alone."] * 5 + TEXTS[5:]
        (tmp_path / "in").mkdir()
        for shard in range(4):
            rows = [{"id": str(i), "text": texts[i]} for i in range(40)][10 * shard :]
            srsly.write_jsonl(tmp_path / "in" / f"{shard}.jsonl", rows[:10])
        (tmp_path / "job.py").write_text(JOB)

        def run(**variables):
            return subprocess.run(
                [sys.executable, "job.py"],
                cwd=tmp_path,
                env=os.environ | variables,
                capture_output=True,
                start_new_session=True,
            )

        assert run(KILL_AT="37").returncode == -signal.SIGKILL
        assert 0 < len(list(tmp_path.glob("logs/completions/*"))) < 4
        done = run()
        assert done.returncode == 0, done.stderr
        rows = pyarrow.parquet.read_table(tmp_path / "out").to_pylist()
        assert [row["id"] for row in rows] == [str(i) for i in range(40)]
        assert [row["metadata"]["coherence"] for row in rows] == expected_scores(texts)
        assert (
            json.loads((tmp_path / "logs" / "executor.json").read_text())["tasks"] == 4
        )
