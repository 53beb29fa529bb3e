import csv
import io

import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from forewarn.errors import InputError
from forewarn.settings.data import Data
from forewarn.simulate import simulate_course
from forewarn.tables import limits
from forewarn.tables.choices import Choices
from forewarn.tables.numbers import as_numbers
from forewarn.tables.propose import propose
from forewarn.tables.read import read_table

COURSE = simulate_course(20).replace({"lab_group": {"A": "Málaga", "B": "São Paulo, Sul"}})
CLEAN = COURSE.to_csv(index=False)
HEADER, BODY = CLEAN.split("\n", 1)
CHOICES = Choices("final_score", cuts="60")

TEXTS = {
    "semicolons and decimal commas": COURSE.to_csv(index=False, sep=";", decimal=","),
    "tabs in UTF-16": COURSE.to_csv(index=False, sep="\t").encode("utf-16"),
    "a sep line": "sep=|\n" + COURSE.to_csv(index=False, sep="|"),
    "Windows-1252": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "bare CR": CLEAN.replace("\n", "\r"),
    "titles": "Biology 101\nExported:,1 May\n\n" + CLEAN,
    "a row of group headings": "About,,,,,Activity,,,,,Marks\n" + CLEAN,
    "totals and a remark": CLEAN + "Average,,,,,9.1,18\n\nPrinted by the registry\n",
    "an average in mid-file": CLEAN.replace("SIM00050", "Average,,,,,9.1,18\nSIM00050"),
    "averages of groups": CLEAN.replace("SIM00050", ",Autumn Average,,,,9.1\nSIM00050")
    + ",Spring Average,,,,9.3\n",
    "a stray full stop": CLEAN.replace(",female,", ",female.,", 2).replace(",yes,", ",Yes.,", 1),
    "a German total": CLEAN + "Gesamtergebnis,,,,,9.1,18\n",
    "empty rows and columns": "".join(f",{line},,\n,,\n" for line in CLEAN.splitlines()),
    "a repeated header": CLEAN.replace("SIM00050", HEADER + "\nSIM00050"),
    "short rows": CLEAN.replace(",\n", "\n"),
    "no last line end": CLEAN.rstrip(),
    "short rows and no last line end": CLEAN.replace(",\n", "\n").rstrip(),
    "a remark and no last line end": CLEAN + "Printed by the registry",
    "spaces": CLEAN.replace(",male,", ", male\xa0,").replace(",midterm", ", midterm "),
    **{
        f"blanks as {mark}": COURSE.to_csv(index=False, na_rep=mark)
        for mark in ("-", "?", "N/A", "#N/A", "#WERT!", "NA", "NULL")
    },
}
WRITERS = {
    "xlsx": lambda path: COURSE.to_excel(path, index=False, startrow=2, startcol=1),
    "ods": lambda path: COURSE.to_excel(path, index=False, engine="odf"),
    "parquet": lambda path: (
        COURSE.astype({"mobile_share": "float32", "gender": "category", "quizzes": "Int64"})
        .set_index("student_id")
        .to_parquet(path)
    ),
    "sav": lambda path: pyreadstat.write_sav(COURSE, path),
    "dta": lambda path: pyreadstat.write_dta(COURSE, path),
}


def read(path, **settings):
    return read_table(path, Data(file=path.name, **settings), ["id", "mark"])


def assert_same_students(path, clean):
    found, expected = propose(path, CHOICES), propose(clean, CHOICES)
    assert found.settings.columns == expected.settings.columns
    pd.testing.assert_frame_equal(found.cohort.past, expected.cohort.past, check_exact=True)
    pd.testing.assert_frame_equal(found.cohort.current, expected.cohort.current, check_exact=True)


@pytest.mark.parametrize("way", TEXTS)
def test_text_as_people_save_it_equals_the_clean_file(save, way):
    assert_same_students(save(TEXTS[way], "saved.csv"), save(CLEAN))


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_equals_the_clean_file(save, tmp_path, suffix):
    path = tmp_path / f"saved.{suffix}"
    WRITERS[suffix](path)
    assert_same_students(path, save(CLEAN))


def test_the_content_decides_between_text_and_workbook(save):
    assert read(save("id\tmark\n007\t5\n".encode("utf-16"), "gradebook.xls")).cells.shape == (1, 2)


def test_the_encoding_setting_reads_other_code_pages(save):
    path = save("id,mark\n王小明,5\n".encode("big5"))
    assert read(path, encoding="big5").cells["id"].tolist() == ["王小明"]
    with pytest.raises(InputError, match="cannot be read as utf-8"):
        read(path, encoding="utf-8")
    assert read(save("id,mark\n王小明,5\n"), encoding="big5").cells["id"].tolist() == ["王小明"]


@pytest.mark.parametrize("last", ["Max,Weber,5,6", "Eva,,,"])
def test_a_last_student_is_not_taken_for_a_footer(save, last):
    assert len(read(save(f"id,surname,mark,quiz\nAna,Silva,1,2\nBo,Li,3,4\n{last}\n")).cells) == 3


