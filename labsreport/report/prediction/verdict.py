"""In words, how far off predictions were and whether their budgets kept the promise."""

from labsreport.analysis import Validation
from labsreport.report.formats import number, percent, span
from labsreport.report.prediction.subject import PROBABILITY, Subject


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
    if plain:
        sentence += f", and the plain one for {span(plain, percent)}"
    return sentence + (", where that is known." if len(assured) < len(budgets) else ".")
