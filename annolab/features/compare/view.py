"""The screen that says whether calibration carried over to fresh objects."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from annolab.codebook.changes import Change
from annolab.codebook.view import changes_table
from annolab.features.compare.compute import (
    FRESHNESS_UNKNOWN,
    NO_COMMON_PANEL,
    ComparisonReport,
    MeasuredSet,
    QuestionComparison,
)
from annolab.features.compare.follow_up import DiscussedBoundary
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Next, Paragraph, Table, view
from annolab.render.charts.figure import Figure
from annolab.render.charts.intervals import forest
from annolab.stats.comparison import MIN_OBJECTS, Difference
from annolab.study import layout, summary_view
from annolab.study.layout import question_charts
from annolab.study.results import Report
from annolab.study.summary import mean_of
from annolab.study.summary_view import MEAN
from annolab.study.target import UNDECLARED_SCALE

_VERDICTS = {
    "generalised": "The gain carries over: agreement rose on fresh objects.",
    "worse": "Agreement fell on fresh objects.",
    "memorised_only": (
        "The gain is memory: agreement rose on the objects you repeated, and not on fresh ones."
    ),
    "memory_effect": (
        "Memory is at work: agreement rose on the objects you repeated, beyond the level of "
        "fresh ones. Whether fresh ones gained too is not yet clear."
    ),
    "repeat_only": (
        f"The later round has under {MIN_OBJECTS} fresh objects. A gain on repeated ones cannot "
        "show whether the lesson carries over."
    ),
    "no_change": "No change: on fresh objects, {name} moved by less than {margin} either way.",
    "too_few_objects": "Too few objects to tell whether agreement changed on fresh ones.",
}
# Each verdict in a table's cell, and after a number of questions.
_SHORT = {
    "worse": ("fell", "fell"),
    "memorised_only": ("memory", "rose only on repeated objects, which is memory"),
    "memory_effect": ("memory?", "gained from memory, and perhaps on fresh objects too"),
    "generalised": ("rose", "rose"),
    "no_change": ("no change", "did not change"),
    "kappa_only": ("unconfirmed", "moved while plain agreement did not (check the mix of objects)"),
    "repeat_only": ("few fresh", f"had under {MIN_OBJECTS} fresh objects"),
    "too_few_objects": ("unclear", "had too few objects to tell"),
    None: ("none", "got no verdict"),
}
_OVERLAP = {"generalised": "rose", "worse": "fell"}
_PANELS_HINT = "--all-reviewers compares the two teams as they are."
_MOST_ROWS = 6
_TEXT_WIDTH = 110
_OUTCOMES = {"fell": "fell", "rose": "rose", "unclear": "not clear", "merged": "now one"}


@view.register
def _(report: ComparisonReport) -> list[Block]:
    def body(one: QuestionComparison) -> list[Block]:
        hint = layout.type_hint(one) if one.undefined == UNDECLARED_SCALE else ""
        lead = Paragraph(_answer(report, one), "answer", hint)
        if one.undefined == NO_COMMON_PANEL:
            own = layout.own_pass_blocks(one.own_passes, report.level)
            if own and len({*one.common_reviewers, *one.other_reviewers}) == 1:
                return own  # there is no panel to speak of
            return [lead, *own, _other_ways(one)]
        return [
            lead,
            *_table(report, one),
            *layout.paragraph(
                ["\n".join(_findings(report, one))], hint=layout.REVISED_HINT if one.revised else ""
            ),
            *follow_up_blocks(one.codebook_changes, one.discussed),
            *layout.paragraph(_warnings(report, one), "warning"),
            *layout.paragraph(_left_out(report, one), "note"),
        ]

    measured = any(question.undefined != NO_COMMON_PANEL for question in report.answered())
    if report.summarised and (measured or not any(one.own_passes for one in report.answered())):
        return summary_view.screen(
            report,
            _summary_blocks(report),
            lambda one: _cautions(report, one),
            _next(report),
            title=_title(report, report.answered()),
        )
    return layout.screen(
        report, body, _next(report), title=lambda one: _title(report, [one]), intervals=measured
    )


def _title(report: ComparisonReport, shown: Sequence[QuestionComparison]) -> str:
    before, after = (name or "none" for name in report.codebooks)
    codebook = f"codebook {before}" if before == after else f"codebook {before} → {after}"
    compared = [one for one in shown if one.undefined != NO_COMMON_PANEL]
    panel = summary_view.spread([len(one.common_reviewers) for one in compared], "common reviewer")
    if report.all_reviewers and compared:
        panel = f"all {max(one.reviewers for one in compared):,} reviewers"
    questions = words.count(len(report.questions), "question")
    return layout.dotted(
        f"{words.round_name(report.earlier)} → {words.round_name(report.later)}",
        layout.question_title(report, shown[0]) if len(shown) == 1 else questions,
        panel,
        codebook if any(report.codebooks) else "",
        layout.weights_of(shown[0]) if len(shown) == 1 else "",
        "revised labels" if report.options.revised else "",
    )


def _summary_blocks(report: ComparisonReport) -> list[Block]:
    """Count the verdicts, and give each question's change on fresh objects."""
    summary, answered = report.summary, report.answered()
    rows, key = summary.questions, summary_view.Key(summary.questions)
    counts = Counter(row.verdict for row in rows)
    tally = "; ".join(f"{counts[v]:,} {said}" for v, (_, said) in _SHORT.items() if counts[v])
    averaged = [one for one in answered if one.question not in summary.left_out]

    def column(name: str) -> dict[str, str]:
        values = {one.question: found.value for one in answered if (found := one.sets[name])}
        values[MEAN] = mean_of(values[one.question] for one in averaged)
        return {at: "–" if value is None else words.figure(value) for at, value in values.items()}

    mean = "–" if summary.mean is None else words.figure(summary.mean, signed=True)
    # There is room for the change on repeated objects only where it is all that there is.
    repeated = {
        one.question: words.figure(gain.value, signed=True)
        for one in answered
        if (gain := one.repeated_gain)
    }
    columns = {
        "before": column("baseline"),
        "after": column("fresh"),
        "change": {row.question: key.cell(row, signed=True) for row in rows} | {MEAN: mean},
        layout.interval_header(report.level): {
            row.question: words.interval(row.ci, signed=True) for row in rows
        },
        "repeated": {} if summary.mean is not None else repeated,
        "verdict": {row.question: _SHORT[row.verdict][0] for row in rows},
    }
    before, after = (
        summary_view.spread([s.pairable for one in answered if (s := one.sets[name])], "object")
        for name in ("baseline", "fresh")
    )
    caption = words.spaced(key.caption, before and after and f"Before: {before}; after: {after}.")
    lead = f"On fresh objects, of {len(rows):,} questions: {tally}."
    if summary.mean is not None:
        lead += f" {summary_view.mean_sentence(summary, 'change', signed=True)}"
    return [
        Paragraph(lead, "answer"),
        summary_view.table(summary, columns, caption, text=["verdict"]),
        *layout.paragraph(_shared_findings(report)),
    ]


