# With no past students (outcome.history: false), these stages stand in for those of the same name
# in dvc.yaml. Those named under `kept` stay as they are, and the others wait for a first term.
kept: [ingest, validate, watchlist]

stages:
  final:
    desc: Fit the rules' thresholds to the scale of the class. Nothing is learnt.
    cmd: forewarn stage untrained main
    deps: [rules.txt, data/prepared/current, data/prepared/checks.json]
    params:
      [columns, checkpoints, today.yaml: [today.date], code.yaml: [untrained]]
    outs: [models/final/main.pkl]

  weekly:
    foreach: ${today.days}
    do:
      desc: The same for another week that a current course has reached.
      cmd: forewarn stage untrained ${item}
      deps: [rules.txt, data/prepared/current, data/prepared/checks.json]
      params:
        [columns, checkpoints, today.yaml: [today.date], code.yaml: [untrained]]
      outs: ["models/final/${item}.pkl"]
