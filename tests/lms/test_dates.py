from datetime import date, datetime, timedelta

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.errors import InputError
from forewarn.lms.dates import day_text, minute, read_dates

DAYS = st.dates(date(2002, 1, 1), date(2060, 1, 1))


def dates_of(times, order=None, start=None):
    texts = pl.DataFrame({"time": times}).select(day_text("time")).to_series()
    found = read_dates({text: row for row, text in enumerate(texts, 2)}, "log.csv", order, start)
    return [found[text] for text in texts]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y-%m-%dT09:44:01.5+02:00", "%Y/%m/%d 09:44", "%Y%m%d"),
        *("%d %B %Y, 9:44 AM", "%A, %d %B %Y, 9:44 pm", "%b %d, %Y 09:44", "%d-%b-%y"),
    ],
)
@given(day=DAYS)
def test_a_date_that_reads_one_way_needs_no_setting(form, day):
    assert dates_of([day.strftime(form)]) == [day]


@given(days=st.lists(DAYS, min_size=1, max_size=5), day_first=st.booleans())
def test_numeric_dates_are_read_rightly_or_refused(days, day_first):
    times = [day.strftime("%d/%m/%y, 09:44" if day_first else "%m/%d/%Y 9:44") for day in days]
    assert dates_of(times, "day-first" if day_first else "month-first") == days
    if all(day.day <= 12 for day in days) and any(day.day != day.month for day in days):
        with pytest.raises(InputError, match="--date-order"):
            dates_of(times)
    else:
        assert dates_of(times) == days


@given(start=DAYS, after=st.integers(-59, 300))
def test_the_start_gives_a_date_its_year(start, after):
    day = start + timedelta(days=after)
    assert dates_of([day.strftime("%d %b, 09:44")], start=start) == [day]


def test_other_languages_unix_times_and_spreadsheet_days():
    times = ["martes, 15 de marzo de 2022, 10:00", "15 févr. 2022", "1647338400", "44635.5"]
    march = date(2022, 3, 15)
    assert dates_of(times) == [march, date(2022, 2, 15), march, march]


@pytest.mark.parametrize(
    ("times", "order", "message"),
    [
        (["13/01/25", "01/13/25"], None, "some dates day first"),
        (["13/01/25"], "month-first", "has day-first dates"),
        (["2025-01-05", "31/02/25"], None, "row 3"),
        (["11 May, 09:44"], None, "no year"),
    ],
)
def test_refusals(times, order, message):
    with pytest.raises(InputError, match=message):
        dates_of(times, order)


@given(st.text(max_size=20))
def test_any_text_is_a_date_or_is_refused(text):
    try:
        dates_of([text], "day-first", date(2025, 9, 1))
    except InputError as error:
        assert "log.csv" in str(error)


def test_both_clocks_give_the_same_minute():
    times = pl.DataFrame({"time": ["1/2/25, 1:05 PM", "1/2/25 13:05:59", "1/2/25 12:05 am"]})
    assert times.select(minute("time")).to_series().to_list() == [785, 785, 5]


@given(
    st.datetimes(datetime(2002, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(
        ["%d.%m.%Y klo %H.%M", "%d/%m/%y, %H.%M.%S", "%d/%m/%y,%H:%M", "%Y年%m月%d日 %H时%M分"]
    ),
)
def test_other_languages_clocks(moment, form):
    times = [moment.strftime(form)]
    assert dates_of(times, "day-first") == [moment.date()]
    minutes = pl.DataFrame({"time": times}).select(minute("time")).item()
    assert minutes == moment.hour * 60 + moment.minute


def test_dates_that_a_spreadsheet_half_converted_are_refused():
    with pytest.raises(InputError, match="swapped their day and month"):
        dates_of(["30/09/25, 10:00", "2025-01-10 10:00:00"], "day-first")
    assert dates_of(["30/09/25", "2025-10-13"]) == [date(2025, 9, 30), date(2025, 10, 13)]
