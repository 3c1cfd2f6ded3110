"""The overview of a round, as the report and the browser both show it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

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
from annolab.features.queue.compute import QueueEntry, QueueFilter
from annolab.features.queue.page import entry_html
from annolab.features.queue.view import queue_blocks
from annolab.features.report.compute import Discussion, Findings
from annolab.features.report.first_page import first_page
from annolab.ingest.record.view import reading_summary
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Heading, Paragraph, Table, view
from annolab.render.charts.figure import joined
from annolab.render.html import Part, for_readers, illustrated, render
from annolab.render.links import anchor, link
from annolab.render.result import Result
from annolab.render.templates import fill
from annolab.study import layout
from annolab.study.results import Report
from annolab.study.rulings import Causes
from annolab.study.summary_view import DETAIL_HINT
from annolab.study.view import tally_blocks


def findings_html(found: Findings, *, brief: bool = False, folded: bool = False) -> Markup:
    """Follow the first page with the detail. Several questions have tables, and a fold each."""
    with words.on_page():
        if brief:
            return first_page(found)
        report, questions = found.agreement, {}
        if len(report.questions) > 1:
            sections = _across_questions(found)
            names = (one.question for one in report.answered())
            questions = {words.cut(name, 60): _detail(found.only(name)) for name in names}
        else:
            sections = _detail(found.only(report.questions[0].question), course_charted=True)
        changes = (_drawn(change, set(), headings=True) for change in found.codebook_changes)
        return fill(
            "features/report/report.html",
            first_page=first_page(found),
            sections=sections | {"Codebook changes": joined(changes), "Methods": _methods(found)},
            questions=questions,
            folded=folded,
        )


def _across_questions(found: Findings) -> dict[str, Markup]:
    said = {DETAIL_HINT}
    return {
        "Round by round": _drawn(found.rounds, said),
        "Repeated versus fresh objects": _comparison(found.comparison, said),
        "Reviewers": _drawn(found.reviewers, said),
        "Splits and rulings": render(for_readers(_splits(found))),
    }


def _detail(found: Findings, *, course_charted: bool = False) -> dict[str, Markup]:
    """Draw the sections of one question. The first page may have its chart of the rounds."""
    said: set[str] = set()  # the caveats so far
    drawn = partial(_drawn, said=said)
    course = found.rounds if found.rounds and found.rounds.rounds else None
    categorised = any(one.scale.categories for one in found.categories.answered())
    sections = {
        "Round by round": drawn(course, charts=not course_charted),
        "Week by week": drawn(found.monitor, notes=True),
        "Repeated versus fresh objects": _comparison(found.comparison, said),
        "Agreement in this round": drawn(replace(found.agreement, methods=None), notes=True),
    }
    if found.pair and found.pair.answered():
        sections["The two reviewers"] = drawn(found.pair, headings=True)
    else:
        sections |= {"Pairs of reviewers": drawn(found.pairs), "Reviewers": drawn(found.reviewers)}
    return sections | {
        "Categories and confused boundaries": drawn(found.categories if categorised else None),
        "Models as judges": drawn(found.judge, notes=True),
        "Objects to discuss": joined(map(_waiting, found.discussions)),
        "Rulings": joined(_ruled(one) for one in found.discussions if one.ruled),
    }


def _drawn(
    result: Result | str | None,
    said: set[str],
    *,
    headings: bool = False,
    notes: bool = False,
    charts: bool = True,
) -> Markup:
    """Draw a command's screen, less what the page says elsewhere."""
    if result is None or (isinstance(result, Report) and not result.answered()):
        return Markup("")
    if isinstance(result, str):  # why there is none
        return render([Paragraph(result, "warning")])
    if isinstance(result, Report) and not notes:
        bare = tuple(replace(question, notes=()) for question in result.answered())
        result = replace(result, questions=bare)
    parts: list[Part] = []
    for part in for_readers(illustrated(result) if charts else view(result)):
        if isinstance(part, Caveat):
            new = [line for line in part.text.splitlines() if line not in said]
            said.update(new)
            parts += layout.paragraph(new, "note")
        elif (
            isinstance(part, Table)
            and part.role == "codebook changes"
            and isinstance(result, Report)
        ):
            continue  # they have a section of their own
        elif headings or not isinstance(part, Heading):
            parts.append(part)
    return render(parts)


def _comparison(comparison: ComparisonReport | str | None, said: set[str]) -> Markup:
    if isinstance(comparison, str):
        return render([Paragraph(f"The rounds cannot be compared. {comparison}", "warning")])
    return _drawn(comparison, said, headings=True, notes=True)


def _splits(found: Findings) -> list[Block]:
    """Count each question's splits, and name its most confused categories."""
    confused = {one.question: one.boundaries[:1] for one in found.categories.answered()}
    queues = sorted((one.waiting for one in found.discussions), key=lambda queue: -queue.split)
    rows = [
        [
            words.cut(queue.question, 60),
            anchor(f"{queue.split:,}", link(queue.question)),
            f"{queue.ruled:,}",
            "".join(
                f"{' / '.join(words.cut(name, 60) for name in one.categories)} ({one.objects:,})"
                for one in confused[queue.question]
            ),
        ]
        for queue in queues
    ]
    table = Table(["question", "split", "ruled", "most confused (objects)"], rows, "wrrw")
    return [table, *tally_blocks(sum((queue.causes for queue in queues), Causes()))]


def _waiting(one: Discussion) -> Markup:
    queue = one.waiting
    return _objects(one, queue_blocks(queue, [], QueueFilter()), queue.queue, queue.queued)


def _ruled(one: Discussion) -> Markup:
    return _objects(one, tally_blocks(one.waiting.causes), one.ruled, one.waiting.ruled)


def _objects(
    one: Discussion, lead: list[Block], entries: Sequence[QueueEntry], total: int
) -> Markup:
    drawn = [entry_html(entry, one.notes.get(entry.object_id, {})) for entry in entries]
    rest = f"The {len(entries):,} most split of {total:,}." if 0 < len(entries) < total else ""
    return joined([render(for_readers(lead)), *drawn, render(layout.paragraph([rest], "note"))])


def _methods(found: Findings) -> Markup:
    report = found.agreement
    blocks = layout.paragraph([report.methods or ""])
    if report.methods and len(report.questions) > 1:
        blocks.append(paper_table(report))
    blocks += layout.paragraph(["\n".join(_formulas(found))], "note")
    return render(blocks + layout.paragraph([_receipt_note(found)], "note"))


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
