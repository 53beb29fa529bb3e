from pathlib import Path

from forewarn.cli.terminal import refuse_overwriting, save
from forewarn.errors import InputError
from forewarn.settings.synthesis import GeneratorName
from forewarn.study import paths
from forewarn.study.versions import open_results
from forewarn.synthesis.registry import make_generator
from forewarn.synthesis.sharing import synthesize_table
from forewarn.tables.write import file_format, to_bytes


def main(study: Path, rows: int, out: Path, generator: GeneratorName) -> None:
    file_format(out)
    refuse_overwriting(out, study)
    results = open_results(study)
    if not results.settings.outcome.history:
        raise InputError(f"{study} is of a new course. It has no past students to imitate.")
    past, settings = results.table(paths.ALL), results.settings
    maker = make_generator(generator, dict(getattr(settings.synthesis, generator)), settings.seed)
    shared = synthesize_table(past, results.schema.columns, maker, rows, settings.seed)
    save(out, to_bytes(shared.table, out))

    fidelity, privacy = shared.scores.fidelity, shared.scores.privacy
    print(f"Wrote {rows:,} synthetic students to {out}.")
    share = fidelity.correlations_kept
    kept = "" if share is None else f"; {share:.0%} of strong correlations kept"
    print(f"Fidelity: SDMetrics quality {fidelity.quality:.2f} of 1{kept}.")
    print(
        f"Privacy: no row copies an identifiable student. {privacy.closer_to_training:.0%} of rows "
        "are closer to a student that the generator saw than to one it did not (50% is ideal)."
    )
    print(
        "The table is not anonymous: it is made from real students' data. Have it reviewed first."
    )
