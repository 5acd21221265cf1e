"""The contextual model's parts, on tiny random encoders.

The `each_nlp` fixture holds it to all that every method promises, too.
"""

import io
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from threading import current_thread

import numpy
import pytest
import spacy
import srsly
from spacy.tokens import DocBin
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config

import spacy_coherence
from spacy_coherence import errors, from_sentences
from spacy_coherence.models.contextual import engines
from spacy_coherence.models.contextual.adapter import Adapter
from spacy_coherence.models.contextual.source import Encoder, open_encoder
from spacy_coherence.models.contextual.windows import (
    CONTEXT_LIMIT,
    LONG_WINDOWS,
    WindowText,
    WordpieceTokenizer,
)
from spacy_coherence.models.interface import settings_of, traits_of

from .cli_helpers import run
from .contextual_helpers import DEBERTA, save_encoder, tiny_contextual, untrained
from .helpers import OTHER_TEXT, STORY, TEXT, load_with, scores

ROOT = Path(__file__).parents[1]
CONFIG = ROOT / "configs" / "contextual.cfg"


@pytest.fixture(scope="module")
def tiny(tiny_encoder):
    return tiny_contextual(tiny_encoder)


@pytest.fixture
def cache(tiny_encoder, tmp_path, monkeypatch):
    """An empty folder for converted encoders, in this process and in new ones."""
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(
        "huggingface_hub.constants.HF_ASSETS_CACHE", tmp_path / "assets"
    )
    engines.open_engine.cache_clear()
    return tmp_path / "assets"


def test_an_editor_reads_again_only_the_windows_that_changed(tiny_encoder, monkeypatch):
    nlp, sizes, lay_out = tiny_contextual(tiny_encoder), [], WordpieceTokenizer.lay_out
    sentences = [f"{STORY[n % 5][:-1]} {n} times." for n in range(22)]
    edited = [*sentences[:10], "It rained.", *sentences[11:]]
    expected = scores(from_sentences(nlp, edited))
    monkeypatch.setattr(
        WordpieceTokenizer, "lay_out", lambda *a: sizes.append(1) or lay_out(*a)
    )
    model = nlp.get_pipe("coherence").model
    traits_of(model).remember(model)
    from_sentences(nlp, sentences)
    assert len(sizes) == 3
    assert scores(from_sentences(nlp, edited)) == pytest.approx(expected)
    assert len(sizes) == 4


def test_teachers_with_one_adapter_read_a_text_once(tiny_encoder, monkeypatch):
    from scripts.pretrained.teach import _share_memory

    first, second = (tiny_contextual(tiny_encoder) for _ in range(2))
    _share_memory([nlp.get_pipe("coherence") for nlp in (first, second)])
    expected = scores(first(TEXT))
    monkeypatch.setattr(WordpieceTokenizer, "lay_out", None)
    assert scores(second(TEXT)) == expected


def test_without_the_extra_it_names_the_fix(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    with pytest.raises(ValueError, match=r"pip install '\.\[contextual\]'"):
        spacy_coherence.load(method="contextual")


def test_without_torch_training_names_its_extra(tiny_encoder, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: name != "torch" or None)
    with pytest.raises(ValueError, match=r"pip install '\.\[contextual-torch\]'"):
        tiny_contextual(tiny_encoder)


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("roberta", {}),
        ("xlm-roberta", {}),
        ("bert", {}),
        ("electra", {"embedding_size": 16}),
        ("deberta-v2", DEBERTA),
    ],
)
def test_every_engine_reads_as_transformers_does(tiny_encoder, tmp_path, kind, sizes):
    import torch
    from transformers import AutoModel

    folder = save_encoder(tmp_path, kind, **sizes)
    scorer = tiny_contextual(folder).get_pipe("coherence").model.get_ref("scorer")
    weights = Adapter(scorer).weights
    tokenizer = weights.encoder.tokenizer
    pieces = tuple(tokenizer.cut(text, CONTEXT_LIMIT) for text in STORY)
    windows = [tokenizer.lay_out(WindowText(pieces[:n])) for n in (2, 3)]
    network = AutoModel.from_pretrained(folder).eval().requires_grad_(False)

    def pooled(states):
        return numpy.vstack(
            [w.pooling @ s for w, s in zip(windows, states, strict=True)]
        )

    def plain_reference(ids):
        states = network(torch.tensor(ids[None]), output_hidden_states=True)
        return states.hidden_states[2][0].numpy()

    inputs = [window.ids for window in windows]
    lengths = list(map(len, inputs))
    unadapted = pooled(map(plain_reference, inputs))
    for name, module in network.encoder.layer.named_modules():
        if (
            down := weights.changes.get(key := f"{name.removesuffix('_proj')}.down")
        ) is not None:
            change = torch.tensor(2 * down @ weights.changes[key.replace("down", "up")])
            # DeBERTa's distances pass through these modules too, unadapted.
            module.register_forward_hook(
                lambda _, x, y, change=change: (
                    y + x[0] @ change if x[0].shape[1] in lengths else y
                )
            )
    expected = pooled(map(plain_reference, inputs))
    float32, on_torch, int8 = (
        (pooled(engine(inputs)) - expected).std()
        for engine in (
            engines.open_engine(weights, "float32"),
            engines.torch_engine(weights),
            engines.open_engine(weights, "int8"),
        )
    )
    assert max(float32, on_torch) < 1e-5
    assert int8 < 0.05 < (unadapted - expected).std() / 2


