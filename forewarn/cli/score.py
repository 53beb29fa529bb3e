from pathlib import Path
from typing import Any

from pydantic import ValidationError

from forewarn.cli.terminal import refuse_overwriting, save
from forewarn.errors import InputError
from forewarn.settings.watchlist import ListSettings
from forewarn.study import paths
from forewarn.study.versions import open_results
from forewarn.threads import use_one_thread


def main(
    study: Path, file: Path, out: Path, size: str | None, version: str | None, **reading: Any
) -> None:
    # The same last digits as the watchlist stage. Batches of students share out the cores.
    use_one_thread()
    from forewarn.tables.cohort import load_students
    from forewarn.tables.write import file_format, to_bytes
    from forewarn.watchlist.foreign import foreign_columns
    from forewarn.watchlist.sheet import NOT_VALIDATED, list_sheet

    file_format(out)
    refuse_overwriting(out, study, file)
    results = open_results(study, version)
    final = results.model(paths.final())
    settings = results.settings
    try:
        reach = ListSettings(size=size or settings.list.size, per_course=settings.list.per_course)
    except ValidationError:
        raise InputError("--size should be a count such as 40, or a share such as 20%.") from None
    # The file is read as the study's own is, unless a flag says otherwise.
    inherited = {
        "file": file.name,
        "sheet": None,
        "missing": settings.data.missing + reading.pop("missing"),
    }
    data = settings.data.model_copy(
        update=inherited | {flag: given for flag, given in reading.items() if given}
    )
    columns = final.schema.columns
    if settings.lms.system and (file.is_dir() or not settings.outcome.history):
        raise InputError(
            f"{file} cannot be scored. To list from an LMS's exports, put them in "
            f"{study / paths.RAW} and use `forewarn run`."
        )
    students, notes = load_students(file, data, columns)
    listing = final.watchlist(students, reach, settings.wording)
    sheet = list_sheet(listing, columns, has_ids=columns.one("id") in students)
    save(out, to_bytes(sheet, out))
    for note in notes:
        print(f"Note: {note}")
    target = columns.one("outcome")
    if target in students and (known := students[target].notna().sum()):
        print(f"Note: {known:,} of these students already have an outcome, and were ranked too.")
    drifts = final.drift(students, listing["risk"], paths.MAIN)
    if unlike := [drift.column for drift in drifts if drift.verdict == "large"]:
        names = map(final.schema.worded(settings.wording).name, unlike[:8])
        print(f"Note: these students differ much from past ones in: {', '.join(names)}.")
    if settings.outcome.history and (foreign := foreign_columns(students, final.spreads)):
        print(
            f"Note: {', '.join(foreign[:8])} may be on another scale, or in other words, than in "
            "the study's own file (85% for 0.85, TRUE for yes). If so, these risks are wrong."
        )
    print(f"{final.bands.sentence} past students." if settings.outcome.history else NOT_VALIDATED)
    each = f" ({reach.size} of each course)" if "course_rank" in listing else ""
    model = f"the champion, {final.champion}" if settings.outcome.history else "the rules"
    print(
        f"Ranked {len(listing):,} students with {model}: "
        f"{listing['listed'].sum():,} are listed{each}, and {listing['second_look'].sum():,} "
        f"more deserve a second look. Wrote {out}."
    )
