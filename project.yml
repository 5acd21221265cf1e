title: "spacy-coherence"
description: "Train coherence models, and rebuild the weights that ship with the package."

vars:
  # The public corpora, laid out as docs/data.md describes.
  data: "data"
  seed: 0

workflows:
  english:
    - english-prepare
    - english-train
    - english-export

commands:
  - name: "english-prepare"
    help: "Turn the EWT treebank into training files for the senter and the tagger"
    script:
      - "python -m scripts.prepare_ewt ${vars.data}/treebanks work/english/corpus --seed ${vars.seed}"
    deps:
      - "${vars.data}/treebanks/en_ewt-train.conllu.gz"
      - "${vars.data}/treebanks/en_ewt-dev.conllu.gz"
      - "scripts/prepare_ewt.py"
    outputs:
      - "work/english/corpus"

  - name: "english-train"
    help: "Train the embedded senter and tagger"
    script:
      - "python -m spacy init fill-config configs/senter.cfg work/english/senter.cfg"
      - "python -m spacy train work/english/senter.cfg --output work/english/senter --system.seed ${vars.seed} --paths.train work/english/corpus/senter-train.spacy --paths.dev work/english/corpus/senter-dev.spacy"
      - "python -m spacy init fill-config configs/tagger.cfg work/english/tagger.cfg"
      - "python -m spacy train work/english/tagger.cfg --output work/english/tagger --system.seed ${vars.seed} --paths.train work/english/corpus/tagger-train.spacy --paths.dev work/english/corpus/tagger-dev.spacy"
    deps:
      - "work/english/corpus"
      - "configs/senter.cfg"
      - "configs/tagger.cfg"
    outputs:
      - "work/english/senter/model-best"
      - "work/english/tagger/model-best"

  - name: "english-export"
    help: "Copy the senter and the tagger into the package"
    script:
      - "python -m scripts.export_english work/english/senter/model-best work/english/tagger/model-best"
    deps:
      - "work/english/senter/model-best"
      - "work/english/tagger/model-best"
    outputs:
      - "spacy_coherence/pretrained/en/senter"
      - "spacy_coherence/pretrained/en/tagger"
