"""The overview of a round, as the report and the browser both show it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from markupsafe import Markup

import annolab.features.categories.view
import annolab.features.compare.view
import annolab.features.judge.view
import annolab.features.pair.view
import annolab.features.pairs.view
import annolab.features.reviewers.view
import annolab.features.rounds.view  # noqa: F401  (they register the screens that a report shows)
from annolab.features.agreement.view import paper_table
from annolab.features.compare.compute import ComparisonReport
from annolab.features.gate.view import not_measured
from annolab.features.monitor.view import alarms_on
from annolab.features.queue.compute import QueueEntry, QueueFilter
from annolab.features.queue.page import entry_html
from annolab.features.queue.view import queue_blocks
from annolab.features.report.compute import Discussion, Findings
from annolab.features.rounds.compute import RoundsReport
from annolab.ingest.record.view import reading_summary
from annolab.kinds.agreement import AgreementBasis
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Heading, Paragraph, Table, view
from annolab.render.html import Part, for_readers, illustrated, render
from annolab.render.result import Result
from annolab.render.templates import fill
from annolab.study import layout
from annolab.study.results import Report, Skipped
from annolab.study.summary import SummarisedReport
from annolab.study.view import tally_blocks

_SIDES = {
    "above": "The reviewers agree well enough to meet the target.",
    "below": "The reviewers do not yet agree well enough to meet the target.",
    "unclear": "It is not yet clear whether the reviewers agree well enough to meet the target.",
}
_READING = (
    "An interval shows how far a figure could move on other objects of the same kind. "
    "Agreement is not correctness."
)


class _Verdict(NamedTuple):
    title: str
    sentences: list[str]
    figures: dict[str, str]  # empty for a question that was skipped


class _ObjectList(NamedTuple):
    question: str
    lead: Markup
    entries: list[Markup]
    total: int


def findings_html(found: Findings) -> Markup:
    """Lead with the verdict, then the sections that have anything to say."""
    report = found.agreement
    said: set[str] = set()  # the caveats so far
    drawn = partial(_result_html, said=said)
    results = {
        "Round by round": drawn(found.rounds, headings=len(report.questions) > 1),
        "Week by week": drawn(found.monitor, notes=True),
        "Repeated versus fresh objects": _comparison(found.comparison, said),
        "Agreement in this round": drawn(replace(report, methods=None), notes=True),
        **_people(found, said),
        "Categories and confused boundaries": drawn(found.categories),
        "Models as judges": drawn(found.judge, notes=True),
    }
    meanings = dict.fromkeys(question.kind.view.meaning for question in report.answered())
    return fill(
        "features/report/report.html",
        subtitle=_subtitle(found),
        unmeasured=not_measured(found.unmeasured) if found.unmeasured else "",
        verdicts=[_verdict(found, question) for question in report.questions],
        several=len(report.questions) > 1,
        results=results,
        waiting=[_waiting(discussion) for discussion in found.discussions],
        ruled=[_ruled(discussion) for discussion in found.discussions if discussion.ruled],
        codebook_changes=[drawn(change, headings=True) for change in found.codebook_changes],
        methods=report.methods,
        paper_table=render([paper_table(report)] if len(report.questions) > 1 else []),
        formulas=_formulas(found),
        notes=[_receipt_note(found), " ".join([*meanings, _READING])],
    )


def _subtitle(found: Findings) -> str:
    """Say what the report is of."""
    report = found.agreement
    options = report.options
    return layout.dotted(
        words.round_name(report.round_name),
        found.codebook and f"codebook {found.codebook}",
        "fresh objects only" if options.fresh else "",
        "revised labels" if options.revised else "",
        "part of the panel" if options.reviewers or options.without else "",
        "names hidden" if found.anonymised else "",
    )


def _people(found: Findings, said: set[str]) -> dict[str, Markup]:
    if found.pair and len(found.pair.answered()) == len(found.agreement.answered()):
        return {"The two reviewers": _result_html(found.pair, said, headings=True)}
    return {
        "Pairs of reviewers": _result_html(found.pairs, said),
        "Reviewers": _result_html(found.reviewers, said),
    }


def _against_target(one: AgreementBasis) -> list[str]:
    if one.standing.withheld:
        return [layout.no_verdict(one, one.standing).text]
    return [_SIDES[one.standing.side]] if one.standing.side else []


def _verdict(found: Findings, one: AgreementBasis | Skipped) -> _Verdict:
    report = found.agreement
    title = layout.question_title(report, one)
    if isinstance(one, Skipped):
        return _Verdict(title, [f"No figures for this question: {one.skipped}."], {})
    lead = _against_target(one)
    comparison = found.comparison
    for change in comparison.answered() if isinstance(comparison, ComparisonReport) else ():
        if change.question == one.question and change.verdict:
            lead = [_answer(comparison, change)]
    said = [*lead, _answer(replace(report, methods=None), one)]
    said += alarms_on(found.monitor, one.question)
    if found.judge:
        judged = (each for each in found.judge.answered() if each.question == one.question)
        said += [line for each in judged for line in _answer(found.judge, each).splitlines()]
    discussion = next(d for d in found.discussions if d.waiting.question == one.question)
    figures = {
        layout.headline_title(one, one.headline): words.figure(one.kappa.value),
        "objects": f"{one.counted.objects or one.objects:,}",
        "reviewers": f"{one.counted.reviewers or one.reviewers:,}",
        "split, with no ruling yet": f"{discussion.waiting.queued:,}",
    }
    return _Verdict(title, said, figures)


def _answer(report: Any, one: object) -> str:
    """Return the sentence that leads a question's screen."""
    blocks = view(replace(report, questions=(one,)))
    return next(b.text for b in blocks if isinstance(b, Paragraph) and b.tone == "answer")


