"""The screen of all rounds."""

from collections.abc import Sequence
from typing import Any

from annolab.core.kinds import kind_of
from annolab.core.options.analysis import AnalysisOptions
from annolab.features.rounds.compute import RoundQuestion, RoundRow, RoundsReport, unlike_means
from annolab.render import words
from annolab.render.blocks import INGEST_NEXT, Block, Caveat, Heading, Next, Paragraph, Table, view
from annolab.render.charts.figure import Figure, result_charts
from annolab.render.charts.intervals import trend
from annolab.study import layout, summary_view
from annolab.study.estimates import unmeasured_notes
from annolab.study.summary import Summary, mean_of, summarise
from annolab.study.summary_view import MEAN

_MOST_ROUNDS = 60
_Cell = tuple[RoundRow, RoundQuestion]
_MOST_CHARTED = 60
_MOST_COLUMNS = 5
_REVISED = "Figures are of the labels as first given; revised counts changed and late ones."
_NO_VERDICT = "Reviewers, objects and codebooks differ between rounds: compare judges a change."


@view.register
def _(report: RoundsReport) -> list[Block]:
    if not report.rounds:
        return [Paragraph("There are no labels yet.", "answer"), INGEST_NEXT]
    kinds = [kind_of(question.type) for row in report.rounds for question in row.questions]
    command = ["compare"] if len(report.rounds) > 1 else ["agreement", report.rounds[-1].name]
    then = Next(*command, *layout.option_words(report.options))
    gaps = map(Caveat, unmeasured_notes(one for row in report.rounds for one in row.unmeasured))
    if report.summarised:
        return [*_summary_blocks(report.rounds), *gaps, then]
    note = Caveat(layout.interval_note(report.options, report.interval, kinds))
    return [*rounds_blocks(report.rounds, report.level), *gaps, note, then]


def _summary_blocks(every: Sequence[RoundRow]) -> list[Block]:
    """Give each question a row and the last rounds a column each, and then list the rounds."""
    shown = every[-_MOST_COLUMNS:]
    summaries = {row.name: row.summary for row in every}
    # A question takes its place from its last figure, which a newcomer's round does not give.
    asked = [one.summary_row for row in every for one in row.questions]
    latest = {one.question: one for one in sorted(asked, key=lambda one: one.value is not None)}
    name = next(
        (row.name for row in every[::-1] if summaries[row.name].mean is not None), every[-1].name
    )
    key = summary_view.Key(one for row in shown for one in summaries[row.name].questions)
    columns = {
        words.round_name(row.name): {
            **{one.question: key.cell(one) for one in summaries[row.name].questions},
            MEAN: _mean(summaries[row.name]),
        }
        for row in shown
    }
    cut = f"The last {len(shown)} of {len(every):,} rounds." if len(shown) < len(every) else ""
    last = summaries[name]
    lead = words.spaced(summary_view.mean_sentence(last), summary_view.lowest_sentence(last))
    gaps = [
        (one.question, f"Undefined in {words.round_name(row.name)}: {one.kappa.undefined}.")
        for row in shown
        for one in row.questions
        if one.kappa.value is None
    ]
    return [
        Heading(layout.dotted(words.count(len(every), "round"), f"{len(latest):,} questions")),
        Paragraph(f"In {words.round_name(name)}: {lead[0].lower()}{lead[1:]}", "answer"),
        summary_view.table(summarise(latest.values()), columns, words.spaced(key.caption, cut)),
        _rounds_table(every),
        *layout.paragraph(["\n".join(summary_view.remarks(gaps, len(latest)))], "warning"),
        Caveat(f"{_NO_VERDICT}\n{summary_view.DETAIL_HINT}"),
    ]


def _mean(summary: Summary) -> str:
    return "–" if summary.mean is None else words.figure(summary.mean)


def _averaged(summary: Summary) -> str:
    """Say what a round's mean is of."""
    total = len(summary.questions)
    some = f"{total - len(summary.left_out):,} of {total:,}" if summary.left_out else f"{total:,}"
    return f"{some}, mixed measures" if summary.mixed else some


def _rounds_table(every: Sequence[RoundRow]) -> Table:
    rows = []
    for row in every[-_MOST_ROUNDS:]:
        summary = row.summary
        averaged = [one for one in row.questions if one.question not in summary.left_out]
        fresh = mean_of(one.fresh_kappa.value for one in averaged if one.fresh_kappa)
        revised = mean_of((one.revised or one.kappa).value for one in averaged)
        rows.append(
            [
                words.cut(row.name, 60),
                f"{row.objects:,}",
                f"{row.reviewers:,}",
                row.codebook or "",
                "unknown" if row.fresh is None else words.percent(row.fresh),
                _averaged(summary),
                _mean(summary),
                "" if fresh is None or row.fresh == 1 else words.figure(fresh),
                words.figure(revised) if any(one.revised for one in averaged) else "",
            ]
        )
    headers = [
        *("round", "objects", "reviewers", "codebook", "fresh"),
        *("questions", "mean", "on fresh", "revised"),
    ]
    empty = {header: not any(row[at] for row in rows) for at, header in enumerate(headers)}
    caption = words.spaced(unlike_means(every), "" if empty["revised"] else _REVISED)
    table = Table(headers, rows, "wrrlrrrrr", caption=caption).hiding(**empty)
    return layout.part_of(table, len(every), "round", hint="--json has them all.")


def means_in_words(rounds: Sequence[RoundRow]) -> str:
    """Give the last rounds' means in a sentence, and say if they are not of the same things."""
    shown, parts = rounds[-_MOST_COLUMNS:], []
    for row in shown:
        fresh = f" ({words.percent(row.fresh)} fresh)" if row.fresh not in (None, 1) else ""
        parts.append(f"{words.round_name(row.name)} {_mean(row.summary)}{fresh}")
    cut = f", the last {len(shown)} of {len(rounds):,}" if len(shown) < len(rounds) else ""
    return words.spaced(f"Means by round{cut}: {', '.join(parts)}.", unlike_means(shown))


