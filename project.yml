title: "spacy-coherence"
description: "Train coherence models, and rebuild the weights that ship with the package."

vars:
  # The public corpora, laid out as docs/data.md describes.
  data: "data"
  seed: 0

  # `all`: your texts, a config from configs/, and the package to make of them.
  texts: "corpus/texts"
  config: "recurrent"
  # The pipeline that annotates them; "" is the embedded English one.
  pipeline: ""
  # A pipeline whose word vectors to start from, such as "en_core_web_md".
  vectors: "null"
  dev_share: 0.2
  name: "coherence_sample"
  version: "0.1.0"

  # `paper`: a cut of Li & Hovy's search, which tried nine values of l2 in 10 folds.
  windows: "3,5,7"
  l2: "0.1,2.5"
  folds: 2
  epochs: 20
  seeds: 3
  readability_folds: 5
  readability_epochs: 5
  paper_parser: "en_core_web_sm"
  paper_vectors: "en_core_web_md"

  # `pretrained`: the weights' version, and the folder of its teacher's verdicts.
  release: "en-5"
  teacher: "teacher"

  # `contextual` and `multilingual`: the shipped adapters' versions.
  adapter_release: "en-3"
  multilingual_release: "xx-2"
  # The adapter that the marks are taught to: what `contextual-train` gave. To start
  # from a run of your own, run that command and name "work/contextual/training/last".
  adapter_start: "tests/released/adapter-3"

workflows:
  all:
    - prepare
    - train
    - evaluate
    - package
  finetune:
    - prepare
    - tune
    - evaluate
    - package
  paper:
    - paper-ordering
    - paper-ablation
    - paper-readability
  english:
    - english-prepare
    - english-train
    - english-export
  pretrained:
    - contextual-prepare
    - pretrained-prepare
    - pretrained-order
    - pretrained-teacher
    - pretrained-train
    - pretrained-export
    - screening-table
    - pretrained-notes
  contextual:
    - contextual-prepare
    - contextual-marks
    - contextual-round-1
    - contextual-round-2
    - contextual-round-3
    - contextual-export
    - contextual-notes
  multilingual:
    - contextual-prepare
    - multilingual-train
    - multilingual-export
    - multilingual-judge

