"""The AS³D paper's own figures beside ours."""

from typing import Any

import pandas as pd

from labsreport.analysis import Model, PlainModel
from labsreport.formats import number, percent, span
from labsreport.report.document import Column, Part, Section, Table
from labsreport.report.prediction.formulas import plain_formula, r_squared
from labsreport.report.prediction.subject import Subject

# Herzog, Brest and Bošković, "The AS³D Approach and Low Autocorrelation Binary Sequence Problem":
# equation 6, Table 1 (budgets at length 44) and Table 2 (rates), each as (predicted, empirical).
PAPER = PlainModel(a=351.79, b=0.599, r_squared=0.80)
PAPER_BUDGETS = {0.90: (1.8274e9, 1.6435e9), 0.95: (2.3775e9, 2.1551e9), 0.99: (3.6548e9, 3.2665e9)}
PAPER_RATES = {44: (1.26e-9, 1.37e-9), 45: (6.91e-10, 6.02e-10), 46: (3.79e-10, 3.06e-10)}
_BUDGET_LENGTH, _TARGET = 44, 3

_STEERING = {
    "saw": (
        "Our walk moves to the neighbour of least energy, and tests the PSL of every neighbour. The "
        "energy tells apart the many neighbours that tie on PSL, so steering by it needs far fewer "
        "evaluations than steering by the PSL itself, which is the literal reading of the paper (our "
        "solver saw-psl)."
    ),
    "saw-psl": "Our walk is the literal reading: it moves to the neighbour of least PSL.",
}


def _is_comparable(subject: Subject, model: Model) -> bool:
    runs = subject.runs.select(sizes=model.train).table
    return (
        subject.runs.problem.name == "labs"
        and subject.solver in _STEERING
        and subject.variable == "evaluations"
        and bool(((runs["objective"] == "psl") & (runs["target"] == _TARGET)).all())
        and model.can_predict(_BUDGET_LENGTH)
        and not any(
            runs[column].dropna().astype(bool).any() for column in ("skew", "prefix") if column in runs
        )
    )


def published_part(subject: Subject, model: Model) -> Part:
    if not _is_comparable(subject, model):
        return Part()
    measured = {
        summary.size: summary
        for summary in subject.summaries
        if summary.successes and summary.size in PAPER_RATES
    }

    def row(
        quantity: str, length: int, published: tuple[float, float], *ours: float | None
    ) -> dict[str, Any]:
        keys = ["published_predicted", "published_empirical", "predicted", "empirical"]
        return {"quantity": quantity, "size": length} | dict(zip(keys, [*published, *ours], strict=True))

    at = measured.get(_BUDGET_LENGTH)
    rows = [
        row(f"{percent(p)} budget", _BUDGET_LENGTH, published, model.plain.budget(_BUDGET_LENGTH, p),
            at.curve.quantile(p).value if at else None)
        for p, published in PAPER_BUDGETS.items()
    ] + [
        row("Rate λ", length, published, float(model.plain.rate(length)),
            measured[length].rate.value if length in measured else None)
        for length, published in PAPER_RATES.items()
    ]  # fmt: skip
    table = Table(
        "published",
        "The figures published by Herzog, Brest and Bošković (their Tables 1 and 2, rounded to three digits) "
        "beside the plain method on these runs. Budgets are in evaluations, rates per evaluation.",
        pd.DataFrame(rows),
        [
            Column("Quantity", "quantity"),
            subject.size_column,
            Column("Predicted", "published_predicted", group="Published"),
            Column("Empirical", "published_empirical", group="Published"),
            Column("Predicted", "predicted", number, "These runs"),
            Column("Empirical", "empirical", number, "These runs"),
        ],
    )
    ratios = [summary.rate.value / PAPER_RATES[length][1] for length, summary in measured.items()]
    findings = []
    if ratios:
        times = span(ratios, lambda ratio: number(ratio, 2))
        findings.append(
            f"At {subject.sizes(measured)} our walk succeeds {times} times as often per "
            "evaluation as the published walk."
        )
    text = subject.say(
        "This experiment follows “The AS³D Approach and Low Autocorrelation Binary Sequence Problem” by "
        "Herzog, Brest and Bošković, who publish {paper} with {paper_r} for a self-avoiding walk at "
        "lengths 29–43; these runs give {ours} with {our_r}. {table} compares the results. {finding}",
        paper=plain_formula(PAPER, "L", digits=5),
        paper_r=r_squared(PAPER.r_squared, 2),
        ours=plain_formula(model.plain, "L"),
        our_r=r_squared(model.plain.r_squared),
        table=table,
        finding=" ".join(findings),
    )
    why = (
        "The paper does not say what steers its walk, and the steering decides how many evaluations a walk "
        f"needs, so its absolute figures cannot be reproduced; its method can. {_STEERING[subject.solver]}"
    )
    return Part([Section("Beside the published figures", [text, why, table])], findings)
