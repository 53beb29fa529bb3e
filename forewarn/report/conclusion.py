"""What the figures come to, in words that need no statistics."""

from dataclasses import dataclass

from forewarn.models.registry import is_readable, title
from forewarn.report.findings import Findings

SUSPICIOUS_AUC = 0.98


@dataclass(frozen=True)
class Conclusion:
    headline: str
    points: list[str]
    cautions: list[str]


def conclude(findings: Findings) -> Conclusion:
    points = [f"{findings.bands.sentence} past students.", _choice(findings)]
    if not findings.split.can_rank:
        points.insert(1, _cross_validation(findings))
    points += [_reach(findings), _against_naive(findings), *_readable_cost(findings)]
    return Conclusion(_headline(findings), points, _cautions(findings))


def _headline(findings: Findings) -> str:
    listing = findings.audit.listing
    if not findings.split.can_rank or listing.verdict == "too few to tell":
        return "The test set is too small to tell how well this works, or to rank the models."
    if findings.comparison.scores[findings.choice.champion].auc.low <= 0.5:
        return (
            "The model does not find at-risk students better than chance. Do not act on its list."
        )
    found = (
        f"A list of {listing.listed / listing.students:.0%} of students would have held "
        f"{listing.champion.caught / listing.at_risk:.0%} of those at risk"
    )
    if (day := findings.settings.checkpoints.main) is not None:
        found = f"On day {day}, a{found[1:]}"
    if listing.verdict == "no better":
        return f"{found}, but the model is no better than a rule on one column."
    return f"{found}."


def _cross_validation(findings: Findings) -> str:
    choice, split = findings.choice, findings.split
    repeated = f", repeated {choice.repeats} times" if choice.repeats > 1 else ""
    return (
        f"The best guide is cross-validation on the {split.train:,} training students"
        f"{repeated}. There the chosen model put an at-risk student above another "
        f"{choice.standings[choice.champion].auc:.0%} of the time, where a coin gets 50%. That "
        "flatters it a little, since the same figures chose it. The models cannot be ranked: only "
        f"{split.test_at_risk} test students were at risk."
    )


def _choice(findings: Findings) -> str:
    choice = findings.choice
    name = f"{title(choice.champion)} ({choice.champion})"
    return f"The model in use, or champion, is the {name}: {choice.reason}."


def _reach(findings: Findings) -> str:
    listing, auc = findings.audit.listing, findings.comparison.scores[findings.choice.champion].auc
    return (
        f"It was tried on {listing.students:,} students that it had never seen, of whom "
        f"{listing.at_risk:,} were at risk. Of the {listing.listed:,} that it listed, "
        f"{listing.champion.caught:,} were at risk and "
        f"{listing.listed - listing.champion.caught:,} were false alarms. It put an at-risk "
        f"student above another {auc.value:.0%} of the time "
        f"(the AUC; likely between {auc.low:.0%} and {auc.high:.0%})."
    )


def _against_naive(findings: Findings) -> str:
    listing = findings.audit.listing
    column = findings.settings.wording.name(listing.naive.name)
    verdict = {
        "better": "The model ranks students better than that rule, by more than chance explains.",
        "no better": "The model is no better than that rule, as far as these students can show.",
        "too few to tell": "The test set is too small to tell whether the model beats that rule.",
    }[listing.verdict]
    return (
        f"A naive rule, listing by “{column}” with the {findings.audit.naive_order} first, would "
        f"have found {listing.naive.caught:,} (AUC {listing.naive.auc:.0%}). {verdict}"
    )


def _readable_cost(findings: Findings) -> list[str]:
    listing = findings.audit.listing
    if is_readable(findings.choice.champion):
        return ["The model in use is one that a person can follow, so readability costs nothing."]
    if listing.readable is None:
        return []
    lost = listing.champion.caught - listing.readable.caught
    cost = f"{abs(lost):,} {'fewer' if lost > 0 else 'more'}" if lost else "just as many"
    return [
        f"The best model that a person can follow, the {title(listing.readable.name)}, would have "
        f"found {listing.readable.caught:,}, which is {cost} (AUC {listing.readable.auc:.0%})."
    ]


def _cautions(findings: Findings) -> list[str]:
    cautions = [f"Fairness: {flag}" for audit in findings.audit.fairness for flag in audit.flags]
    cautions += [
        f"Allowed in params.yaml, though it seems to give the outcome away: {leak.description}"
        for leak in findings.allowed_leaks
    ]
    cautions += [
        f"Data check failed. {check.name}: {check.detail}"
        for check in findings.checks.checks
        if not check.passed
    ]
    leading = ", ".join(map(findings.settings.wording.name, findings.explanations.columns[:3]))
    if findings.audit.listing.champion.auc >= SUSPICIOUS_AUC:
        cautions.append("These figures are unusually good, which often means a late column.")
    cautions.append(
        "Please confirm by when each predictor is known, starting with those that matter most: "
        f"{leading}. One that arrives after you would act makes these figures too good, and no "
        "check can catch every such column."
    )
    return cautions