commands:
  - name: "prepare"
    help: "Annotate the texts and split them into train and dev"
    script:
      - "python -m spacy_coherence prepare '${vars.texts}' --output work/corpus --seed ${vars.seed} --dev-share ${vars.dev_share} --pipeline='${vars.pipeline}'"
    deps:
      - "${vars.texts}"
    outputs:
      - "work/corpus/train.spacy"
      - "work/corpus/dev.spacy"

  - name: "train"
    help: "Train a model, and keep the one that does best on dev"
    script:
      - "python -m spacy train configs/${vars.config}.cfg --output work/training --system.seed ${vars.seed} --paths.train work/corpus/train.spacy --paths.dev work/corpus/dev.spacy --paths.annotator='${vars.pipeline}' --paths.vectors='${vars.vectors}'"
    deps:
      - "configs/${vars.config}.cfg"
      - "work/corpus/train.spacy"
      - "work/corpus/dev.spacy"
    outputs:
      - "work/training/model-best"

  - name: "tune"
    help: "Fine-tune the shipped English model, and keep the best on dev"
    script:
      - "python -m spacy train configs/finetune.cfg --output work/training --system.seed ${vars.seed} --paths.train work/corpus/train.spacy --paths.dev work/corpus/dev.spacy --paths.annotator='${vars.pipeline}'"
    deps:
      - "configs/finetune.cfg"
      - "work/corpus/train.spacy"
      - "work/corpus/dev.spacy"
    outputs:
      - "work/training/model-best"

  - name: "evaluate"
    help: "Run the trained pipeline on the raw dev texts, and print how often one outscores its shuffles"
    script:
      - "python -m spacy benchmark accuracy work/training/model-best work/corpus/dev.spacy --output work/metrics.json"
      - "python -m scripts.summary work/training/model-best work/metrics.json"
    deps:
      - "work/training/model-best"
      - "work/corpus/dev.spacy"
    outputs:
      - "work/metrics.json"

  - name: "package"
    help: "Build a wheel of the trained pipeline, under work/"
    script:
      # spaCy would reuse the README and the build of an earlier model of this name.
      - "python -c \"import glob, shutil; [shutil.rmtree(f) for f in glob.glob('work/*_${vars.name}-${vars.version}')]\""
      - "python -m spacy package work/training/model-best work --name ${vars.name} --version ${vars.version} --build wheel --force"
    deps:
      - "work/training/model-best"
    no_skip: true

  - name: "paper-ordering"
    help: "Tune, train and test both encoders on Accidents and Earthquakes"
    script:
      - "python -m benchmarks.window.ordering reproduce ${vars.data} --windows ${vars.windows} --l2 ${vars.l2} --folds ${vars.folds} --epochs ${vars.epochs} --seeds ${vars.seeds} --parser ${vars.paper_parser} --vectors ${vars.paper_vectors}"
    deps:
      - "${vars.data}/ordering"
    no_skip: true

  - name: "paper-ablation"
    help: "Cross-validate each change to the paper's recipe on Accidents"
    script:
      - "python -m benchmarks.window.ordering ablate ${vars.data} --folds ${vars.folds} --epochs ${vars.epochs} --parser ${vars.paper_parser} --vectors ${vars.paper_vectors}"
    deps:
      - "${vars.data}/ordering"
    no_skip: true

  - name: "paper-readability"
    help: "Cross-validate both encoders on OneStopEnglish"
    script:
      - "python -m benchmarks.window.readability ${vars.data} --folds ${vars.readability_folds} --epochs ${vars.readability_epochs} --parser ${vars.paper_parser} --vectors ${vars.paper_vectors}"
    deps:
      - "${vars.data}/readability"
    no_skip: true

  - name: "english-prepare"
    help: "Turn the EWT treebank and some prose into training files for the senter"
    script:
      - "python -m scripts.prepare_ewt ${vars.data}/treebanks ${vars.data}/prose work/english/corpus --seed ${vars.seed}"
    deps:
      - "${vars.data}/treebanks/en_ewt-train.conllu.gz"
      - "${vars.data}/treebanks/en_ewt-dev.conllu.gz"
      - "${vars.data}/prose/train.jsonl.gz"
      - "scripts/prepare_ewt.py"
      - "scripts/prose_sentences.py"
      - "scripts/sentence_ends.py"
    outputs:
      - "work/english/corpus"

  - name: "english-train"
    help: "Train the embedded senter"
    script:
      - "python -m spacy init fill-config configs/senter.cfg work/english/senter.cfg"
      - "python -m spacy train work/english/senter.cfg --output work/english/senter --system.seed ${vars.seed} --paths.train work/english/corpus/senter-train.spacy --paths.dev work/english/corpus/senter-dev.spacy"
    deps:
      - "work/english/corpus"
      - "configs/senter.cfg"
    outputs:
      - "work/english/senter/model-best"

  - name: "english-export"
    help: "Copy the senter into the package"
    script:
      - "python -m scripts.export_english work/english/senter/model-best"
    deps:
      - "work/english/senter/model-best"
    outputs:
      - "spacy_coherence/pretrained/en/senter"

  - name: "pretrained-prepare"
    help: "Gather prose, tagged sentences and planted faults, and fit the words' subject vectors"
    script:
      - "python -m scripts.pretrained.prepare ${vars.data} work/contextual/corpus/train work/pretrained --seed ${vars.seed}"
    deps:
      - "work/contextual/corpus"
      - "${vars.data}/treebanks/en_ewt-train.conllu.gz"
    outputs:
      - "work/pretrained/corpus"
      - "work/pretrained/start"

  - name: "pretrained-order"
    help: "Teach the default model order, tags and planted faults"
    script:
      - "python -m spacy train configs/pretrained.cfg --output work/pretrained/order --system.seed ${vars.seed} --paths.start work/pretrained/start --paths.train work/pretrained/corpus --paths.prose work/pretrained/corpus --paths.dev work/contextual/corpus/dev/wikipedia.spacy --training.max_steps 16000"
    deps:
      - "work/pretrained/corpus"
      - "work/pretrained/start"
    outputs:
      - "work/pretrained/order/model-last"

  - name: "pretrained-teacher"
    help: "Have the contextual model judge texts; run again, it goes on where it stopped"
    script:
      - "python -m scripts.pretrained.teach ${vars.data} work/contextual/corpus/train tests/released/load-4 work/pretrained/taught work/contextual/round-3"
    deps:
      - "corpus/labels"
      - "corpus/written"
      - "work/contextual/corpus"
    outputs:
      - "work/pretrained/taught"

  - name: "pretrained-train"
    help: "Teach it the labels, and the contextual model's verdicts"
    script:
      - "python -m spacy train configs/pretrained.cfg --output work/pretrained/${vars.teacher} --system.seed ${vars.seed} --paths.start work/pretrained/order/model-last --paths.train work/pretrained/taught/${vars.teacher} --paths.prose work/pretrained/corpus --paths.dev work/contextual/corpus/dev/wikipedia.spacy --corpora.train.planted_words 1.0 --corpora.train.weights.treebank 10 --corpora.train.weights.news 6 --training.max_steps 3500 --training.eval_frequency 500 --training.dropout 0.2 --training.optimizer.L2 0.1 --training.optimizer.learn_rate.initial_rate 0.0018"
    deps:
      - "configs/pretrained.cfg"
      - "work/pretrained/order/model-last"
      - "work/pretrained/taught"
    outputs:
      - "work/pretrained/${vars.teacher}/model-last"

  - name: "pretrained-export"
    help: "Fit its judge, and copy it and its tagger into the package"
    script:
      - "python -m scripts.pretrained.export ${vars.data} work/pretrained/${vars.teacher}/model-last ${vars.release}"
    deps:
      - "corpus/labels"
      - "work/pretrained/${vars.teacher}/model-last"
    outputs:
      - "spacy_coherence/pretrained/en/coherence"
      - "spacy_coherence/pretrained/en/tagger"

  - name: "pretrained-notes"
    help: "Fit the default model's notes and key sentences"
    script:
      - "python -m scripts.notes.fit ${vars.data} pretrained"
    deps:
      - "corpus/labels"
      - "corpus/written"
    outputs:
      - "spacy_coherence/pretrained/en/coherence"

  - name: "screening-table"
    help: "Count the table by which English prose is told from other text"
    script:
      - "python -m scripts.screening_table ${vars.data}/prose"
    deps:
      - "${vars.data}/prose/train.jsonl.gz"
      - "scripts/screening_table.py"
    outputs:
      - "spacy_coherence/pretrained/en/words.msgpack"

  - name: "relations"
    help: "Train the classifier of discourse relations, and copy it into the package"
    script:
      - "python -m scripts.relations ${vars.data}/prose --seed ${vars.seed}"
    deps:
      - "${vars.data}/prose/train.jsonl.gz"
      - "scripts/relations.py"
    outputs:
      - "spacy_coherence/pretrained/en/relations"

  - name: "contextual-prepare"
    help: "Find the sentences of the prose and the documentation, in a file per kind of source"
    script:
      - "python -m scripts.contextual.prepare ${vars.data}/prose work/contextual/corpus"
    deps:
      - "${vars.data}/prose/train.jsonl.gz"
      - "${vars.data}/prose/dev.jsonl.gz"
      - "${vars.data}/prose/techdocs_train.jsonl.gz"
      - "${vars.data}/prose/techdocs_dev.jsonl.gz"
    outputs:
      - "work/contextual/corpus"

  - name: "contextual-train"
    help: "Train a new adapter on planted damage; run again, it goes on where it stopped"
    script:
      - "python -m scripts.contextual.train configs/contextual.cfg work/contextual/corpus/train work/contextual/training"
    deps:
      - "configs/contextual.cfg"
      - "work/contextual/corpus"
    outputs:
      - "work/contextual/training"

  - name: "contextual-marks"
    help: "Join the labels to their texts: a folder for each round, with the earlier ones"
    script:
      - "python -m scripts.marks.prepare ${vars.data} work/contextual/marks-1 --rounds 1"
      - "python -m scripts.marks.prepare ${vars.data} work/contextual/marks-2 --rounds 2"
      - "python -m scripts.marks.prepare ${vars.data} work/contextual/marks-3 --rounds 3"
    deps:
      - "corpus/labels"
      - "corpus/written"
      - "${vars.data}/marks/edited_train.jsonl.gz"
    outputs:
      - "work/contextual/marks-1"
      - "work/contextual/marks-2"
      - "work/contextual/marks-3"

  - name: "contextual-round-1"
    help: "Teach the adapter the first round of labels; run again, it goes on where it stopped"
    script:
      - "python -m scripts.contextual.train configs/marks.cfg work/contextual/corpus/train work/contextual/round-1 --marks work/contextual/marks-1 --start ${vars.adapter_start} --steps 800"
    deps:
      - "configs/marks.cfg"
      - "work/contextual/corpus"
      - "work/contextual/marks-1"
    outputs:
      - "work/contextual/round-1/last"

  - name: "contextual-round-2"
    help: "Teach it the second round too; run again, it goes on where it stopped"
    script:
      - "python -m scripts.contextual.train configs/marks.cfg work/contextual/corpus/train work/contextual/round-2 --marks work/contextual/marks-2 --start work/contextual/round-1/last --steps 1700 --round 2"
    deps:
      - "configs/marks.cfg"
      - "work/contextual/marks-2"
      - "work/contextual/round-1/last"
    outputs:
      - "work/contextual/round-2/last"

  - name: "contextual-round-3"
    help: "Teach it the third round too; run again, it goes on where it stopped"
    script:
      - "python -m scripts.contextual.train configs/marks.cfg work/contextual/corpus/train work/contextual/round-3 --marks work/contextual/marks-3 --start work/contextual/round-2/last --steps 500 --round 3"
    deps:
      - "configs/marks.cfg"
      - "work/contextual/marks-3"
      - "work/contextual/round-2/last"
    outputs:
      - "work/contextual/round-3/last"

  - name: "contextual-export"
    help: "Fit its text score to ratings and its judge to marks, and copy it into the package"
    script:
      - "python -m scripts.contextual.export ${vars.data} work/contextual/corpus work/contextual/round-3 ${vars.adapter_release}"
    deps:
      - "${vars.data}/ratings/summeval_dev.jsonl.gz"
      - "${vars.data}/ratings/hanna.jsonl.gz"
      - "work/contextual/corpus"
      - "work/contextual/round-3/last"
    outputs:
      - "spacy_coherence/pretrained/contextual/en"

  - name: "contextual-notes"
    help: "Fit its notes, its key sentences and its places to split run-ons"
    script:
      - "python -m scripts.notes.fit ${vars.data} contextual"
    deps:
      - "corpus/labels"
      - "corpus/written"
    outputs:
      - "spacy_coherence/pretrained/contextual/en"

  - name: "multilingual-train"
    help: "Train the multilingual adapter; run again, it goes on where it stopped"
    script:
      - "python -m scripts.contextual.train configs/contextual.cfg work/contextual/corpus/train work/contextual/xx/training --translations ${vars.data}/prose/multilingual.jsonl.gz"
    deps:
      - "configs/contextual.cfg"
      - "${vars.data}/prose/multilingual.jsonl.gz"
      - "work/contextual/corpus"
    outputs:
      - "work/contextual/xx/training"

  - name: "multilingual-export"
    help: "Fit its text score as for English, calibrate it in each language, and copy it into the package"
    script:
      - "python -m scripts.contextual.export ${vars.data} work/contextual/corpus work/contextual/xx/training ${vars.multilingual_release}"
      - "python -m scripts.contextual.calibrate_languages ${vars.data}/prose/multilingual.jsonl.gz work/contextual/xx/calibration"
    deps:
      - "work/contextual/corpus"
      - "work/contextual/xx/training"
    outputs:
      - "spacy_coherence/pretrained/contextual/xx"

  - name: "multilingual-judge"
    help: "Fit its judge to the English labels, and to faults planted in translations"
    script:
      - "python -m scripts.marks.judges ${vars.data} ${vars.multilingual_release}"
    deps:
      - "corpus/labels"
      - "corpus/written"
    outputs:
      - "spacy_coherence/pretrained/contextual/xx"
