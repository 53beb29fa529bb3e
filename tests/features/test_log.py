import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forewarn.features.log import sum_log
from forewarn.features.snapshot import snapshots_on

STUDENTS, KINDS = ["ann", "bob", "cat"], ["forum", "page"]
EVENT = st.tuples(
    st.sampled_from(STUDENTS),
    st.sampled_from([-(2**31), -3, 0, 1, 9]),
    st.sampled_from([*KINDS, "wiki", "quiz", None]),
    st.sampled_from(["intro", "forum", "", None]),
    st.sampled_from([1, 5, 2**31 - 1]),
)


@settings(max_examples=40)
@given(events=st.lists(EVENT, max_size=30), at_once=st.sampled_from([1, 7, 100]))
def test_the_sums_are_those_of_a_plain_loop_in_batches_of_any_size(records_of, events, at_once):
    daily, opened, actions = {}, {}, [[0] * 3 for _ in STUDENTS]
    for name, day, kind, resource, count in events:
        student, position = STUDENTS.index(name), KINDS.index(kind) if kind in KINDS else 2
        daily[student, day] = daily.get((student, day), 0) + count
        actions[student][position] += count
        if resource is not None:
            key = student, position, resource
            opened[key] = min(day, opened.get(key, day))

    records = records_of(enrolments=[(name, None, None) for name in STUDENTS], events=events)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("forewarn.features.log.EVENTS_AT_ONCE", at_once)
        log = sum_log(snapshots_on(records, 9, 0)[0], KINDS)
    assert log.actions.tolist() == actions
    assert list(zip(*vars(log.daily).values(), strict=True)) == [
        (*key, total) for key, total in sorted(daily.items())
    ]
    found = zip(log.opened.student, log.kind_of[log.opened.what], log.opened.value, strict=True)
    assert sorted(found) == sorted((*key[:2], day) for key, day in opened.items())
