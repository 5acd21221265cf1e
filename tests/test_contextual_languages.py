"""The shipped multilingual adapter. It downloads its encoder."""

import pytest
import spacy

import spacy_coherence
from spacy_coherence.models.contextual import MULTILINGUAL_ENCODER

from .cli_helpers import run, write_lines

pytest.importorskip("onnxruntime")

# The same model-written story.
STORIES = {
    "es": "Una tormenta llegó a la isla el martes por la noche. |El viento arrancó el "
    "techo de la única escuela. |A la mañana siguiente, los maestros encontraron las "
    "aulas inundadas. |Llevaron los libros mojados a un café del puerto. |Allí las "
    "páginas se secaron una a una junto al horno.",
    "de": "Am Dienstagabend erreichte ein Sturm die Insel. |Der Wind riss das Dach der "
    "einzigen Schule ab. |Am nächsten Morgen fanden die Lehrer die Klassenzimmer "
    "überflutet. |Sie trugen die nassen Bücher in ein Café am Hafen. |Dort wurden die "
    "Seiten einzeln neben dem Ofen getrocknet.",
    "zh": "星期二晚上，一场暴风雨袭击了小岛。|大风掀掉了岛上唯一一所学校的屋顶。|"
    "第二天早上，老师们发现教室里全是水。|他们把湿透的书搬到了港口的一家咖啡馆。|"
    "在那里，书页被一张张放在烤炉旁烘干。",
}
SHUFFLE = [4, 3, 1, 0, 2]


def story(lang, order=range(5)):
    sentences = STORIES[lang].split("|")
    gap = " " * (lang != "zh")
    return gap.join(sentences[index].strip() for index in order)


def test_filter_keeps_sound_text_and_drops_shuffled_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sound = [{"text": story(lang)} for lang in STORIES]
    write_lines(*sound, *({"text": story(lang, SHUFFLE)} for lang in STORIES))
    run("filter in.jsonl --method contextual --lang auto --keep-best 0.5 -o kept.jsonl")
    kept = spacy_coherence.read("kept.jsonl")
    assert [document.text for document in kept] == [row["text"] for row in sound]


def test_the_multilingual_adapter_says_that_it_reads_no_prompt():
    assert not spacy_coherence.Scorer(lang="es").uses_context
    assert spacy_coherence.Scorer(method="contextual").uses_context


def test_a_german_pipeline_picks_the_adapter_and_keeps_it(tmp_path):
    nlp = spacy.blank("de")
    nlp.add_pipe("sentencizer")
    model = {"@architectures": "spacy_coherence.Contextual.v1"}
    pipe = nlp.add_pipe("coherence", config={"model": model})
    assert pipe.model_name == "contextual/xx-2"
    assert {"connective", "contradiction"}.isdisjoint(pipe.faults)
    score = nlp(story("de"))._.coherence
    assert score == spacy_coherence.load(lang="de")(story("de"))._.coherence
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path)(story("de"))._.coherence == pytest.approx(score)


def test_a_repeat_is_found_in_a_script_without_spaces():
    doc = spacy_coherence.load(lang="zh")(story("zh", [0, 1, 2, 3, 1]))
    last = spacy_coherence.findings(doc)[-1]
    assert (last.index, last.kind, last.related_index) == (4, "repeat", 1)


def test_a_language_that_was_not_measured_is_scored_with_a_note():
    with pytest.warns(UserWarning, match="not measured in the language 'da'"):
        nlp = spacy_coherence.load(lang="da")
    assert 0 < nlp("En storm ramte øen. Den rev taget af skolen.")._.coherence < 1


@pytest.mark.parametrize(
    "text",
    [
        "¿Llegó la tormenta?",
        "Шторм достиг острова.",
        "Η καταιγίδα έφτασε.",
        "وصلت العاصفة.",
        "तूफ़ान आया।",
        "暴风雨来了。",
        "嵐が来た。",
        "폭풍이 왔다.",
        "พายุมาถึงแล้ว",
    ],
)
def test_wordpieces_are_the_reference_tokenizers(text, reference):
    from spacy_coherence.models.contextual.windows import CONTEXT_LIMIT, WindowText

    tokenizer, ours = reference
    window = ours.lay_out(WindowText((ours.cut(text, CONTEXT_LIMIT),)))
    assert window.ids.tolist() == tokenizer(text).input_ids


@pytest.fixture(scope="module")
def reference():
    from spacy_coherence.models.contextual.source import open_encoder

    transformers = pytest.importorskip("transformers")
    encoder = open_encoder(MULTILINGUAL_ENCODER)
    return transformers.AutoTokenizer.from_pretrained(encoder.folder), encoder.tokenizer
