# The study's stages. `forewarn run` runs this graph in parallel; `dvc repro` runs it in turn.
# Of the stages that are ready, the earliest here starts first, so the slowest come early.
# Settings are in params.yaml, and today.yaml holds the scoring date. code.yaml stamps each stage's
# code, so that an upgrade reruns only what it affects. A stage names another's stamp too if it
# loads that one's models without importing them.
vars: [today.yaml]

stages:
  ingest:
    desc: Read the data into past and current students.
    cmd: forewarn stage ingest
    deps: ["${data.file}"]
    params:
      [data, columns, outcome, terms, lms, checkpoints.main, today.yaml: [today.date], code.yaml: [ingest]]
    outs: [data/prepared/past, data/prepared/current, data/prepared/cohort.json]

  validate:
    desc: Check the data with Great Expectations.
    cmd: forewarn stage validate
    deps: [data/prepared/past, data/prepared/current, data/prepared/cohort.json]
    params: [columns, outcome, lms.system, checks.expectations, code.yaml: [validate]]
    outs: [data/prepared/checks.json]

  discretise:
    desc: Turn the outcome into bands.
    cmd: forewarn stage discretise
    deps: [data/prepared/past, data/prepared/checks.json]
    params: [columns, outcome, code.yaml: [discretise]]
    outs: [data/prepared/banded.parquet, data/prepared/bands.json]

  split:
    desc: Set the test students aside, and deal the others into folds.
    cmd: forewarn stage split
    deps: [data/prepared/banded.parquet, data/prepared/cohort.json]
    params: [seed, columns, split, code.yaml: [split]]
    outs: [data/prepared/split.parquet, data/prepared/split.json]

  screen:
    desc: Write the training and test tables, unless a column gives the outcome away.
    cmd: forewarn stage screen
    deps:
      - data/prepared/past
      - data/prepared/banded.parquet
      - data/prepared/bands.json
      - data/prepared/split.parquet
    params:
      - columns
      - checks.allow
      - checkpoints.main
      - checkpoints.mark_delay
      - checkpoints.raw_marks
      - lms.stale_days
      - drivers.enabled
      - drivers.causes
      - drivers.groups
      - code.yaml: [screen]
    outs:
      - data/prepared/main/plan.json
      - data/prepared/main/schema.json
      - data/prepared/main/train.parquet
      - data/prepared/main/test.parquet
      - data/prepared/main/all.parquet
      - data/prepared/main/leaks.json

  synthesize:
    foreach: ${synthesis.generators}
    do:
      desc: Fit a generator on the training rows, and draw synthetic students.
      cmd: forewarn stage synthesize ${item}
      deps: [data/prepared/main/schema.json, data/prepared/main/train.parquet]
      params: [seed, "synthesis.${item}", "synthesis.trees.${item}", code.yaml: [synthesize]]
      outs: ["models/main/synthetic/${item}/sample.parquet"]

  regress:
    desc: Tune models of the score itself, and choose one.
    cmd: forewarn stage regress
    deps: [data/prepared/main/schema.json, data/prepared/main/train.parquet, data/prepared/main/test.parquet]
    params: [seed, drivers.enabled, drivers.outcome, drivers.tuning, code.yaml: [regress]]
    outs: [models/drivers/regression.json]

  graft:
    foreach: ${candidates.grafts}
    do:
      desc: Train a tree with a local model in each leaf.
      cmd: forewarn stage train graft_${item}
      deps: &sides
        - data/prepared/main/schema.json
        - data/prepared/main/train.parquet
        - data/prepared/main/test.parquet
      params: [seed, models.graft, "models.${item}", code.yaml: [train]]
      outs: ["models/main/candidates/graft_${item}"]

  train:
    foreach: ${candidates.models}
    do:
      desc: Train one model, with out-of-fold and test predictions.
      cmd: forewarn stage train ${item}
      deps: *sides
      params: [seed, "models.${item}", code.yaml: [train]]
      outs: ["models/main/candidates/${item}"]

  teach:
    foreach: ${candidates.taught}
    do:
      desc: Make a network of the rules, refine it, and read it back.
      cmd: forewarn stage teach ${item}
      deps:
        - rules.txt
        - data/prepared/past
        - data/prepared/main/plan.json
        - data/prepared/main/schema.json
        - data/prepared/main/train.parquet
        - data/prepared/main/test.parquet
      params: [seed, "models.${item}", code.yaml: [teach]]
      outs: ["models/main/candidates/${item}"]

  fuse:
    foreach: ${candidates.fusions}
    do:
      desc: Train a model on the students that GRA finds most typical.
      cmd: forewarn stage train gra_${item}
      deps: *sides
      params: [seed, models.fusion, "models.${item}", code.yaml: [train]]
      outs: ["models/main/candidates/gra_${item}"]

  terms:
    desc: Test the Hoeffding trees on each closed term, and then train them on it.
    cmd: forewarn stage terms
    deps: [data/prepared/cohort.json, data/prepared/main/schema.json, data/prepared/main/all.parquet]
    params:
      - seed
      - term_by_term
      - models.hoeffding
      - models.fuzzy_hoeffding
      - code.yaml: [terms]
    outs: [models/terms.pkl, reports/figures/terms.json]

  champion:
    desc: Blend, calibrate and choose, from out-of-fold predictions alone.
    cmd: forewarn stage champion
    deps: [models/main/candidates, data/prepared/main/schema.json, data/prepared/main/train.parquet]
    params: [candidates, champion, code.yaml: [champion]]
    outs:
      - models/main/champion/choice.json
      - models/main/champion/evaluated.pkl
      - models/main/champion/recipe.pkl

  final:
    desc: Refit the champion and the safeguards on all past students, for use.
    cmd: forewarn stage final
    deps:
      - models/main/champion/recipe.pkl
      - data/prepared/main/schema.json
      - data/prepared/main/plan.json
      - data/prepared/main/all.parquet
      - data/prepared/bands.json
    params: [models.knn, models.gra, code.yaml: [final]]
    outs: [models/final/main.pkl]

  weekly:
    foreach: ${today.days}
    do:
      desc: Train the champion for another week that a current course has reached.
      cmd: forewarn stage weekly ${item}
      deps: &recipe_and_records
        - models/main/champion/recipe.pkl
        - data/prepared/past
        - data/prepared/banded.parquet
        - data/prepared/bands.json
        - data/prepared/split.parquet
      params:
        - columns
        - checks.allow
        - checkpoints.mark_delay
        - checkpoints.raw_marks
        - lms.stale_days
        - models.knn
        - models.gra
        - code.yaml: [weekly]
      outs: ["models/final/${item}.pkl"]

  watchlist:
    desc: Rank the current students, with reasons.
    cmd: forewarn stage watchlist
    deps: [models/final, data/prepared/current]
    params:
      - columns
      - list
      - wording
      - checkpoints.main
      - today.yaml: [today.date]
      - code.yaml: [watchlist]
    outs: [lists/watchlist.csv, lists/watchlist.xlsx, data/prepared/scored]

  horizon:
    foreach: ${checkpoints.plotted}
    do:
      desc: Test the champion on an earlier or later day of the course.
      cmd: forewarn stage horizon ${item}
      deps: *recipe_and_records
      params:
        - seed
        - columns
        - checks.allow
        - checkpoints.mark_delay
        - checkpoints.raw_marks
        - lms.stale_days
        - list
        - code.yaml: [horizon, champion]
      outs: ["reports/figures/horizon/${item}.json"]

  explain:
    desc: Explain the champion in five ways, and test the explanations.
    cmd: forewarn stage explain
    deps:
      - models/main/champion/evaluated.pkl
      - data/prepared/main/schema.json
      - data/prepared/main/train.parquet
      - data/prepared/main/test.parquet
    params: [seed, explain, code.yaml: [explain, champion]]
    outs: [reports/figures/explanations.json, data/prepared/explanations]

  audit:
    desc: Try the list on the test students, for accuracy, safeguards and fairness.
    cmd: forewarn stage audit
    deps:
      - models/main/candidates
      - models/main/champion/choice.json
      - data/prepared/main/schema.json
      - data/prepared/main/train.parquet
      - data/prepared/main/test.parquet
    params: [candidates, list, wording, models.knn, models.gra, code.yaml: [audit]]
    outs: [reports/figures/audit.json]

  factors:
    desc: Rank the factors in four ways, on one half of the students.
    cmd: forewarn stage factors
    deps:
      - models/drivers/regression.json
      - data/prepared/main/schema.json
      - data/prepared/main/train.parquet
      - data/prepared/main/test.parquet
    params: [seed, drivers.outcome, drivers.ranking, code.yaml: [factors]]
    outs: [models/drivers/factors.json]

  drivers:
    desc: Test the top factors as causes on the other half, and the named treatments on everyone.
    cmd: forewarn stage drivers
    deps:
      - models/drivers/regression.json
      - models/drivers/factors.json
      - data/prepared/main/schema.json
      - data/prepared/main/train.parquet
      - data/prepared/main/test.parquet
    params:
      [seed, drivers.enabled, drivers.outcome, drivers.causes, drivers.groups, code.yaml: [drivers]]
    outs: [reports/figures/drivers.json, reports/drivers.csv]

  challenge:
    foreach: ${synthesis.generators}
    do:
      desc: Train trees on synthetic students alone, and test them on real ones.
      cmd: forewarn stage challenge ${item}
      deps: &sample_and_sides
        - models/main/synthetic/${item}/sample.parquet
        - data/prepared/main/schema.json
        - data/prepared/main/train.parquet
        - data/prepared/main/test.parquet
      params: [seed, models.dt, "synthesis.trees.${item}", code.yaml: [challenge]]
      outs: ["models/main/synthetic/${item}/challengers"]

  assess:
    foreach: ${synthesis.generators}
    do:
      desc: Score a generator's fidelity and privacy.
      cmd: forewarn stage assess ${item}
      deps: *sample_and_sides
      params: [seed, code.yaml: [assess]]
      outs: ["reports/figures/synthetic/${item}.json"]

  compare:
    desc: Score every model on the test students, and test the differences.
    cmd: forewarn stage compare
    deps:
      - models/main
      - data/prepared/bands.json
      - data/prepared/main/train.parquet
      - data/prepared/main/test.parquet
    params: [seed, candidates, synthesis.generators, synthesis.trees, compare, code.yaml: [compare]]
    outs: [reports/figures/comparison.json]
    metrics:
      - metrics.json: { cache: false }

  report:
    desc: Write the report and the model card.
    cmd: forewarn stage report
    deps:
      - data/prepared/cohort.json
      - data/prepared/checks.json
      - data/prepared/bands.json
      - data/prepared/split.json
      - data/prepared/main/schema.json
      - data/prepared/main/leaks.json
      - data/prepared/main/train.parquet
      - data/prepared/main/test.parquet
      - data/prepared/past
      - models/main
      - reports/figures
    params:
      - title
      - seed
      - data
      - split
      - checkpoints
      - candidates
      - synthesis
      - list
      - wording
      - drivers.enabled
      - code.yaml: [report]
    outs: [reports/report.html, reports/model_card.md]

  export:
    desc: Write the list and the figures as tidy tables, for Power BI or Tableau.
    cmd: forewarn stage export
    deps:
      - data/prepared/cohort.json
      - data/prepared/checks.json
      - data/prepared/bands.json
      - data/prepared/split.json
      - data/prepared/main
      - data/prepared/past
      - data/prepared/scored
      - models/main
      - reports/figures
    params:
      [checkpoints.plotted, candidates, synthesis.generators, wording, drivers.enabled, code.yaml: [export]]
    outs: [lists/tables]
