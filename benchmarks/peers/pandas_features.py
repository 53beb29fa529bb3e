"""forewarn's features of OULAD, as an analyst would write them in pandas.

It reads only the log's rows up to the day, and keeps the types that the files have. It leaves out
the cases that OULAD lacks: excused, undated and repeated work.
"""

from pathlib import Path

import pandas as pd

CLASS = ["course", "term"]
KEY = ["student", *CLASS]
OULAD_NAMES = {
    "id_student": "student",
    "code_module": "course",
    "code_presentation": "term",
    "date_registration": "joined",
    "date_unregistration": "left",
    "id_site": "resource",
    "activity_type": "kind",
    "sum_click": "count",
    "date_submitted": "day",
    "score": "mark",
}
Tables = tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, pd.DataFrame]


def read_study(folder: Path, day: int) -> Tables:
    """The roll, log, assessments and submissions, from the records that a study keeps."""
    return (
        pd.read_parquet(folder / "enrolments.parquet", columns=[*KEY, "joined", "left"]),
        pd.read_parquet(folder / "events.parquet", filters=[("day", "<=", day)]),
        pd.read_parquet(folder / "assessments.parquet"),
        pd.read_parquet(folder / "submissions.parquet"),
    )


def read_oulad(folder: Path, day: int) -> Tables:
    """The same, from OULAD's own files."""

    def read(name: str) -> pd.DataFrame:
        return pd.read_csv(folder / f"{name}.csv", na_values="?").rename(columns=OULAD_NAMES)

    if (folder / "studentVle.parquet").exists():
        log = pd.read_parquet(folder / "studentVle.parquet", filters=[("date", "<=", day)])
    else:
        log = read("studentVle").query("date <= @day")
    log = log.rename(columns=OULAD_NAMES | {"date": "day"}).merge(read("vle")[["resource", "kind"]])
    items = (
        read("assessments").rename(columns={"date": "due"}).sort_values(["due", "id_assessment"])
    )
    place = items.groupby([*CLASS, "assessment_type"]).cumcount() + 1
    items["item"] = items["assessment_type"] + " " + place.astype(str)
    submissions = read("studentAssessment").merge(items[["id_assessment", *CLASS, "item"]])
    return read("studentRegistration"), log, items, submissions


def features(
    tables: Tables, day: int, kinds: dict[str, str], titles: dict[str, str]
) -> pd.DataFrame:
    roll, log, items, submissions = tables
    roll = roll[~(roll["joined"] > day) & ~(roll["left"] <= day)].reset_index(drop=True)
    roll["class"] = roll.groupby(CLASS).ngroup()
    rows = roll[[*KEY, "class"]].reset_index(names="row")
    table = pd.concat(
        [
            engagement(roll, log.merge(rows, on=KEY), day, kinds),
            coursework(roll, rows, items, submissions, day, titles),
        ],
        axis=1,
    )
    return pd.concat([roll[KEY], table, roll["joined"].rename("day_joined")], axis=1)


def percentile(values: pd.Series, groups: pd.Series | list[pd.Series]) -> pd.Series:
    grouped = values.groupby(groups)
    return 100 * (grouped.rank() - 1) / (grouped.transform("count") - 1)


def with_percentiles(table: pd.DataFrame, names: list[str], classes: pd.Series) -> pd.DataFrame:
    return table.assign(
        **{f"{name}_percentile": percentile(table[name], classes) for name in names}
    )