@pytest.mark.parametrize(
    ("rows", "students"),
    [
        ("Ana Bo Average Cy Di Average", "Ana Bo Cy Di"),
        ("Ana Bo Cy Max", "Ana Bo Cy Max"),
        ("Ana Max Bo Min_Chen Average", "Ana Max Bo Min_Chen"),
        ("Ana Bo Cy Min_Chen Max_Weber", "Ana Bo Cy Min_Chen Max_Weber"),
        ("Ana Bo Cy Max Min", "Ana Bo Cy"),
        ("Ana Bo Cy Mean Max", "Ana Bo Cy"),
        ("s1 s2 s3 Max", "s1 s2 s3"),
        ("AB CD SD EF GH", "AB CD SD EF GH"),
        ("Good Good Average Good Good Average Good", "Good Good Average Good Good Average Good"),
    ],
)
def test_among_figures_alone_a_summary_is_told_from_a_name_or_a_rating(save, rows, students):
    text = "".join(f"{label.replace('_', ' ')},{n}\n" for n, label in enumerate(rows.split()))
    kept = read(save(f"id,mark\n{text}")).cells["id"]
    assert kept.str.replace(" ", "_").tolist() == students.split()


@pytest.mark.parametrize(
    ("cells", "middle"),
    [
        ((" 12.00 ", " -   ", " 7.50 "), 0),
        ((" $12.00 ", " $-   ", " $7.50 "), 0),
        (("12 €", "- €", "7.5 €"), 0),
        (("12", "-", "7.5"), -1),
        (("12  ", "-   ", "7.5 "), -1),
    ],
)
def test_a_dash_is_zero_only_as_accounting_formats_write_it(save, cells, middle):
    text = "id,mark\n" + "".join(f"s{n},{cell}\n" for n, cell in enumerate(cells))
    assert as_numbers(read(save(text)), "mark").fillna(-1).tolist() == [12, middle, 7.5]


def test_a_padded_dash_among_words_is_no_zero(save):
    cells = read(save("id,mark,fee\n1,Pass, -   \n2, -   , -   \n")).cells
    assert cells.iloc[1].tolist() == ["2", "-", "0"]


@pytest.mark.parametrize(
    "rows",
    [
        "Biology,1,60,Pass|Digital Media,2,55,|Biology,3,40,Fail|Biology,4,70,Pass",
        "Biology,1,Pass,60|Media,2,,55|Media,3,,50|Biology,4,Fail,40|Biology,5,Pass,70",
        "Good,1,Pass,60|Average,2,,55|Average,3,Pass,50|Poor,4,Fail,40|Good,5,Pass,70",
        "Ana Silva,Pass,1,60|Li Min,,2,55|Bo Chen,Fail,3,40",
    ],
)
def test_a_student_without_a_result_is_no_subtotal(save, rows):
    table = read(save("a,b,c,d\n" + rows.replace("|", "\n") + "\n"))
    assert len(table.cells) == rows.count("|") + 1


@pytest.mark.parametrize(
    ("others", "end"),
    [
        *(("Pass B+ Pass", end) for end in ("Pass", "Pas\n", "Fail", "B", '"Pas"')),
        ("Passed Failed", "Pass"),
        ("AB BC", "A"),
        ("Anna Anna Anna Bo", "Ann"),
        ("fine", "Well done<br>\n"),
    ],
)
def test_a_last_cell_that_may_be_whole_is_read(save, others, end):
    words = others.split() * (1 if "Bo" in others else 3)
    text = "id,mark\n" + "".join(f"1,{word}\n" for word in words) + f"7,{end}"
    assert len(read(save(text)).cells) == len(words) + 1


def test_a_percent_cell_in_xlsx_reads_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    for row in [("id", "mark", "share"), (1, 0.57, 0.57), (2, 1, 1.234)]:
        book.active.append(row)
    book.active["B2"].number_format, book.active["B3"].number_format = "0%", "0.0%"
    book.save(tmp_path / "marks.xlsx")
    table = read(tmp_path / "marks.xlsx")
    assert as_numbers(table, "mark").tolist() == [57, 100]
    assert as_numbers(table, "share").tolist() == [0.57, 1.234]


def test_a_percent_cell_in_ods_reads_as_it_is_shown(tmp_path):
    book, sheet, header, row = (
        OpenDocumentSpreadsheet(),
        Table(name="Marks"),
        TableRow(),
        TableRow(),
    )
    for name in ("id", "quiz", "mark"):
        cell = TableCell(valuetype="string")
        cell.addElement(P(text=name))
        header.addElement(cell)
    row.addElement(TableCell(valuetype="float", value=1, numbercolumnsrepeated=2))
    row.addElement(TableCell(valuetype="percentage", value=0.57))
    sheet.addElement(header)
    sheet.addElement(row)
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "marks.ods")
    assert as_numbers(read(tmp_path / "marks.ods"), "mark").tolist() == [57]


