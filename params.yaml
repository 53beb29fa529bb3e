# A study's settings. After a change, `forewarn run` redoes only the stages that it affects.
format: 1  # of the study; leave it as it is
title: Simulated course (no real students)  # heads the report
seed: 0  # of the split and of every model; the same seed gives the same results

data:
  file: data/raw/simulated_course.csv
  sheet: null  # of a workbook with several
  encoding: null  # such as cp1252, if accents come out wrong
  decimal: null  # "." or ",", where the file's numbers could be read either way
  missing: []  # more words for a blank, such as ["absent", "-99"]

outcome:
  history: true  # false for a new course: nothing is trained, and rules.txt alone makes the list
  at_risk: []  # for a text or coded outcome: the values that mean at risk, in quotes
  cuts: [60, 80]  # for a score: below the first cut is at risk; a score on a cut goes above it
  names: []  # the bands' names, the at-risk band first, in place of the default ones
  blank: null  # a blank outcome in a closed term: at_risk, or drop
  drop: []  # outcome values whose students are left out, such as ["Transferred"]
  merge_others: false  # true makes one band of all the values that are not at risk

terms:
  order: []  # oldest first, where the terms are neither dates nor numbers
  open: ["2026-09"]  # terms still running: their students are listed, and never trained on

# Each column's role. Models learn from number, category and course only.
#   id, course, term, outcome   one column each at most
#   protected                   kept for the fairness audit
#   personal, unusable          dropped on reading; use unusable to exclude a column
columns:
  student_id: id
  term: term
  gender: protected
  age_group: protected
  lab_group: category
  roll_calls: number
  downloads: number
  video_minutes: number
  forum_posts: number
  mobile_share: number
  homework: number
  quizzes: number
  midterm: number
  tutoring: category
  final_score: outcome

checks:
  allow: []  # columns to keep although they seem to give the outcome away
  # Great Expectations of your own, such as:
  #   [{type: expect_column_values_to_be_between, column: midterm, min_value: 0, max_value: 100}]
  expectations: []

split:
  # The test set. term is the latest closed term, and stratified a share of each band.
  method: auto  # term where that is possible, and else stratified
  test_share: 0.3  # of past students, if stratified
  folds: 5  # of cross-validation on the training students, which chooses the model

# For an LMS's exports, in the folder that data.file names.
lms:
  system: null  # oulad, moodle, canvas, blackboard, brightspace, xapi or mapped; null for a plain table
  terms: {}  # each term's dates, such as {"2026 autumn": {start: 2026-09-14, end: 2026-12-18}}
  date_order: null  # day-first or month-first, where the files could be read either way
  known: {}  # for items without dates, the day by which their marks are known: {"Quiz 1": 14}
  out_of: {}  # items' full marks, where the files do not give them: {"Quiz 1": 20}
  ignore: []  # the ids of staff and test accounts
  stale_days: 7  # the most days that a log may lack, after the start or before the scoring date
  mapping: {}  # for mapped: each table's file or SQL source, and its columns

# Days of the course, for an LMS's exports. Lists use the latest whole week.
checkpoints:
  main: null  # the day on which all models are compared
  plotted: []  # more days at which the report shows how well it can warn
  mark_delay: 0  # days from submitting work to its mark being known
  raw_marks: false  # true adds marks in points; safe only if items are marked alike every year

list:
  size: 20%  # how many students staff can reach: a share, or a count such as 40
  per_course: true  # apply the size within each course, where there is a course column

# How reasons read. names gives columns friendly names, such as {cw1: Essay mark}. A phrase is a
# whole sentence for a column, with {} where the student's value goes.
wording:
  names:
    lab_group: Lab group
    roll_calls: Roll calls
    downloads: Downloads
    video_minutes: Minutes of video
    forum_posts: Forum posts
    mobile_share: Share of visits by phone
    homework: Homework average
    quizzes: Quiz average
    midterm: Midterm mark
    tutoring: Tutoring
  phrases: {roll_calls: "Attended {} of 12 roll calls"}
  values: {}  # words for a column's codes, such as {debtor: {"0": "no", "1": "yes"}}

# The models to train and compare. The best becomes the champion, which makes the list.
candidates:
  # You may add ripper, bayes_net and hoeffding, which are weaker but explain in other ways.
  models: [dnn, logistic, forest, xgboost, dt, knn, gra, fuzzy_hoeffding]
  grafts: [dnn]  # the model in the tree's leaves: dnn gives graft; knn and gra, graft_knn and graft_gra
  fusions: [dnn, dt, knn]  # the model that learns from GRA's pick of students: gra_dnn and so on
  taught: [kbann]  # the network that starts as your rules in rules.txt; [] skips it
  blend: [logistic, forest, xgboost, dnn]  # the members of blend