def rounds_blocks(rounds: Sequence[RoundRow], level: float) -> list[Block]:
    """Give each question a sentence and a table of its rounds."""
    by_question: dict[str, list[_Cell]] = {}
    for row in rounds:
        for one in row.questions:
            by_question.setdefault(one.question, []).append((row, one))
    blocks: list[Block] = []
    for question, cells in by_question.items():
        named = question if len(by_question) > 1 else words.question_name(question)
        weights = {_weights(one) for _, one in cells if one.weights} or {""}
        title = weights.pop() if len(weights) == 1 else "weights differ between rounds"
        blocks.append(Heading(layout.dotted(words.count(len(cells), "round"), named, title)))
        blocks += [Paragraph(_answer(cells, level), "answer"), _table(cells, level)]
    return blocks


def _weights(one: RoundQuestion) -> str:
    named = layout.weights_title(one.weights or "identity")
    return named or ("unweighted" if kind_of(one.type).single else "")


def _title(one: RoundQuestion) -> str:
    title = words.coefficient(one.headline or "conger").replace("Exact", "exact")
    if one.weights in (None, "identity") or not kind_of(one.type).single:
        return title
    return f"{title} ({_weights(one)})"


def _answer(cells: Sequence[_Cell], level: float) -> str:
    (first_round, first), (last_round, last) = cells[0], cells[-1]
    title = _title(last)
    text = f"In {words.round_name(last_round.name)}, {layout.stated(title, last.kappa, level)}."
    if last.fresh is not None and last.fresh < 1:
        if last.fresh_kappa:
            text += f" On its fresh objects alone it is {words.with_interval(last.fresh_kappa)}."
        elif last.kappa.value is not None:
            text += " No object that counts was fresh, so memory may have helped."
    if len(cells) > 1 and first.kappa.value is not None:
        was = "it" if _title(first) == title else _title(first)
        name = words.round_name(first_round.name)
        text += f" In {name} {was} was {words.figure(first.kappa.value)}"
        if first_round.codebook != last_round.codebook:
            text += ", under another codebook, which can move it by itself"
        text += "."
    return text


def _objects(one: RoundQuestion) -> str:
    if one.counted and one.counted.objects < one.objects:
        return f"{one.counted.objects:,} of {one.objects:,}"
    return f"{one.objects:,}"


def _table(every: Sequence[_Cell], level: float) -> Table:
    cells = every[-_MOST_ROUNDS:]
    names = {words.short_name(one.headline) for _, one in cells if one.headline != "alpha"}
    short = " / ".join(sorted(names)) or "kappa"
    codebooks = any(row.codebook for row, _ in cells)
    revised = any(one.revised for _, one in cells)
    mixed = len({one.weights for _, one in cells if one.weights}) > 1
    rows = [
        [
            words.cut(row.name, 60),
            _objects(one),
            f"{one.counted.reviewers if one.counted and one.counted.objects else one.reviewers:,}",
            row.codebook or "",
            "unknown" if one.fresh is None else words.percent(one.fresh),
            words.figure(one.kappa.value, words.places_for(one.kappa))
            + (" α" if one.headline == "alpha" else ""),
            words.interval(one.kappa.ci, words.places_for(one.kappa)),
            words.figure(one.revised.value) if one.revised else "",
            _weights(one).removesuffix(" weights"),
        ]
        for row, one in cells
    ]
    headers = ["round", "objects", "reviewers", "codebook", "fresh", short]
    notes = [layout.reasons([one.kappa for _, one in cells])]
    if alphas := [kind_of(one.type) for _, one in cells if one.headline == "alpha"]:
        why = ", which leads where workloads are uneven" if all(k.single for k in alphas) else ""
        notes.append(f"α is Krippendorff's alpha{why}.")
    if any(" of " in row[1] for row in rows):
        notes.append("Only objects with two labels or more count.")
    if revised:
        notes.append(_REVISED)
    if len(cells) < len(every):
        notes.append(f"The last {len(cells)} of {len(every):,} rounds.")
    return Table(
        [*headers, layout.interval_header(level), "revised", "weights"],
        rows,
        "wrrlrrrrl",
        caption=words.spaced(*notes),
        hint="--json has them all." if len(cells) < len(every) else "",
    ).hiding(codebook=not codebooks, revised=not revised, weights=not mixed)


@result_charts.register
def _(result: RoundsReport) -> list[list[Figure]]:
    return [] if result.summarised else round_charts(result.rounds, result.options)


def round_charts(rounds: Sequence[RoundRow], options: AnalysisOptions) -> list[list[Figure]]:
    """Draw each question's kappa over the rounds."""
    charts = []
    for question in dict.fromkeys(
        question.question for row in rounds for question in row.questions
    ):
        cells = [(r.name, q) for r in rounds for q in r.questions if q.question == question]
        names, found = zip(*cells[-_MOST_CHARTED:], strict=True)
        series: dict[str, Any] = {"All objects": [one.kappa for one in found]}
        if any(one.fresh_kappa != one.kappa for one in found):
            series["Fresh objects only"] = [one.fresh_kappa for one in found]
        caption = f"Agreement in each round, with {words.confidence(options.level)} intervals."
        if len(series) > 1:
            caption += " A fresh object is one that no earlier round or codebook showed."
        measured = sum(one.kappa.value is not None for one in found)
        charts.append(
            [Figure(trend(names, series, options.target), caption)] if measured > 1 else []
        )
    return charts