def _result_html(
    result: Result | str | None, said: set[str], *, headings: bool = False, notes: bool = False
) -> Markup:
    """Draw a command's screen, less what the page says once elsewhere."""
    if result is None:
        return Markup("")
    if isinstance(result, str):  # why there is none
        return render([Paragraph(result, "warning")])
    if isinstance(result, SummarisedReport | RoundsReport):
        result = replace(result, in_detail=True)
    if isinstance(result, Report):
        if not result.answered():
            return Markup("")
        titles = (
            [question.question for question in result.answered()]
            if len(result.questions) > 1
            else []
        )
        answered = [
            question if notes else replace(question, notes=()) for question in result.answered()
        ]
        parts = illustrated(replace(result, questions=tuple(answered)))
        # Codebook changes have a section of their own.
        parts = [p for p in parts if not (isinstance(p, Table) and p.role == "codebook changes")]
        return render(_without_repeats(parts if headings else _retitled(parts, titles), said))
    parts = illustrated(result)
    return render(_without_repeats(parts if headings else _retitled(parts, []), said))


def _retitled(parts: Iterable[Part], titles: list[str]) -> Iterator[Part]:
    for part in parts:
        if not isinstance(part, Heading):
            yield part
        elif titles:
            yield Heading(titles.pop(0))


def _without_repeats(parts: Iterable[Part], said: set[str]) -> Iterator[Part]:
    """Leave out the hints, and the caveats that the page has `said` already."""
    for part in for_readers(parts):
        if not isinstance(part, Caveat):
            yield part
        elif new := [line for line in part.text.splitlines() if line not in said]:
            said.update(new)
            yield Caveat(" ".join(new))


def _comparison(comparison: ComparisonReport | str | None, said: set[str]) -> Markup:
    if isinstance(comparison, str):
        return render([Paragraph(f"The rounds cannot be compared. {comparison}", "warning")])
    return _result_html(comparison, said, headings=True, notes=True)


def _waiting(one: Discussion) -> _ObjectList:
    queue = one.waiting
    return _object_list(one, queue_blocks(queue, [], QueueFilter()), queue.queue, queue.queued)


def _ruled(one: Discussion) -> _ObjectList:
    return _object_list(one, tally_blocks(one.waiting.causes), one.ruled, one.waiting.ruled)


def _object_list(
    one: Discussion, lead: list[Block], entries: Sequence[QueueEntry], total: int
) -> _ObjectList:
    drawn = [entry_html(entry, one.notes.get(entry.object_id, {})) for entry in entries]
    return _ObjectList(one.waiting.question, render(for_readers(lead)), drawn, total)


def _formulas(found: Findings) -> list[str]:
    """Work out each question's headline figure from observed and chance agreement."""
    report, formulas = found.agreement, []
    for question in report.answered():
        kappa, title = question.kappa, layout.headline_title(question, question.headline)
        if kappa.value is None or kappa.pa is None or kappa.pe is None:
            continue
        observed, chance, value = (words.figure(x, 4) for x in (kappa.pa, kappa.pe, kappa.value))
        asked = f' for "{question.question}"' if len(report.questions) > 1 else ""
        formulas.append(
            f"{title}{asked} = (observed − chance) / (1 − chance) = "
            f"({observed} − {chance}) / (1 − {chance}) = {value}"
        )
    return formulas


def _receipt_note(found: Findings) -> str:
    receipt: Any = found.receipt
    if not receipt:
        return ""
    if found.anonymised:
        # Files and columns are often named after reviewers, if only by an initial.
        return f"Read {words.count(receipt.added, 'label')}; {receipt.skipped:,} were skipped."
    return reading_summary(receipt)
