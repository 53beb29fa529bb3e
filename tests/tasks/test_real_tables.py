"""The study on public tables. Default settings take minutes a table, so these are quick ones."""

import json

import pytest

from studies import QUICK, forewarn, refusal, set_params

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("file", "flags", "least_auc"),
    [
        (
            "uci_dropout/data.csv",
            ["--target", "Target", "--at-risk", "Dropout", "--exclude", "2nd sem"],
            0.85,
        ),
        ("odd_tables/thaieduc.sav", ["--target", "REPEAT", "--at-risk", "yes"], 0.5),
    ],
)
def test_a_public_table_runs_to_a_report(real_data, tmp_path, file, flags, least_auc):
    forewarn("init", tmp_path, "--data", real_data / file, *flags)
    set_params(tmp_path, QUICK | {"synthesis.generators": ["cart"]})
    forewarn("run", tmp_path)
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert least_auc < metrics["models"][metrics["champion"]]["auc"] < 0.95


def test_eight_failures_are_too_few(real_data, tmp_path):
    file = real_data / "odd_tables/students-performance.csv"
    assert "8 of 145" in refusal(
        "init", tmp_path, "--data", file, "--target", "GRADE", "--at-risk", 0
    )
