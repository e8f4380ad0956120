"""The paper's Tables 1 and 2, and in words how far off the predictions were."""

from statistics import fmean
from typing import Any

import pandas as pd

from labsreport.analysis import SizeCheck, Validation
from labsreport.formats import number, percent, span
from labsreport.report.document import Block, Column, Math, Table, prose
from labsreport.report.prediction.cells import difference, interval_column, spread, value_column
from labsreport.report.prediction.subject import PROBABILITY, Subject

_PLAIN, _FULL = "Plain method", "Full model"


def validation_blocks(subject: Subject, validation: Validation) -> list[Block]:
    budgets, rates = _budget_table(subject, validation), _rate_table(subject, validation)
    typical = " (A typical factor is the geometric mean of the misses, each taken as a factor above 1.)"
    text = subject.say(
        "{budgets} and {rates} hold the predictions against the runs at {held_out}, which the fit has not "
        "seen. There {outcome}{typical}",
        budgets=budgets,
        rates=rates,
        held_out=subject.sizes(check.size for check in validation.checks),
        outcome=verdict(subject, validation),
        typical=typical if len(validation.checks) > 1 and validation.typical_miss else "",
    )
    return [text, budgets, rates]


def _budget_table(subject: Subject, validation: Validation) -> Table:
    rows = [
        {
            "size": check.size,
            "probability": budget.probability,
            **spread("empirical", budget.empirical),
            "plain": budget.plain,
            "plain_difference": budget.plain_difference,
            **spread("predicted", budget.predicted),
            "assured": budget.predicted.assured if budget.predicted else None,
            "achieved": budget.achieved.value if budget.achieved else None,
        }
        for check in validation.checks
        for budget in check.budgets
    ]
    columns = [
        subject.size_column,
        Column(Math("p"), "probability", percent),
        value_column("Empirical", "empirical"),
        Column("Predicted", "plain", number, _PLAIN),
        Column("Diff.", "plain_difference", difference, _PLAIN),
        value_column("Predicted", "predicted", _FULL),
        interval_column("predicted", _FULL),
        Column("Assured", "assured", number, _FULL),
        Column("Achieved", "achieved", percent, _FULL),
    ]
    data = pd.DataFrame(rows)
    gaps = " A dash marks what the failed runs leave unknown or out of reach." * bool(
        data.isna().any(axis=None)
    )
    caption = subject.say(
        "Budgets in {unit} for success with probability $p$, at the held-out {size}s. Diff. is (predicted − "
        "empirical)/empirical. Achieved is the share of runs that succeeded within the assured budget.{gaps}",
        gaps=gaps,
    )
    return Table("as3d-budgets", caption, data, columns)


def _rate_table(subject: Subject, validation: Validation) -> Table:
    def row(check: SizeCheck) -> dict[str, Any]:
        return {
            "size": check.size,
            **spread("empirical", check.empirical_rate),
            "plain": check.plain_rate,
            "plain_difference": check.plain_rate_difference,
            **spread("predicted", check.rate),
        }

    columns = [
        subject.size_column,
        value_column(prose(r"$\lambda$"), "empirical", "Empirical"),
        interval_column("empirical", "Empirical"),
        Column("Predicted", "plain", number, _PLAIN),
        Column("Diff.", "plain_difference", difference, _PLAIN),
        value_column("Predicted", "predicted", _FULL),
        interval_column("predicted", _FULL),
    ]
    caption = subject.say(
        r"The rate $\lambda$ {per_unit} at the held-out {size}s. Diff. is (predicted − "
        "empirical)/empirical."
    )
    return Table("as3d-rates", caption, pd.DataFrame([row(check) for check in validation.checks]), columns)


def verdict(subject: Subject, validation: Validation) -> str:
    """Sentences that follow "At these sizes,": the first starts in lower case."""
    first, *others = filter(
        None, [_misses(validation), _agreement(subject, validation), _promise(validation)]
    )
    return " ".join([first, *(sentence[0].upper() + sentence[1:] for sentence in others)])


def _misses(validation: Validation) -> str:
    full, plain = validation.typical_miss, validation.plain_typical_miss
    if not full:
        return ""
    statistic = validation.checks[0].statistic
    factor = "a factor" if len(validation.checks) == 1 else "a typical factor"
    sentence = f"the full model missed the measured {statistic} by {factor} of {number(full)}"
    if plain:
        what = "" if statistic == "mean" else " missed the mean"
        sentence += f", and the plain method{what} by one of {number(plain)}"
    return sentence + "."


def _agreement(subject: Subject, validation: Validation) -> str:
    checks = validation.checks
    inside = sum(check.inside for check in checks)
    opening = f"within their 95% errors, the predicted and the measured {checks[0].statistic}"
    if len(checks) == 1:
        return f"{opening} {'agreed' if inside else 'did not agree'}."
    return f"{opening} agreed at {inside} of {len(checks)} {subject.terms.size}s."


def _promise(validation: Validation) -> str:
    budgets = [
        each for check in validation.checks for each in check.budgets if each.probability == PROBABILITY
    ]
    assured = [budget.achieved.value for budget in budgets if budget.achieved]
    plain = [budget.plain_achieved.value for budget in budgets if budget.plain_achieved]
    if not assured:
        return ""
    sentence = f"the assured {percent(PROBABILITY)} budget sufficed for {span(assured, percent)} of the runs"
    if len(assured) > 3:
        sentence += f" ({percent(fmean(assured))} on average)"
    if plain:
        sentence += f", and the plain one for {span(plain, percent)}"
    return sentence + (", where that is known." if len(assured) < len(budgets) else ".")
