"""Out-of-fold at-risk AUC and CPU time of the models that a default run leaves out.

    python benchmarks/quality/families.py STUDY...

Each study must have been run as far as `screen`. Only its training students are read.
"""

import sys
from pathlib import Path
from time import process_time

from forewarn.compare.metrics import at_risk_auc
from forewarn.models.folds import out_of_fold
from forewarn.models.registry import variants
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tasks.sides import read_side

NAMES = ["dt", "logistic", "ripper", "bayes_net", "hoeffding", "fuzzy_hoeffding"]

for folder in sys.argv[1:]:
    study = Workspace(Path(folder))
    train = read_side(study, paths.TRAIN)
    for name in NAMES:
        (model,) = variants(name, study.settings.models, study.settings.seed)
        model.fit(train.students[:200], train.bands[:200])  # imports and compiles
        start = process_time()
        risks = out_of_fold(model, train.students, train.bands, train.folds[:1])[0, :, 0]
        took = process_time() - start
        print(f"{folder} {name}: {at_risk_auc(train.bands, risks):.3f} in {took:.1f} s")