def test_pooling_takes_the_first_the_mean_and_the_last(tiny_encoder):
    window = Encoder(tiny_encoder).tokenizer.lay_out(WindowText(((10, 20, 60), (7,))))
    assert window.ids.tolist() == [0, 10, 20, 60, 7, 2]
    assert window.pooling @ window.ids == pytest.approx([10, 30, 60, 7, 7, 7])


def test_a_prompt_comes_first_and_a_bullet_stands_in_for_a_missing_stop(tiny_encoder):
    tokenizer = Encoder(tiny_encoder).tokenizer
    prompt, *pieces = (
        tokenizer.cut(text, CONTEXT_LIMIT) for text in ("Why?", "Rain", "Wind.", "Hail")
    )
    window = tokenizer.lay_out(WindowText(tuple(pieces), prompt, separates=True))
    (bullet,) = tokenizer.cut("•", CONTEXT_LIMIT)[-1:]
    rain, wind, hail = pieces
    assert window.ids.tolist() == [0, *prompt, 2, *rain, bullet, *wind, *hail, 2]
    assert (window.pooling @ window.ids)[::3].tolist() == [ids[0] for ids in pieces]


def test_a_long_sentence_keeps_both_ends_and_special_tokens_are_text(tiny_encoder):
    cut = partial(Encoder(tiny_encoder).tokenizer.cut, limit=CONTEXT_LIMIT)
    found = cut("A " + "storm " * 100_000 + "island.")
    assert (len(found), found[:2], found[-2:]) == (62, cut("A"), cut("island."))
    assert min(cut("a <mask> </s>")) > 3
    assert cut(STORY[1].upper()) == cut(STORY[1].title()) == cut(STORY[1])


def test_a_repeat_is_named_from_further_off_than_a_window(tiny):
    filler = [
        f"Bees {verb} it." for verb in "fly eat see hum buy dig fan mix tap".split()
    ]
    first, *_, last = from_sentences(tiny, [STORY[2], *filler, STORY[2]]).sents
    assert (first._.coherence_fault != "repeat", last._.coherence_fault) == (
        True,
        "repeat",
    )


def test_threads_get_what_one_thread_gets(tiny):
    pipe, doc = tiny.get_pipe("coherence"), tiny(TEXT)
    orders = [[numpy.random.default_rng(seed).permutation(5)] for seed in range(40)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda batch: pipe.score_orders(doc, batch), orders))
    assert found == [pipe.score_orders(doc, batch) for batch in orders]


def test_a_long_text_is_read_on_threads_with_the_same_result(tiny, monkeypatch):
    text = " ".join(f"{STORY[n % 5][:-1]} {n} times." for n in range(60))
    expected, names, run = scores(tiny(text)), set(), Encoder.word_vectors
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    monkeypatch.setattr(
        Encoder, "word_vectors", lambda *a: names.add(current_thread().name) or run(*a)
    )
    assert scores(tiny(text)) == expected
    assert names - {"MainThread"}
    docs = tiny.pipe([text] * 2, n_process=2, batch_size=1)
    assert list(map(scores, docs)) == [expected] * 2


