"""What reading found and what it left out, in counts only."""

from pydantic import BaseModel


class ClassSummary(BaseModel):
    course: str
    term: str
    students: int
    actions: int
    first_day: int | None
    last_day: int | None
    longest_silence: int
    """The most days in a row, during the course, on which no student did anything."""


class ReadSummary(BaseModel):
    """The readers add to the counts as they go."""

    system_rows: int = 0
    staff_rows: int = 0
    ignored_rows: int = 0
    other_course_rows: int = 0
    overlap_rows: int = 0
    test_students: int = 0
    namesakes: int = 0
    respelt: int = 0
    in_doubt: int = 0
    not_on_roll: int = 0
    not_in_log: int = 0
    classes_without_roll: int = 0
    early_gradebooks: int = 0
    totals: list[str] = []
    """The titles of gradebook columns that sum up others, and so are not items."""
    without_maximum: list[str] = []
    """The titles of known items whose marks were taken to be out of 100."""
    classes: list[ClassSummary] = []

    def sentences(self) -> list[str]:
        """One sentence for each count that is not zero."""
        counts = {
            "Log rows made by the system, dropped": self.system_rows,
            "Log rows made by staff, dropped": self.staff_rows,
            "Rows of accounts in lms.ignore, dropped": self.ignored_rows,
            "Log rows of courses without a folder, dropped": self.other_course_rows,
            "Rows repeated by overlapping exports, counted once": self.overlap_rows,
            "Test students, dropped": self.test_students,
            "Students left out because the log cannot tell them from a namesake": self.namesakes,
            "Students found in the log under another spelling of their name": self.respelt,
            "Students without events who may be in the log under another name": self.in_doubt,
            "People in the log but not on the roll, dropped": self.not_on_roll,
            "Students on the roll but not in the log, kept": self.not_in_log,
            "Classes without a gradebook, whose roll comes from the log": self.classes_without_roll,
            "Gradebooks downloaded before their term's end, whose totals are not outcomes": (
                self.early_gradebooks
            ),
        }
        return [f"{what}: {count:,}." for what, count in counts.items() if count]