def _shared_findings(report: ComparisonReport) -> list[str]:
    found, answered = [], report.answered()
    averaged = [one for one in answered if one.question not in report.summary.left_out] or answered
    what = "mean change"
    if len(averaged) == 1:
        what = f"change for {summary_view.named([averaged[0].question])}"
    for where, gains in {
        "On repeated objects": [one.repeated_gain for one in averaged],
        "With changed and late labels": [
            one.revised or one.fresh_gain for one in averaged if any(q.revised for q in averaged)
        ],
    }.items():
        if (mean := mean_of(gain.value for gain in gains if gain)) is not None:
            found.append(f"{where} the {what} is {words.figure(mean, signed=True)}.")
    if needed := [one.objects_needed for one in answered if one.objects_needed]:
        objects = summary_view.spread(needed, "fresh object")
        found.append(f"To settle the open ones, each round needs about {objects}.")
    if changed := [one.question for one in answered if one.codebook_changes]:
        found.append(f"The codebook changed for {summary_view.named(changed)}.")
    return found


def _cautions(report: ComparisonReport, one: QuestionComparison) -> list[Block]:
    """Word a question's warnings so that others can share them."""
    warnings = _warnings(report, one)
    if one.verdict is None:
        hints = {UNDECLARED_SCALE: layout.TYPE_HINT, NO_COMMON_PANEL: _PANELS_HINT}
        warnings.append(words.spaced(_answer(report, one), hints.get(one.undefined or "", "")))
    else:
        warnings += _qualifications(one)
    notes = _left_out(report, one, "later objects")
    return [*(Paragraph(text, "warning") for text in warnings), *map(Caveat, notes)]


