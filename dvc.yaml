# The study's stages. `forewarn run` runs this graph in parallel; `dvc repro` runs it in turn.
# Of the stages that are ready, the earliest here starts first, so the slowest come early.
# Settings are in params.yaml. code.yaml stamps forewarn's code, so that an upgrade reruns only
# what it affects.
stages:
  ingest:
    desc: Read the file into past and current students.
    cmd: forewarn stage ingest
    deps: ["${data.file}"]
    params: [data, columns, outcome, terms, code.yaml: [tables]]
    outs: [data/prepared/past.parquet, data/prepared/current.parquet, data/prepared/cohort.json]

  validate:
    desc: Check the data with Great Expectations.
    cmd: forewarn stage validate
    deps: [data/prepared/past.parquet, data/prepared/current.parquet]
    params: [columns, outcome, checks.expectations, code.yaml: [tables]]
    outs: [data/prepared/checks.json]

  discretise:
    desc: Turn the outcome into bands.
    cmd: forewarn stage discretise
    deps: [data/prepared/past.parquet, data/prepared/checks.json]
    params: [columns, outcome, code.yaml: [tables]]
    outs: [data/prepared/banded.parquet, data/prepared/bands.json]

  split:
    desc: Set the test students aside, and deal the others into folds.
    cmd: forewarn stage split
    deps: [data/prepared/banded.parquet, data/prepared/cohort.json]
    params: [seed, columns, split, code.yaml: [tables]]
    outs: [data/prepared/split.parquet, data/prepared/split.json]

  screen:
    desc: Write the training and test tables, unless a column gives the outcome away.
    matrix:
      at: ${checkpoints}
    cmd: forewarn stage screen ${item.at}
    deps: [data/prepared/banded.parquet, data/prepared/bands.json, data/prepared/split.parquet]
    params: [columns, checks.allow, code.yaml: [tables]]
    outs:
      - data/prepared/${item.at}/train.parquet
      - data/prepared/${item.at}/test.parquet
      - data/prepared/${item.at}/leaks.json

  synthesize:
    foreach: ${synthesis.generators}
    do:
      desc: Fit a generator on the training rows, and draw synthetic students.
      cmd: forewarn stage synthesize ${item}
      deps: ["data/prepared/${checkpoints[0]}/train.parquet"]
      params: [seed, columns, "synthesis.${item}", "synthesis.trees.${item}", code.yaml: [synthesis]]
      outs: ["models/${checkpoints[0]}/synthetic/${item}/sample.parquet"]

  graft:
    desc: Train a tree with a local model in each leaf.
    matrix:
      at: ${checkpoints}
      leaves: ${candidates.grafts}
    cmd: forewarn stage train ${item.at} graft_${item.leaves}
    deps: &sides
      - data/prepared/${item.at}/train.parquet
      - data/prepared/${item.at}/test.parquet
    params: [seed, columns, models.graft, "models.${item.leaves}", code.yaml: [models]]
    outs: ["models/${item.at}/candidates/graft_${item.leaves}"]

  train:
    desc: Train one model, with out-of-fold and test predictions.
    matrix:
      at: ${checkpoints}
      model: ${candidates.models}
    cmd: forewarn stage train ${item.at} ${item.model}
    deps: *sides
    params: [seed, columns, "models.${item.model}", code.yaml: [models]]
    outs: ["models/${item.at}/candidates/${item.model}"]

  fuse:
    desc: Train a model on the students that GRA finds most typical.
    matrix:
      at: ${checkpoints}
      model: ${candidates.fusions}
    cmd: forewarn stage train ${item.at} gra_${item.model}
    deps: *sides
    params: [seed, columns, models.fusion, "models.${item.model}", code.yaml: [models]]
    outs: ["models/${item.at}/candidates/gra_${item.model}"]

  champion:
    desc: Blend, calibrate and choose, from out-of-fold predictions alone.
    matrix:
      at: ${checkpoints}
    cmd: forewarn stage champion ${item.at}
    deps: ["models/${item.at}/candidates", "data/prepared/${item.at}/train.parquet"]
    params: [columns, candidates, champion, code.yaml: [models, compare]]
    outs:
      - models/${item.at}/champion/choice.json
      - models/${item.at}/champion/evaluated.pkl
      - models/${item.at}/champion/recipe.pkl

  challenge:
    foreach: ${synthesis.generators}
    do:
      desc: Train trees on synthetic students alone, and test them on real ones.
      cmd: forewarn stage challenge ${item}
      deps: &sample_and_sides
        - models/${checkpoints[0]}/synthetic/${item}/sample.parquet
        - data/prepared/${checkpoints[0]}/train.parquet
        - data/prepared/${checkpoints[0]}/test.parquet
      params: [seed, columns, models.dt, "synthesis.trees.${item}", code.yaml: [models, synthesis]]
      outs: ["models/${checkpoints[0]}/synthetic/${item}/challengers"]

  assess:
    foreach: ${synthesis.generators}
    do:
      desc: Score a generator's fidelity and privacy.
      cmd: forewarn stage assess ${item}
      deps: *sample_and_sides
      params: [seed, columns, code.yaml: [synthesis]]
      outs: ["models/${checkpoints[0]}/synthetic/${item}/scores.json"]

  final:
    desc: Refit the champion and the safeguards on all past students, for use.
    matrix:
      at: ${checkpoints}
    cmd: forewarn stage final ${item.at}
    deps:
      - models/${item.at}/champion/recipe.pkl
      - data/prepared/banded.parquet
      - data/prepared/bands.json
    params: [columns, models.knn, models.gra, code.yaml: [models, watchlist]]
    outs: ["models/${item.at}/final.pkl"]

  explain:
    desc: Explain the champion in five ways, and test the explanations.
    cmd: forewarn stage explain
    deps:
      - models/${checkpoints[0]}/champion/evaluated.pkl
      - data/prepared/${checkpoints[0]}/train.parquet
      - data/prepared/${checkpoints[0]}/test.parquet
    params: [seed, columns, explain, code.yaml: [models, watchlist, explain]]
    outs: [reports/explanations.json, data/prepared/explanations]

  audit:
    desc: Try the list on the test students, for accuracy, safeguards and fairness.
    cmd: forewarn stage audit
    deps:
      - models/${checkpoints[0]}/candidates
      - models/${checkpoints[0]}/champion/choice.json
      - data/prepared/${checkpoints[0]}/train.parquet
      - data/prepared/${checkpoints[0]}/test.parquet
    params: [columns, list, models.knn, models.gra, code.yaml: [models, watchlist, compare]]
    outs: [reports/audit.json]

  watchlist:
    desc: Rank the current students, with reasons.
    cmd: forewarn stage watchlist
    deps: ["models/${checkpoints[0]}/final.pkl", data/prepared/current.parquet]
    params: [list, wording, code.yaml: [models, watchlist]]
    outs: [lists/watchlist.csv, lists/watchlist.xlsx]

  compare:
    desc: Score every model on the test students, and test the differences.
    cmd: forewarn stage compare
    deps:
      - models/${checkpoints[0]}
      - data/prepared/${checkpoints[0]}/test.parquet
      - data/prepared/${checkpoints[0]}/train.parquet
      - data/prepared/bands.json
    params: [seed, candidates, synthesis.generators, synthesis.trees, compare, code.yaml: [compare]]
    outs: [reports/comparison.json]
    metrics:
      - metrics.json: { cache: false }

  report:
    desc: Write the report and the model card.
    cmd: forewarn stage report
    deps:
      - ${data.file}
      - data/prepared/cohort.json
      - data/prepared/checks.json
      - data/prepared/bands.json
      - data/prepared/split.json
      - data/prepared/${checkpoints[0]}/leaks.json
      - models/${checkpoints[0]}
      - reports/audit.json
      - reports/comparison.json
      - reports/explanations.json
    params: [title, seed, columns, split, candidates, synthesis, list, wording, code.yaml: [report]]
    outs: [reports/report.html, reports/model_card.md]
