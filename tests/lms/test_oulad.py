from datetime import date

import pytest

from forewarn.errors import InputError
from forewarn.lms.oulad import read_oulad

RUN = "code_module,code_presentation"
FILES = {
    "courses.csv": f"{RUN},module_presentation_length\nAAA,2013B,240\n",
    "studentInfo.csv": f"{RUN},id_student,imd_band,final_result\nAAA,2013B,1,?,Pass\n",
    "studentRegistration.csv": (
        f'{RUN},id_student,date_registration,date_unregistration\nAAA,2013B,1,-5,""\n'
    ),
    "assessments.csv": (
        f"{RUN},id_assessment,assessment_type,date,weight\n"
        "AAA,2013B,7,TMA,50,60\nAAA,2013B,8,TMA,20,40\nAAA,2013B,9,Exam,?,100\n"
    ),
    "studentAssessment.csv": "id_assessment,id_student,date_submitted,is_banked,score\n8,1,-1,1,70",
    "vle.csv": f"id_site,{RUN},activity_type\n5,AAA,2013B,forumng\n",
    "studentVle.csv": (
        f"{RUN},id_student,id_site,date,sum_click\r\n" + '"AAA","2013B","1","5","3","4"\r\n' * 2
    ),
}


def test_the_seven_files(read, rows):
    records, _ = read(FILES, system="oulad")
    assert rows(records.courses, "start", "days") == [(date(2013, 2, 1), 240)]
    assert rows(records.enrolments, "joined", "left", "imd_band") == [(-5, None, None)]
    assert rows(records.events, "day", "kind", "count") == [(3, "forumng", 4)] * 2
    items = [("Exam 1", None), ("TMA 1", 20), ("TMA 2", 50)]
    assert rows(records.assessments, "item", "due") == items
    assert rows(records.submissions, "item", "day", "mark") == [("TMA 1", -1, 70)]


def test_a_bad_cell_is_named_but_not_quoted(read):
    log = FILES["studentVle.csv"] + "AAA,2013B,1,5,3,secret\r\n"
    with pytest.raises(InputError, match=r"studentVle.csv, column 'sum_click', row 4: correct"):
        read(FILES | {"studentVle.csv": log}, system="oulad")


def test_missing_files_are_named(tmp_path):
    with pytest.raises(InputError, match=r"'vle\.csv'"):
        read_oulad(tmp_path)