def _answer(report: ComparisonReport, one: QuestionComparison) -> str:
    if one.verdict is None:
        return f"No verdict: {one.undefined}."
    name = words.short_name(one.coefficient)
    text = _VERDICTS.get(one.verdict, one.kind.view.unconfirmed).format(
        margin=words.figure(report.margin), name=name
    )
    return words.spaced(text, *_qualifications(one))


def _qualifications(one: QuestionComparison) -> list[str]:
    found = []
    if one.memory and one.verdict not in ("memorised_only", "memory_effect"):
        found.append("Memory helped on the repeated objects, so go by the fresh ones.")
    if one.overlap and one.overlap.verdict != one.verdict and one.overlap.verdict in _OVERLAP:
        first, second = map(words.short_name, (one.coefficient, one.kind.measure.second))
        found.append(f"That is by {first}; {second} {_OVERLAP[one.overlap.verdict]} on them.")
    return found


def _other_ways(one: QuestionComparison) -> Paragraph:
    nearest = (
        f'Round "{one.nearest_round}" shares two reviewers with the later one. '
        if one.nearest_round
        else ""
    )
    return Paragraph(
        f"A change of reviewers moves agreement by itself. {nearest}".strip(),
        hint=_PANELS_HINT,
    )


def _table(report: ComparisonReport, one: QuestionComparison) -> list[Block]:
    sets, fresh = one.sets, "All" if one.undefined == FRESHNESS_UNKNOWN else "Fresh"
    rows = [
        *_rows("Repeated", sets["repeated_before"], sets["repeated_after"], one.repeated_gain),
        *_rows(fresh, sets["baseline"], sets["fresh"], one.fresh_gain),
    ]
    reasons = layout.reasons([found for found in sets.values() if found])
    caption = (
        f"{layout.headline_title(one, one.coefficient)}, with its interval underneath. {reasons}"
    )
    stressed = [position for position, row in enumerate(rows) if row[0] == fresh]
    table = Table(
        ["", "objects", "before", "after", "change"], rows, "lrrrr", stressed, caption.strip()
    )
    return [table] if rows else []


def _rows(
    name: str, before: MeasuredSet | None, after: MeasuredSet | None, gain: Difference | None
) -> list[list[str]]:
    if not before and not after:
        return []
    sizes = [f"{one.pairable if one else 0:,}" for one in (before, after)]
    values = [words.figure(one.value) if one else "–" for one in (before, after)]
    intervals = [words.interval(one.ci) if one else "" for one in (before, after)]
    values.append(words.figure(gain.value, signed=True) if gain else "–")
    intervals.append(words.interval(gain.ci, signed=True) if gain else "")
    first = [name, sizes[0] if name == "Repeated" else " → ".join(sizes), *values]
    return [first, ["", "", *intervals]] if any(intervals) else [first]


def _findings(report: ComparisonReport, one: QuestionComparison) -> list[str]:
    found = []
    baseline, fresh, gain = one.sets["baseline"], one.sets["fresh"], one.fresh_agreement_gain
    on_fresh = "" if one.undefined == FRESHNESS_UNKNOWN else " on fresh objects"
    if baseline and fresh and gain and gain.value is not None:
        before_after = baseline.agreement or 0, fresh.agreement or 0
        found.append(one.kind.view.agreement_change(on_fresh, *before_after, gain))
    if one.overlap and one.overlap.fresh_gain.value is not None:
        before, after = (one.overlap.sets[name] for name in ("baseline", "fresh"))
        found.append(
            f"{words.coefficient(one.kind.measure.second or '')}{on_fresh} went from "
            f"{words.figure(before.value if before else None)} "
            f"to {words.figure(after.value if after else None)}: "
            f"{words.with_interval(one.overlap.fresh_gain, signed=True)}."
        )
    if one.memory_gap and one.memory_gap.value is not None:
        gap = words.with_interval(one.memory_gap, signed=True)
        found.append(f"In the later round, repeated objects less fresh ones: {gap}.")
    if one.revised:
        gain_revised = words.with_interval(one.revised, signed=True)
        found.append(f"With changed and late labels, the fresh change is {gain_revised}.")
    if (confused := one.most_confused) and len(one.scale.categories) > 2:
        names = " / ".join(words.cut(name, 30) for name in confused.categories)
        share = words.percent(confused.share)
        found.append(f"Most confused{on_fresh}: {names} ({share} of disagreements).")
    if one.objects_needed:
        found.append(
            f"To see a change of {words.figure(one.change_sought)}, each round needs about "
            f"{one.objects_needed:,} fresh objects with this team."
        )
    return found


