from forewarn.report.findings import gather
from forewarn.report.pages import model_card, report_html
from forewarn.study import paths
from forewarn.study.store import Workspace


def run(study: Workspace) -> None:
    findings = gather(study)
    study.write(paths.REPORT, report_html(findings).encode())
    study.write(paths.MODEL_CARD, model_card(findings).encode())