def engagement(
    roll: pd.DataFrame, log: pd.DataFrame, day: int, kinds: dict[str, str]
) -> pd.DataFrame:
    def total(rows: pd.DataFrame) -> pd.Series:
        return rows.groupby("row")["count"].sum()

    daily = log.groupby(["row", "day"], as_index=False)["count"].sum()
    daily["gap"] = daily["day"] - daily.groupby("row")["day"].shift().fillna(-1).clip(-1) - 1
    opened = log.groupby(["row", "class", "kind", "resource"], as_index=False).agg(
        count=("count", "sum"), day=("day", "min")
    )
    table = pd.DataFrame(index=roll.index)
    table["actions"] = total(daily)
    table["actions_before_start"] = total(daily[daily["day"] < 0])
    table["active_days"] = daily.groupby("row").size()
    table["resources"] = opened.groupby("row").size()
    for n in (7, 14):
        table[f"actions_last_{n}_days"] = total(daily[daily["day"] > day - n])
    for n in (14, 28):
        table[f"active_days_last_{n}"] = daily[daily["day"] > day - n].groupby("row").size()
    by_kind = opened.groupby(["row", "kind"])["count"].agg(["sum", "size"]).unstack()
    for label, kind in kinds.items():
        table[f"actions_in_{label}"] = by_kind["sum", kind]
        table[f"resources_in_{label}"] = by_kind["size", kind]
    table = table.fillna(0)

    last = daily.groupby("row")["day"].max().reindex(roll.index)
    table["days_since_activity"] = (day - last.fillna(roll["joined"].fillna(0).clip(0))).clip(0)
    gaps = [daily.groupby("row")["gap"].max(), day - last.fillna(-1).clip(-1)]
    table["longest_silence"] = pd.concat(gaps, axis=1).max(axis=1)
    for label in kinds:
        table[f"share_in_{label}"] = table[f"actions_in_{label}"] / table["actions"]
    ranked = [name for name in table if not name.startswith("resources_in_")]
    table = with_percentiles(table, ranked, roll["class"])
    earlier = percentile(table["actions"] - table["actions_last_14_days"], roll["class"])
    table["activity_trend"] = table["actions_last_14_days_percentile"] - earlier

    uptake = opened.groupby(["class", "resource"], as_index=False)["day"].agg(["size", "mean"])
    popular = uptake["size"] >= 0.25 * uptake["class"].map(roll["class"].value_counts())
    new = uptake[popular & (uptake["mean"] > day - 21)]
    seen = opened.merge(new).groupby("row").size().reindex(roll.index, fill_value=0)
    table["new_material_opened"] = 100 * seen / roll["class"].map(new["class"].value_counts())
    return table


def coursework(
    roll: pd.DataFrame,
    rows: pd.DataFrame,
    items: pd.DataFrame,
    submissions: pd.DataFrame,
    day: int,
    titles: dict[str, str],
) -> pd.DataFrame:
    due = items.loc[items["due"] <= day, [*CLASS, "item", "due", "weight"]]
    due["weight"] = due["weight"].where(due.groupby(CLASS)["weight"].transform("max") > 0, 1)
    handed_in = submissions.loc[submissions["day"] <= day, [*KEY, "item", "day", "mark"]]
    work = rows.merge(due).merge(handed_in.merge(rows), how="outer")
    item = [work["class"], work["item"]]
    done, marks = work["day"].notna(), work["mark"].groupby(item)
    uptake = done.groupby(item).transform("sum") / (done.groupby(item).transform("size") - 1)
    marked_on = work["day"].where(work["mark"].notna())
    work = work.assign(
        submitted=done,
        missed=~done,
        submitted_late=work["day"] > work["due"],
        submitted_ahead=work["due"].isna(),
        submitted_before_start=work["day"] < 0,
        missed_against_classmates=uptake.where(~done),
        missed_weight=work["weight"].where(~done),
        settled=work["weight"].where(~done | work["mark"].notna()),
        points=work["weight"] * work["mark"],
        days_overdue=(day - work["due"]).where(~done),
        days_late=work["day"] - work["due"],
        lateness_percentile=percentile(work["day"], item),
        mean_mark=work["mark"],
        mark_percentile=percentile(work["mark"], item),
        mark_gap=(work["mark"] - marks.transform("median")).where(marks.transform("count") > 1),
        latest_mark=work["mark"].where(
            marked_on == marked_on.groupby(work["row"]).transform("max")
        ),
    )
    own = work.groupby("row")
    counts = ["submitted", "submitted_late", "submitted_ahead", "submitted_before_start", "missed"]
    sums = [*counts, "missed_against_classmates", "missed_weight", "weight", "settled", "points"]
    means = ["days_late", "lateness_percentile", "mean_mark", "mark_percentile", "mark_gap"]
    table = (
        own[sums].sum().reindex(roll.index, fill_value=0).join(own[[*means, "latest_mark"]].mean())
    )
    table["missed_weight"] *= 100 / table["weight"]
    table["weighted_mark"] = (table["points"] / table["settled"]).round(4)
    table["days_overdue"] = own["days_overdue"].max().reindex(roll.index).fillna(0)
    table["lowest_mark"] = own["mark"].min()
    for label, title in titles.items():
        table[f"mark_in_{label}"] = work[work["item"] == title].set_index("row")["mark"]
    ranked = ["submitted", "weighted_mark", *(f"mark_in_{label}" for label in titles)]
    return with_percentiles(table, ranked, roll["class"])