def test_a_saved_adapter_keeps_its_scores_over_a_larger_one(tiny, tiny_encoder):
    """As one saved today must, once the shipped adapter has changed."""
    later = tiny_contextual(tiny_encoder, n_adapted_layers=2)
    later.get_pipe("coherence").from_bytes(tiny.get_pipe("coherence").to_bytes())
    engines.open_engine.cache_clear()
    assert scores(later(TEXT)) == scores(tiny(TEXT))


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_workers_that_fork_after_a_first_text(tiny_encoder, precision):
    nlp = tiny_contextual(tiny_encoder, precision=precision)
    expected = [scores(nlp(text)) for text in (TEXT, OTHER_TEXT)]
    docs = nlp.pipe([TEXT, OTHER_TEXT], n_process=2, batch_size=1)
    assert list(map(scores, docs)) == expected


class TestEncoder:
    def load(self, saved, encoder):
        return spacy.load(
            saved, config={"components.coherence.model.encoder": str(encoder)}
        )

    def test_another_is_refused(self, tiny, tmp_path):
        tiny.to_disk(tmp_path / "saved")
        with pytest.raises(ValueError, match="was trained on the encoder"):
            self.load(tmp_path / "saved", save_encoder(tmp_path / "other", seed=1))
        with pytest.raises(ValueError, match="trained on the encoder 'cross-encoder"):
            spacy_coherence.load(method=f"contextual:{tmp_path / 'other'}")

    def test_another_vocabulary_is_refused(self, tiny, tiny_encoder, tmp_path):
        tiny.to_disk(tmp_path / "saved")
        folder = shutil.copytree(tiny_encoder, tmp_path / "copy")
        tokenizer = srsly.read_json(folder / "tokenizer.json")
        ids = tokenizer["model"]["vocab"]
        ids["a"], ids["b"] = ids["b"], ids["a"]
        srsly.write_json(folder / "tokenizer.json", tokenizer)
        with pytest.raises(ValueError, match="its tokenizer"):
            self.load(tmp_path / "saved", folder)

    def test_its_own_is_known_however_it_was_saved(self, tiny, tiny_encoder, tmp_path):
        from transformers import AutoModel

        tiny.to_disk(tmp_path / "saved")
        AutoModel.from_pretrained(tiny_encoder).save_pretrained(tmp_path / "copy")
        shutil.copy(tiny_encoder / "tokenizer.json", tmp_path / "copy")
        moved = self.load(tmp_path / "saved", tmp_path / "copy")
        assert scores(moved(TEXT)) == scores(tiny(TEXT))

    def test_one_in_bfloat16_is_read(self, tiny_encoder, tmp_path):
        import torch
        from transformers import AutoModel

        network = AutoModel.from_pretrained(tiny_encoder, dtype=torch.bfloat16)
        network.save_pretrained(tmp_path)
        shutil.copy(tiny_encoder / "tokenizer.json", tmp_path)
        expected = network.embeddings.word_embeddings.weight[5:7].float().detach()
        assert (
            open_encoder(str(tmp_path)).word_vectors([5, 6]).tolist()
            == expected.tolist()
        )

    @pytest.mark.parametrize(
        ("file", "content", "message"),
        [
            ("tokenizer.json", None, "lacks tokenizer.json"),
            ("model.safetensors", "cut short", "damaged"),
            ("config.json", '{"model_type": "gpt2"}', "BERT's family"),
        ],
    )
    def test_a_bad_folder(self, tiny_encoder, tmp_path, file, content, message):
        folder = shutil.copytree(tiny_encoder, tmp_path / "copy")
        (folder / file).write_text(content) if content else (folder / file).unlink()
        with pytest.raises(ValueError, match=message):
            spacy_coherence.load(method=f"contextual:{folder}")

    def test_a_missing_folder_is_not_looked_for_on_the_hub(self, tiny_encoder):
        with pytest.raises(ValueError, match="no folder './nowhere'"):
            spacy_coherence.load(method="contextual:./nowhere")

    def test_offline_it_names_the_fix(self, tiny_encoder, tmp_path):
        command = [
            sys.executable,
            "-m",
            "spacy_coherence",
            "score",
            "--method=contextual",
        ]
        offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
        done = subprocess.run(
            command,
            input=TEXT,
            env=os.environ | offline,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 2
        assert "Go online once" in done.stderr


class TestConversion:
    def test_workers_that_start_together_convert_once(self, tiny, cache, tmp_path):
        tiny.to_disk(tmp_path / "saved")
        code = (
            "import spacy, sys\n"
            "from spacy_coherence.models.contextual import engines\n"
            "convert = engines._convert\n"
            "engines._convert = lambda w: print('converted') or convert(w)\n"
            "print(spacy.load(sys.argv[1])(sys.argv[2])._.coherence)"
        )
        command = [sys.executable, "-c", code, tmp_path / "saved", TEXT]
        workers = [
            subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in "ab"
        ]
        lines = [line for worker in workers for line in worker.communicate()[0].split()]
        assert sorted(lines) == [str(tiny(TEXT)._.coherence)] * 2 + ["converted"]

    @pytest.mark.parametrize("size", [0, 1000])
    def test_a_damaged_file_is_made_again(self, tiny, cache, size):
        expected = scores(tiny(TEXT))
        (path,) = cache.rglob("*.onnx")
        path.write_bytes(path.read_bytes()[:size])
        engines.open_engine.cache_clear()
        assert scores(tiny(TEXT)) == expected

    def test_with_nowhere_to_keep_it_warns_and_scores(self, tiny, cache):
        cache.write_text("A file, where a folder should be.")
        with pytest.warns(UserWarning, match="HF_ASSETS_CACHE"):
            assert 0 < tiny(TEXT)._.coherence < 1

    def test_updates_take_effect_and_leave_few_files(self, tiny_encoder, cache):
        from thinc.api import Adam

        from .window_helpers import as_examples

        nlp, found = tiny_contextual(tiny_encoder), set()
        for _ in range(8):
            doc = nlp(TEXT)
            found.add(doc._.coherence)
            nlp.get_pipe("coherence").update(as_examples([doc]), sgd=Adam(0.01))
        assert (len(found), len(list(cache.rglob("*.onnx")))) == (8, 6)


class TestTraining:
    @pytest.fixture
    def corpus(self, nlp, tmp_path):
        DocBin(docs=nlp.pipe([TEXT, OTHER_TEXT])).to_disk(tmp_path / "texts.spacy")
        return str(tmp_path / "texts.spacy")

    def test_spacy_train_learns_in_any_language(self, tiny_encoder, corpus, tmp_path):
        overrides = {
            "nlp.lang": "de",
            "paths.train": corpus,
            "paths.dev": corpus,
            "paths.annotator": "blank:de",
            "paths.encoder": str(tiny_encoder),
            "corpora.dev.limit": 90,
            "training.max_steps": 150,
            "training.eval_frequency": 75,
            "training.optimizer.learn_rate.initial_rate": 0.01,
        }
        train(init_nlp(load_config(CONFIG, overrides)), tmp_path, stdout=io.StringIO())
        best = spacy.load(tmp_path / "model-best")
        assert best.meta["performance"]["coherence_acc"] > 0.75
        assert "misplaced" in best.meta["performance"]["coherence_per_fault"]
        shuffled = from_sentences(best, STORY[::-1])
        assert best(TEXT)._.coherence > shuffled._.coherence
        assert "misplaced" in [
            sentence._.coherence_fault for sentence in shuffled.sents
        ]

    def test_marks_in_a_users_file_teach_a_fault_and_fit_a_judge(
        self, tiny, corpus, tmp_path, monkeypatch
    ):
        """Only the labels say that this sentence is at fault."""
        random, rows = Random(0), []
        for _ in range(300):
            sentences = [
                " ".join(random.sample(TEXT.split(), 6)) + "!" for _ in range(3)
            ]
            sentences.insert(place := random.randint(1, 3), "Bees hum.")
            start = len(" ".join(sentences[:place])) + 1
            mark = {"start": start, "end": start + 9, "kind": "reference"}
            rows.append({"sentences": sentences, "marks": [mark], "prompt": "Go on."})
        srsly.write_jsonl(tmp_path / "rows.jsonl", rows)
        run(f"prepare {tmp_path}/rows.jsonl -o {tmp_path}/marks --dev-share 0.4")
        tiny.to_disk(tmp_path / "start")
        overrides = {
            "paths.train": str(tmp_path / "marks" / "train.spacy"),
            "paths.dev": str(tmp_path / "marks" / "dev.spacy"),
            "paths.sound": corpus,
            "corpora.dev.limit": 20,
            "training.max_steps": 20,
            "training.eval_frequency": 20,
            "training.optimizer.learn_rate.initial_rate": 0.02,
            "training.optimizer.learn_rate.warmup_steps": 2,
            "training.batcher.size": 200,
        }
        config = load_config(CONFIG.with_name("marks.cfg"), overrides)
        config["components"]["coherence"] = {"source": str(tmp_path / "start")}
        train(init_nlp(config), tmp_path, stdout=io.StringIO())
        trained = spacy.load(tmp_path / "model-last")
        model = trained.get_pipe("coherence").model
        assert model.get_ref("scorer").attrs["adapter"].sizes == LONG_WINDOWS
        assert settings_of(model).judge is not None
        doc = from_sentences(trained, [*STORY[:2], "Bees hum.", STORY[2]])
        (found,) = spacy_coherence.findings(doc)
        assert (found.index, found.kind) == (2, "reference")

    def test_a_resumed_run_ends_as_an_unbroken_one(
        self, tiny_encoder, corpus, tmp_path, monkeypatch
    ):
        from scripts.contextual import train as train_contextual

        config = load_config(
            CONFIG, {"paths.encoder": str(tiny_encoder), "training.max_steps": 6}
        )
        config.to_disk(tmp_path / "config.cfg", interpolate=False)
        monkeypatch.setattr(train_contextual, "WEIGHTS", {"texts": 1})
        save = train_contextual.save

        def run(name):
            train_contextual.main(
                tmp_path / "config.cfg", Path(corpus), tmp_path / name, 2
            )
            return srsly.msgpack_loads(
                (tmp_path / name / "last" / "model").read_bytes()
            )

        with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
            patch.setattr(train_contextual, "save", lambda *args: sys.exit(save(*args)))
            run("resumed")
        resumed, unbroken = (
            run(name)["params"][-1] for name in ("resumed", "unbroken")
        )
        assert abs(unbroken["W"][:, 0]).max() > 0
        for name, param in unbroken.items():
            assert resumed[name] == pytest.approx(param, abs=1e-7)
        config["components"]["coherence"]["model"]["rank"] = 2
        config.to_disk(tmp_path / "config.cfg", interpolate=False)
        with pytest.raises(SystemExit, match="start afresh"):
            run("resumed")

    def test_an_adapter_of_format_2_goes_on_learning(self, nlp, tiny_encoder):
        from thinc.api import Adam

        from .test_released import RELEASED, load
        from .window_helpers import as_examples

        config = {"components.contextual.model.encoder": str(RELEASED / "encoder")}
        pipe = load(RELEASED / "format-2", config=config).get_pipe("contextual")
        examples = as_examples([nlp(TEXT)] * 60)
        assert pipe.update(examples, sgd=Adam(0.01))["contextual"] > 0

    def test_an_adapter_goes_on_learning_on_the_encoder_that_it_was_trained_on(
        self, nlp, tiny, tiny_encoder
    ):
        """A config names none for the multilingual adapter, or for any saved one."""
        from thinc.api import fix_random_seed

        from .window_helpers import as_examples

        losses = []
        for encoder in (str(tiny_encoder), None):
            model = untrained(tiny_encoder) | {"encoder": encoder}
            pipe = load_with(model).get_pipe("coherence")
            pipe.from_bytes(tiny.get_pipe("coherence").to_bytes())
            fix_random_seed(0)
            losses.append(pipe.update(as_examples([nlp(TEXT)]))["coherence"])
        assert losses[0] == losses[1] > 0

    def test_untrained_it_says_so(self, tiny_encoder):
        with pytest.raises(ValueError, match="not been trained"):
            load_with(untrained(tiny_encoder))(TEXT)

    @pytest.mark.parametrize(
        "setting", [{"adapter": "de"}, {"precision": "int4"}, {"rank": 0}]
    )
    def test_a_bad_setting_is_refused(self, tiny_encoder, setting):
        with pytest.raises(ValueError, match=next(iter(setting))):
            load_with(untrained(tiny_encoder, **setting))