def _warnings(report: ComparisonReport, one: QuestionComparison) -> list[str]:
    warnings = []
    if report.all_reviewers and one.other_reviewers:
        warnings.append(
            "This compares two different teams, so a change may come from who labelled, "
            "not from what they learnt."
        )
    if one.partly_repeated:
        warnings.append(
            "Only some objects were repeated. If they were picked for being split, they would "
            "score higher a second time even with nothing learnt."
        )
    return warnings


def _left_out(report: ComparisonReport, one: QuestionComparison, objects: str = "") -> list[str]:
    notes = []
    if one.other_reviewers and not report.all_reviewers:
        who = words.reviewers(one.other_reviewers)
        notes.append(f"Left out, as not on the team in both rounds: {who}.")
    if one.left_out:
        objects = objects or words.count(one.left_out, "later object")
        notes.append(
            f"Left out, as neither fresh nor repeated: {objects} (seen in another round, quoted "
            "in the codebook, or with too few labels in one of the two)."
        )
    if report.options.interval != "score" and one.kind.has_kappa:
        notes.append(f"Comparisons always use the default interval, not {report.options.interval}.")
    return notes


def _next(report: ComparisonReport) -> list[Block]:
    stuck = [question for question in report.answered() if question.undefined == NO_COMMON_PANEL]
    if stuck and len({*stuck[0].common_reviewers, *stuck[0].other_reviewers}) < 2:
        return []
    if stuck and report.stored:
        rounds = stuck[0].better_rounds or (report.earlier, report.later, "--all-reviewers")
        return [Next("compare", *rounds, *layout.option_words(report.options))]
    return layout.next_command(report, "queue")


def follow_up_blocks(
    changes: Sequence[Change], boundaries: Sequence[DiscussedBoundary]
) -> list[Block]:
    """Tabulate the codebook changes and the discussed boundaries, where there are any."""
    blocks: list[Block] = []
    if changes:
        shown = sorted(changes, key=lambda change: change.kind == "examples")[:_MOST_ROWS]
        rest = len(changes) - len(shown)
        caption = f"{words.count(rest, 'more change')}." if rest else ""
        hint = caption and "annolab codebook diff lists all."
        blocks.append(replace(changes_table(shown, _TEXT_WIDTH), caption=caption, hint=hint))
    if boundaries:
        caption = (
            "How often two reviewers of a fresh object split between these categories, and the "
            "interval for the change in percentage points. "
            "A boundary discussed for being bad tends to look a little better next time anyway."
        )
        if cut := len(boundaries) > _MOST_ROWS:
            caption += " The most discussed are shown."
        headers = ["discussed", "rulings", "before", "after", "change", ""]
        rows = list(map(_row, boundaries[:_MOST_ROWS]))
        blocks.append(
            Table(headers, rows, "wrrrrl", caption=caption, hint="--json has more." if cut else "")
        )
    return blocks


def _row(one: DiscussedBoundary) -> list[str]:
    name = " / ".join(words.cut(category, 30) for category in one.categories)
    rates = ["–" if rate is None else words.percent(rate, 1) for rate in (one.before, one.after)]
    points = (100 * one.ci[0], 100 * one.ci[1]) if one.ci else None
    change = words.interval(points, 1, signed=True)
    return [name, f"{one.rulings:,}", *rates, change, _OUTCOMES[one.outcome]]


@question_charts.register
def _(one: QuestionComparison, report: Report[Any]) -> list[Figure]:
    fresh = "All" if one.undefined == FRESHNESS_UNKNOWN else "Fresh"
    titles = {
        "repeated_before": "Repeated, before",
        "repeated_after": "Repeated, after",
        "baseline": f"{fresh}, before",
        "fresh": f"{fresh}, after",
    }
    rows = [
        (title, found, title.endswith("after"))
        for name, title in titles.items()
        if (found := one.sets[name]) and found.value is not None
    ]
    return [Figure(forest(rows, report.options.target))] if len(rows) > 1 else []
