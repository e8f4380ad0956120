"""The method in brief, for a reader who has not seen the paper."""

from labsreport.analysis import Model
from labsreport.formats import exact
from labsreport.report.document import Block, Equation, Section, Text
from labsreport.report.prediction.subject import Subject


def _targets(subject: Subject, model: Model) -> str:
    table = subject.runs.table
    targets = table.loc[table["size"].isin(model.train), "target"].dropna().unique()
    if len(targets) != 1:
        return "its target" if len(targets) == 0 else f"the target of its {subject.terms.size}"
    name = {"psl": "a PSL of", "energy": "an energy of"}.get(table["objective"].iloc[0], "the value")
    return f"{name if subject.runs.problem.name == 'labs' else 'the value'} {exact(targets[0])}"


def method_section(subject: Subject, model: Model) -> Section:
    n = subject.terms.symbol
    blocks: list[Block] = [
        subject.say(
            "A run of the solver {solver} at {size} {n} succeeds when it reaches {target}, and the "
            "{effort} $x$ that it needs is a random variable. The AS³D approach (Herzog, Brest and "
            "Bošković, Information Sciences 633, 469–490, 2023) identifies the distribution of $x$ at "
            "small {size}s, fits a trend to its parameter, and extrapolates. In the plain method $x$ is "
            r"exponential, its rate $\lambda$ is the reciprocal of the mean, and a line is fitted to its "
            "logarithm by least squares, so that",
            target=_targets(subject, model),
        ),
        Equation(rf"\lambda({n}) = a\,e^{{-b{n}}}, \qquad x_p = -\ln(1-p)/\lambda({n}),"),
        subject.say(
            "where $x_p$ is the budget within which a run succeeds with probability $p$. The fit uses "
            "{train}.",
            train=subject.sizes(model.train),
        ),
        subject.say(
            "The full model, shown beside it, chooses among six distributions and four forms of trend. Its "
            "95% intervals carry the sampling error, the scatter of {size}s about the trend, and the forms "
            "that the data cannot rule out. Its assured budget is the one that delivers probability $p$ on "
            "average over this uncertainty, and so is the one to book."
        ),
    ]
    notes = [" ".join(model.notes)] * bool(model.notes)
    return Section("Method of prediction", [*blocks, *on_failures(subject), *notes])


def on_failures(subject: Subject) -> list[Text]:
    """How failed runs count, if there are any."""
    if all(summary.successes == summary.runs for summary in subject.summaries):
        return []
    return [
        subject.say(
            "No failed run is dropped. One that a limit stopped is censored there, and one that got stuck or "
            r"ended in error never succeeds. Thus the rate $\lambda$ is the number of successes over the "
            r"{unit} that all runs spent, the mean is $1/\lambda$, and quantiles come from the Kaplan–Meier "
            "curve. A value after > or < is a bound, which is all that the runs give."
        )
    ]
