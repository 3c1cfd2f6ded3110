"""The panel's screen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from annolab.features.agreement.compute import AgreementReport, AnyAgreement
from annolab.kinds.agreement import Part
from annolab.kinds.category.measure import QuestionAgreement
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Heading, Paragraph, Table, view
from annolab.stats.coefficients import NOTHING_SHARED
from annolab.study import layout
from annolab.study.results import Report, Skipped

_MOST_CATEGORIES = 8
_UNEVEN = (
    "Alpha leads where workloads are uneven: Conger's kappa counts every reviewer alike in its "
    "chance term, however few labels they gave."
)
_MOST_PARTS = 40
_NOTICEABLE = 0.05
_SOURCES = {
    "option": "Categories",
    "ingest": "Categories",
    "codebook": "Categories, from the codebook",
    "inferred": "Categories, inferred from the labels",
}


@view.register
def _(report: AgreementReport) -> list[Block]:
    if report.methods is not None:
        return _for_a_paper(report, report.methods)

    def body(one: AnyAgreement) -> list[Block]:
        blocks = agreement_blocks(report, one)
        blocks += _breakdowns(report, one)
        return blocks + _steps(one)

    many = any(one.counted.reviewers > 2 for one in report.answered())
    return layout.screen(report, body, layout.next_command(report, "pairs" if many else "queue"))


def _steps(one: AnyAgreement) -> list[Block]:
    if one.explanation is None:
        return []
    from annolab.kinds import compound
    from annolab.kinds.category import arithmetic_view as arithmetic

    if isinstance(one, QuestionAgreement):
        return arithmetic.arithmetic_blocks(one, one.explanation)
    return compound.steps(one, one.explanation)


def agreement_blocks(report: Report[Any], one: AnyAgreement) -> list[Block]:
    """Lead with the headline coefficient, then percent agreement and what helps to read them."""
    if not one.pairable:
        own = layout.own_pass_blocks(one.own_passes, report.level)
        return own or [Paragraph(f"Agreement is undefined: {NOTHING_SHARED}.", "answer")]
    opening: list[Block] = [Paragraph(_answer(report, one), "answer")]
    if one.standing.withheld:
        opening.append(layout.no_verdict(one, one.standing))
    opening += layout.revised_note(one.kappa, one.revised)
    if not isinstance(one, QuestionAgreement):
        from annolab.kinds import compound

        return [*opening, *compound.figures(report, one), *_groups(report, one)]
    every = report.options.all_coefficients or one.explanation is not None
    return [
        *opening,
        *([_table(report, one, words.places_for(one.kappa))] if every else []),
        Paragraph(
            words.spaced(_percent(one), layout.unanimity(one, one.unanimous), _weighted(one))
        ),
        *layout.paragraph([_paradox(one)], "warning"),
        Paragraph(_categories(one), "note"),
        *([Caveat(_UNEVEN)] if one.headline == "alpha" else []),
        *_groups(report, one),
    ]


def _for_a_paper(report: AgreementReport, methods: str) -> list[Block]:
    blocks: list[Block] = [*map(Paragraph, methods.split("\n\n"))]
    for one in (one for one in report.answered() if one.pairable):
        blocks += [Heading(one.question)] * (len(report.questions) > 1)
        if isinstance(one, QuestionAgreement):
            blocks.append(_table(report, one, places=3, for_paper=True))
        else:
            from annolab.kinds import compound

            blocks.append(compound.table(report, one, places=3))
        blocks += _breakdowns(report, one)
        blocks += layout.paragraph(one.notes, "note")
    for other in report.questions:
        if isinstance(other, Skipped) or not other.pairable:
            reason = other.skipped if isinstance(other, Skipped) else NOTHING_SHARED
            blocks.append(
                Paragraph(words.sentence(f'"{other.question}" is left out: {reason}'), "warning")
            )
    return blocks


def _answer(report: Report[Any], one: AnyAgreement) -> str:
    title = layout.headline_title(one, one.headline)
    target, side = one.standing.target, one.standing.side
    # A bound that rounds to the target would seem to contradict the sentence.
    close = any(round(bound, 2) == target for bound in one.kappa.ci or ())
    stated = layout.stated(title, one.kappa, report.level, 3 * close)
    if side is None:
        return f"{stated}."
    if side == "unclear":
        return f"{stated}. It could be on either side of the target of {words.figure(target)}."
    return f"{stated}, clearly {side} the target of {words.figure(target)}."


def _table(
    report: Report[Any], one: QuestionAgreement, places: int, *, for_paper: bool = False
) -> Table:
    names = sorted(one.coefficients, key=lambda name: (name != one.headline, name == "percent"))
    classic = one.classic if for_paper else None
    estimates = [one.coefficients[name] for name in names]
    rows = [
        [
            layout.coefficient_title(one, name),
            words.figure(found.value, places),
            words.interval(found.ci, places),
            *([words.interval(classic[name].ci, places)] if classic else []),
            "" if found.pa is None else words.figure(found.pa, places),
            "" if found.pe is None or name == "percent" else words.figure(found.pe, places),
        ]
        for name, found in zip(names, estimates, strict=True)
    ]
    intervals = [layout.interval_header(report.level), *(["classic"] if classic else [])]
    headers = ["coefficient", "value", *intervals, "observed", "chance"]
    align = "l" + "r" * (len(headers) - 1)
    return Table(headers, rows, align, stressed=[0], caption=layout.reasons(estimates))


def _percent(one: QuestionAgreement) -> str:
    title = layout.coefficient_title(one, "percent")
    return f"{title} is {words.percent(one.coefficients['percent'].value)}."


def _weighted(one: QuestionAgreement) -> str:
    if not one.weighted or one.standing.withheld:
        return ""
    figures = [f"{words.with_interval(found)} {name}" for name, found in one.weighted.items()]
    return f"With credit for near misses: {', '.join(figures)}."


def _paradox(one: QuestionAgreement) -> str:
    agreement = one.coefficients["percent"].value
    return (
        layout.paradox(one.shares, agreement, one.kappa)
        if one.paradox and not one.standing.withheld
        else ""
    )


def _categories(one: QuestionAgreement) -> str:
    scale = one.scale
    names = list(scale.categories)
    if scale.values is None or len(names) > _MOST_CATEGORIES:
        names.sort(key=lambda name: -one.shares[name])
    shown = [f"{words.cut(n, 30)} ({words.percent(one.shares[n])})" for n in names]
    rest = f" and {len(names) - _MOST_CATEGORIES:,} more" if names[_MOST_CATEGORIES:] else ""
    text = f"{_SOURCES[scale.source]}: {', '.join(shown[:_MOST_CATEGORIES])}{rest}."
    if scale.order and (one.weighted or one.weights != "identity"):
        text += f" Order: {scale.order}."
    return text


def _groups(report: Report[Any], one: AnyAgreement) -> list[Block]:
    if one.groups is None:
        return []
    groups = words.count(one.groups, "group")
    if report.interval == "classic" and one.type != "spans":
        return [Caveat(f"Classic intervals ignore that the objects come in {groups}.")]
    return [Caveat(f"Intervals allow for the objects coming in {groups}.")]


def _breakdowns(report: AgreementReport, one: AnyAgreement) -> list[Block]:
    blocks: list[Block] = []
    if one.by_round:
        rounds = [replace(p, value=words.round_name(str(p.value))) for p in one.by_round]
        blocks += _parts(report, one, "round", rounds)
        blocks += layout.paragraph([_pooling(one, one.by_round)], "warning")
    return blocks + (_parts(report, one, str(report.by), one.by) if one.by else [])


def _pooling(one: AnyAgreement, rounds: Sequence[Part]) -> str:
    values = [part.kappa.value for part in rounds if part.kappa.value is not None]
    if not values or one.kappa.value is None or one.kappa.value <= max(values) + _NOTICEABLE:
        return ""
    return (
        "The pooled figure is above every round's own. The rounds differ in their mix of "
        "categories, and pooling counts that as agreement, so report the rounds' figures too."
    )


def _parts(
    report: AgreementReport, one: AnyAgreement, by: str, parts: Sequence[Part]
) -> list[Block]:
    shown, observed, name = parts[:_MOST_PARTS], one.type != "spans", parts[0].coefficient
    notes = [
        layout.reasons([part.kappa for part in shown]),
        "Alpha stands in for kappa because workloads are uneven in some." * (name != one.headline),
        f"{len(shown)} of {len(parts):,}; --json lists them all." * (len(shown) < len(parts)),
    ]
    rows = [
        [
            words.cut(part.value or "(none)", 60),
            f"{part.objects:,}",
            f"{part.reviewers:,}",
            *[words.percent(part.agreement)] * observed,
            words.figure(part.kappa.value, words.places_for(part.kappa)),
            words.interval(part.kappa.ci, words.places_for(part.kappa)),
        ]
        for part in shown
    ]
    headers = [by, "objects", "reviewers", *["agreement"] * observed, words.short_name(name)]
    table = Table(
        [*headers, layout.interval_header(report.level)],
        rows,
        "l" + "r" * len(headers),
        caption=words.spaced(*notes),
    )
    return [Paragraph(_parts_answer(by, parts), "answer"), table]


def _parts_answer(by: str, parts: Sequence[Part]) -> str:
    measured = [(part.kappa.value, part) for part in parts if part.kappa.value is not None]
    if len(measured) < 2:
        return f"By {by}:"
    ends = (end(measured, key=lambda each: each[0]) for end in (min, max))
    low, high = (f"{words.figure(x)} ({words.cut(part.value or 'none', 30)})" for x, part in ends)
    return f"By {by}, it runs from {low} to {high}."