# Each model's options. One that is not named under candidates or term_by_term is not trained,
# except that knn and gra are also the list's safeguards.
models:
  dt:
    complexity: [0.001, 0.01]  # the range of pruning to try, as a share of the root's impurity
    max_depth: null  # null leaves it to the pruning
    min_leaf: 10  # students; no fewer, since the report shows each leaf
  dnn:
    hidden: [48, 32, 32, 16]  # the units in each hidden layer
    activation: relu  # or tanh, sigmoid
    dropout: 0.1
    learning_rate: 0.005
    sparsity: 0.4  # how hard unhelpful columns are pulled to zero
    members: 5  # networks averaged
    max_steps: 3000
    patience: 6  # checks without gain before training stops
  knn:
    k: null  # neighbours; null leaves it to cross-validation
    weighting: auto  # of columns by relevance: equal, mild, strong; auto leaves it to cross-validation
  gra:
    k: null
    weighting: auto
    rho: 0.5  # the distinguishing coefficient
  logistic:
    adaptivity: 1.0  # 0 is a plain ridge; 1 lets cross-validation shed noise columns
  forest:
    trees: 200
    min_leaf: 3
    column_share: 0.25  # tried at each split
  xgboost:
    depth: null  # null grows with the table
    learning_rate: 0.06
    max_rounds: 1000  # it stops sooner, at the best round on held-out students
  ripper:
    max_rules: 8  # for each band
    max_conditions: 4  # in a rule
    passes: 2  # of revising the rules
  bayes_net:
    forbidden: []  # arrows, from and to, such as [[midterm, homework], ["*", lab_group]]
    alpha: 0.07  # of PC's tests; a lower one leaves fewer arrows
    bins: 4  # for each number
    max_parents: 4
    max_columns: 15  # the most telling ones
  hoeffding:
    grace_period: 200  # students between a leaf's attempts to split
    split_confidence: 1.0e-7  # the accepted chance of a wrong split
    tie_threshold: 0.05  # it splits anyway once the Hoeffding bound is under this
    min_fraction: 0.01  # of a leaf's students, on each of two branches
  fuzzy_hoeffding:
    sets: 5  # VERY LOW to VERY HIGH; 3 gives LOW, MEDIUM and HIGH
    max_leaves: 15
    retention: 0.5  # the weight that earlier students keep at each new term; 1 never forgets
    grace_period: 200
    split_confidence: 0.01
    tie_threshold: 0.1
    min_fraction: 0.01
  kbann:
    free_units: 1  # hidden units that learn what no rule says
    trust: 1.0  # how hard the weights are pulled back to the rules
    steps: 100  # of training; 0 leaves the rules as written
  graft:
    depth: 3  # of the tree that routes students to the leaves' models
    min_leaf: 30
  fusion:
    keep: [0.55, 0.69]  # counts or shares of the training students; each is tried
    rho: 0.5

champion:
  name: null  # a candidate to use whatever its figures
  readable_only: false  # true rules out networks, forests, boosting and the blend
  margin: 0.005  # a more readable model wins if its log loss is within this share of the best

# Trees trained on synthetic students are compared too, but never become the champion.
synthesis:
  generators: [ctgan, cart]  # [] skips synthesis
  trees:  # trained on each generator's rows: a multiple of the real ones, or equal bands
    cart: [3x, 5x]
    ctgan: [3x, 5x, balanced]
  cart:
    min_leaf: 5
    max_predictors: 20  # earlier columns that each column is drawn from
    max_rows: 10000  # real students of each band to learn from
  ctgan:
    preset: small  # or wide, deep
    steps: 3000  # the most batches to train on; a small table takes fewer
    max_rows: 10000  # real students of each band to learn from

term_by_term:
  models: [fuzzy_hoeffding, hoeffding]  # tested on each closed term, then trained on it; [] skips this

compare:
  control: dnn  # for Bonferroni-Dunn and Holm; the champion stands in if it is not trained
  alpha: 0.05  # the level at which two models are said to differ
  resamples: 1000  # for bootstrap intervals

explain:
  sample: 100  # test students explained by SHAP and LIME

# What drives the outcome, in the report and reports/drivers.csv. See docs/drivers.md.
drivers:
  enabled: true
  outcome: auto  # score or at_risk; auto takes the score, unless there is none or over 5% are blank
  tuning:  # of the models whose best ranks the factors
    models: [lasso, forest, xgboost, network, svr]
    trials: 20  # for each model
    folds: [5]  # over which they are compared; with several, such as [2, 3, 4], all their folds count
  ranking:
    top: 5  # factors to test as causes
    resamples: 20  # to see how steady the top is
  causes:
    treatments: [tutoring]  # columns to test whatever their rank, on all students
    cuts: {}  # who is treated, such as {essay: 70, visits: "< 3", mentor: "yes"}; else the top third
    covariates: []  # columns to match on; [] means all the others, with the protected ones and the term
    after: {}  # what came after a factor, and so is not matched on, such as {mentor: [essay, "quiz*"]}
    caliper: 0.2  # the furthest match, in standard deviations of the propensity's logit
  groups:  # of columns, to see how importance is split, such as {family: [siblings, "parent*"]}
    engagement: [roll_calls, downloads, video_minutes, forum_posts, mobile_share]
    marks: [homework, quizzes, midterm]
    teaching: [lab_group, tutoring]