def test_the_sheet_is_found_by_its_headers_and_never_guessed(tmp_path):
    marks = pd.DataFrame({"id": range(9), "mark": range(9)})
    path = tmp_path / "marks.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["Marks of 2025"]}).to_excel(book, sheet_name="Notes")
        marks.to_excel(book, sheet_name="Spring", index=False)
    assert len(read(path).cells) == 9
    with pd.ExcelWriter(path, mode="a", engine="openpyxl") as book:
        marks.head(7).to_excel(book, sheet_name="Autumn", index=False)
    with pytest.raises(InputError, match="'Spring' and 'Autumn'"):
        read(path)
    assert len(read(path, sheet="autumn").cells) == 7


@pytest.mark.parametrize("at_risk", ["failed", "1"])
def test_spss_labels_name_the_outcome_and_describe_the_columns(tmp_path, at_risk):
    frame = pd.DataFrame({"v1": [1, 2] * 30, "v2": range(60, 0, -1), "v3": [0, 0, 1] * 20})
    pyreadstat.write_sav(
        frame.assign(v2=frame["v2"] // 2),
        tmp_path / "pupils.sav",
        column_labels=["Gender of the pupil", "Days present", None],
        variable_value_labels={"v3": {0: "passed", 1: "failed"}},
    )
    settings = propose(tmp_path / "pupils.sav", Choices("v3", [at_risk])).settings
    assert settings.outcome.at_risk == ["failed"]
    assert settings.columns.root == {"v1": "protected", "v2": "number", "v3": "outcome"}


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "is empty"),
        ("\n,,\n", "a.csv", "is empty"),
        ("id,mark\n", "a.csv", "no students"),
        ("id,mark,Mark\nsecret,1,2\n", "a.csv", "repeats the header 'mark'.*columns 2, 3"),
        ("id,mark\n1,2\nsecret,3,4\n", "a.csv", "more cells than headers in row 3"),
        ("id,mark\n" + "1,2\n" * 300 + "secret,3,4\n", "a.csv", "headers in row 302"),
        ('id,mark\n1,2\n"secret,3\n4,5\n', "a.csv", "row 3: a quotation mark"),
        ("id,quiz,mark\n1,2,3\nsecret,4", "a.csv", "stops in the middle of row 3"),
        ("id,mark\n" + "1,secrets\n" * 3 + "2,secret", "a.csv", "middle of row 5"),
        (b"PK\x03\x04secret", "a.xlsx", "damaged"),
        ("<table><tr><td>secret", "a.xls", "web page"),
        ("<!DOCTYPE html>\n<html>secret", "a.csv", "login or error page"),
        (b"secret", "a.sav", "damaged"),
        (b"secret", "a.parquet", "damaged"),
        (bytes(range(256)), "a.csv", "cannot be read as"),
    ],
    ids=range(15),
)
def test_a_bad_file_is_refused_by_cause_without_quoting_it(save, content, name, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(save(content, name))
    assert name in str(refusal.value)
    assert "secret" not in str(refusal.value)


def test_files_past_the_limits_are_refused(save):
    with pytest.raises(InputError, match="The limits are"):
        read(save("id,mark\n" + "1,2\n" * limits.MOST_ROWS))
    with pytest.raises(InputError, match="The limits are"):
        read(save("x," * limits.MOST_COLUMNS + "x\n"))
    with (path := save("")).open("wb") as sparse:
        sparse.truncate(limits.MOST_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 2 GB"):
        read(path)


def test_a_cell_merged_down_the_rows_fills_them(tmp_path):
    book = openpyxl.Workbook()
    for row in [("course", "id", "mark"), ("Art", 1, 5), (None, 2, 6), (None, 3, 7)]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "marks.xlsx")
    assert read(tmp_path / "marks.xlsx").cells["course"].fillna("").tolist() == ["Art", "Art", ""]


@given(
    cells=st.lists(st.text('aé,;"|', max_size=4).map("a{}a".format), min_size=2),
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    above=st.sampled_from([[], [["Biology"], []]]),
    below=st.sampled_from([[], [["Total", "", 9]], [[], ["Printed by the registry"]]]),
    cut=st.booleans(),
)
def test_any_layout_reads_back_and_a_cut_in_it_is_refused(
    tmp_path_factory, cells, separator, line_end, above, below, cut
):
    students = [[f"s{n}", cell, str(n)] for n, cell in enumerate(cells)]
    text, path = io.StringIO(), tmp_path_factory.getbasetemp() / "layout.csv"
    end = [["s99", "a"]] if cut else below
    rows = [*above, ["id", "group", "mark"], *students, *end]
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(rows)
    path.write_bytes(text.getvalue().rstrip().encode())
    if cut:
        with pytest.raises(InputError, match=f"middle of row {len(rows)}"):
            read(path, encoding="utf-8")
    else:
        assert read(path, encoding="utf-8").cells.values.tolist() == students
