"""The first page, with the answers in plain words, and the question that they answer."""

from collections.abc import Sequence

import pandas as pd

from labsreport.report.document import Block, Bullets, Figure, Section, Text, prose
from labsreport.report.phrases import goal
from labsreport.report.results import Results
from labsreport.wording import exact, listing

_ENDINGS = {"limit": "met a limit", "stuck": "ended without it", "error": "ended in error"}


def answers_section(
    results: Results, answers: Sequence[Text], figure: Figure | None, no_budget: Sequence[str]
) -> Section:
    if no_budget and len(results.groups.sizes) > 1:
        answers = [*answers, results.say("There is no budget for other {size}s: {why}.", why=no_budget[0])]
    blocks: list[Block] = [_outcomes(results)]
    if answers:
        blocks.append(Bullets(answers))
    blocks += [f"Note: {note}" for note in results.all_runs.notes]
    return Section("Answers", [*blocks, figure] if figure else blocks)


def _outcomes(results: Results) -> str:
    runs = results.all_runs
    under_way = runs.table.get("under_way", pd.Series(False, runs.table.index)).eq(True)
    counts = runs.table["status"].mask(under_way, "under way").value_counts()
    reached = f"reached {goal(runs).replace('its', 'their' if len(runs) > 1 else 'its')}"
    endings = {"success": reached, **_ENDINGS, "under way": "are still under way"}
    if results.groups.success_is_arbitrary:
        endings["success"] = "ran to the end with no target"
    if len(counts) == 1:
        sentence = (
            f"{'The one run' if len(runs) == 1 else f'All {len(runs):,} runs'} {endings[counts.index[0]]}."
        )
    else:
        clauses = [
            f"{exact(counts[status])} {words}" for status, words in endings.items() if status in counts
        ]
        sentence = f"Of {len(runs):,} runs, {listing(clauses)}."
    if "success" not in counts:
        sentence = sentence.replace("without it", "short of the target")
    if objective := runs.table["objective"].iloc[0]:
        sentence = f"{sentence} {runs.problem.objective_meaning(objective)}".rstrip()
    if "evaluations" in (results.groups.variable, results.variable):
        sentence += " An evaluation is one candidate solution that the solver has examined."
    return sentence


def question_section(results: Results) -> Section | None:
    """Only where the problem is known; for another, the author knows the question better."""
    problem, runs = results.problem, results.runs
    if not problem.statement:
        return None
    question = results.say(
        "A search is random, so the effort that it needs differs from run to run. How much must a run be "
        "given to reach {goal} with a chosen probability, at a {size} too large to try many times?{rivals}",
        goal=goal(runs),
        rivals=" And which solver needs the least?" if results.has_rivals else "",
    )
    return Section("The question", [prose(problem.statement), question])
