"""The overview of a round, as the report and the browser both show it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from markupsafe import Markup

import annolab.features.agreement.view
import annolab.features.categories.view
import annolab.features.compare.view
import annolab.features.judge.view
import annolab.features.pair.view
import annolab.features.pairs.view
import annolab.features.reviewers.view
import annolab.features.rounds.view  # noqa: F401  (they register the screens that a report shows)
from annolab.features.compare.compute import ComparisonReport
from annolab.features.gate.view import not_measured
from annolab.features.queue.compute import QueueFilter
from annolab.features.queue.page import entry_html
from annolab.features.queue.view import queue_blocks
from annolab.features.report.compute import Discussion, Findings
from annolab.ingest.record.view import reading_summary
from annolab.kinds.agreement import AgreementBasis
from annolab.render import words
from annolab.render.blocks import Caveat, Heading, Paragraph, Table, view
from annolab.render.html import Part, for_readers, illustrated, render
from annolab.render.html_text import joined, tag
from annolab.render.result import Result
from annolab.study import layout
from annolab.study.results import Report, Skipped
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


def findings_html(found: Findings) -> Markup:
    """Lead with the verdict, then the sections that have anything to say."""
    report = found.agreement
    said: set[str] = set()  # caveats
    drawn = partial(_results, said=said)
    sections = {
        "Round by round": drawn(found.rounds, headings=len(report.questions) > 1),
        "Repeated versus fresh objects": _comparison(found.comparison, said),
        "Agreement in this round": drawn(replace(report, methods=None), notes=True),
        **_people(found, said),
        "Categories and confused boundaries": drawn(found.categories),
        "Models as judges": drawn(found.judge, notes=True),
        "Objects to discuss": _each(found, _waiting),
        "Rulings": _each(found, _ruled),
        "Codebook changes": joined(drawn(one, headings=True) for one in found.codebook_changes),
        "Methods": _methods(found),
    }
    shown = [(f"part-{at}", *section) for at, section in enumerate(sections.items()) if section[1]]
    links = [Markup('<a href="#{}">{}</a>').format(key, title) for key, title, _ in shown]
    parts = [
        Markup('<section id="{}"><h2>{}</h2>{}</section>').format(*section) for section in shown
    ]
    verdicts = [_verdict(found, one) for one in report.questions]
    if found.unmeasured:
        text = f"This is not the whole round: {not_measured(found.unmeasured)}."
        verdicts.insert(0, tag("p", text, "warning"))
    page = [tag("h1", "Agreement report"), tag("p", subtitle(found), "subtitle"), *verdicts]
    return joined([*page, tag("nav", links, "contents"), *parts])


def subtitle(found: Findings) -> str:
    """Say what the report is of."""
    report = found.agreement
    options = report.options
    return layout.dotted(
        words.round_name(report.round_name),
        found.codebook and f"codebook {found.codebook}",
        "fresh objects only" * options.fresh,
        "revised labels" * options.revised,
        "part of the panel" * bool(options.reviewers or options.without),
        "names hidden" * found.anonymised,
    )


def _people(found: Findings, said: set[str]) -> dict[str, Markup]:
    if found.pair and len(found.pair.answered()) == len(found.agreement.answered()):
        return {"The two reviewers": _results(found.pair, said, headings=True)}
    return {
        "Pairs of reviewers": _results(found.pairs, said),
        "Reviewers": _results(found.reviewers, said),
    }


def _against_target(one: AgreementBasis) -> list[str]:
    if one.standing.withheld:
        return [layout.no_verdict(one, one.standing).text]
    return [_SIDES[one.standing.side]] if one.standing.side else []


def _verdict(found: Findings, one: AgreementBasis | Skipped) -> Markup:
    report = found.agreement
    title = layout.question_title(report, one)
    parts = [tag("h3", title)] * bool(title)
    if isinstance(one, Skipped):
        parts.append(tag("p", f"No figures for this question: {one.skipped}."))
        return tag("div", parts, "verdict")
    lead = _against_target(one)
    comparison = found.comparison
    for change in comparison.answered() if isinstance(comparison, ComparisonReport) else ():
        if change.question == one.question and change.verdict:
            lead = [_answer(comparison, change)]
    said = [*lead, _answer(replace(report, methods=None), one)]
    if found.judge:
        judged = (each for each in found.judge.answered() if each.question == one.question)
        said += [line for each in judged for line in _answer(found.judge, each).splitlines()]
    parts += [tag("p", said[0], "answer"), *(tag("p", text) for text in said[1:])]
    discussion = next(d for d in found.discussions if d.waiting.question == one.question)
    figures = {
        layout.headline_title(one, one.headline): words.figure(one.kappa.value),
        "objects": f"{one.counted.objects or one.objects:,}",
        "reviewers": f"{one.counted.reviewers or one.reviewers:,}",
        "split, with no ruling yet": f"{discussion.waiting.queued:,}",
    }
    tiles = [tag("div", [tag("b", value), tag("span", name)]) for name, value in figures.items()]
    return tag("div", [*parts, tag("div", tiles, "tiles")], "verdict")


def _answer(report: Any, one: object) -> str:
    """Return the sentence that leads a question's screen."""
    blocks = view(replace(report, questions=(one,)))
    return next(b.text for b in blocks if isinstance(b, Paragraph) and b.tone == "answer")


