import pytest

from forewarn.tables.choices import Choices
from forewarn.tables.propose import propose


@pytest.fixture
def save(tmp_path):
    """Write a frame, text or bytes to a file, and give its path."""

    def write(content, name="students.csv"):
        path = tmp_path / name
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            content.to_csv(path, index=False)
        return path

    return write


@pytest.fixture
def init(save):
    """What init proposes for a frame shaped like the simulated course."""

    def run(frame, **flags):
        if "at_risk" not in flags:
            flags.setdefault("cuts", "60,80")
        return propose(save(frame), Choices(flags.pop("target", "final_score"), **flags))

    return run


@pytest.fixture
def graded(course):
    """The simulated course with its outcome in words."""
    score = course["final_score"]
    words = score.case_when(
        [(score < 50, "Withdrawn"), (score < 60, "Fail"), (score >= 60, "Pass")]
    )
    return course.assign(final_score=words)