def _results(
    result: Result | None, said: set[str], *, headings: bool = False, notes: bool = False
) -> Markup:
    """Draw a command's screen, less what the page says once elsewhere."""
    if result is None:
        return Markup("")
    if isinstance(result, Report):
        if not result.answered():
            return Markup("")
        titles = [one.question for one in result.answered()] * (len(result.questions) > 1)
        answered = [one if notes else replace(one, notes=()) for one in result.answered()]
        parts = illustrated(replace(result, questions=tuple(answered)))
        # Codebook changes have a section of their own.
        parts = [p for p in parts if not (isinstance(p, Table) and "codebook change" in p.headers)]
        return render(_tidied(parts if headings else _retitled(parts, titles), said))
    parts = illustrated(result)
    return render(_tidied(parts if headings else _retitled(parts, []), said))


def _retitled(parts: Iterable[Part], titles: list[str]) -> Iterator[Part]:
    for part in parts:
        if not isinstance(part, Heading):
            yield part
        elif titles:
            yield Heading(titles.pop(0))


def _tidied(parts: Iterable[Part], said: set[str]) -> Iterator[Part]:
    """Leave out the hints, and the caveats that the page has `said` already."""
    for part in for_readers(parts):
        if not isinstance(part, Caveat):
            yield part
        elif new := [line for line in part.text.splitlines() if line not in said]:
            said.update(new)
            yield Caveat(" ".join(new))


def _comparison(comparison: ComparisonReport | str | None, said: set[str]) -> Markup:
    if isinstance(comparison, str):
        return tag("p", f"The rounds cannot be compared. {comparison}", "warning")
    return _results(comparison, said, headings=True, notes=True)


def _each(found: Findings, body: Callable[[Discussion], list[Markup]]) -> Markup:
    several = len(found.agreement.questions) > 1
    return joined(
        part
        for one in found.discussions
        if (parts := body(one))
        for part in [tag("h3", one.waiting.question)] * several + parts
    )


def _waiting(one: Discussion) -> list[Markup]:
    queue = one.waiting
    lead = render(for_readers(queue_blocks(queue, [], QueueFilter())))
    entries = [entry_html(entry, one.notes.get(entry.object_id, {})) for entry in queue.queue]
    return [lead, *entries, *_rest(len(entries), queue.queued)]


def _ruled(one: Discussion) -> list[Markup]:
    entries = [entry_html(entry, one.notes.get(entry.object_id, {})) for entry in one.ruled]
    return entries and [
        render(for_readers(tally_blocks(one.waiting.causes))),
        *entries,
        *_rest(len(entries), one.waiting.ruled),
    ]


def _rest(shown: int, total: int) -> list[Markup]:
    return [tag("p", f"The {shown:,} most split of {total:,}.", "note")] * (0 < shown < total)


def _methods(found: Findings) -> Markup:
    report = found.agreement
    parts = [tag("p", text) for text in (report.methods or "").split("\n\n") if text]
    for one in report.answered():
        kappa, title = one.kappa, layout.headline_title(one, one.headline)
        if kappa.value is not None and kappa.pa is not None and kappa.pe is not None:
            observed, chance, value = (
                words.figure(x, 4) for x in (kappa.pa, kappa.pe, kappa.value)
            )
            asked = f' for "{one.question}"' * (len(report.questions) > 1)
            text = (
                f"{title}{asked} = (observed − chance) / (1 − chance) = "
                f"({observed} − {chance}) / (1 − {chance}) = {value}"
            )
            parts.append(tag("p", text, "ruling"))
    receipt: Any = found.receipt
    if receipt and found.anonymised:
        # Files and columns are often named after reviewers, if only by an initial.
        text = f"Read {words.count(receipt.added, 'label')}; {receipt.skipped:,} were skipped."
        parts.append(tag("p", text, "note"))
    elif receipt:
        parts.append(tag("p", reading_summary(receipt), "note"))
    kinds = dict.fromkeys(one.kind.view.meaning for one in report.answered())
    return joined([*parts, tag("p", " ".join([*kinds, _READING]), "note")])
