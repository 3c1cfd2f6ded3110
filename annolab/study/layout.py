"""The frame that every analysis's screen shares: headings, closing notes and the next command."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import singledispatch
from typing import Any, TypeVar

from annolab.core.kinds import Kind
from annolab.core.options.analysis import ON_SCREEN, AnalysisOptions
from annolab.core.text import shell_word
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Heading, Next, Paragraph, Table, Tone
from annolab.render.charts.figure import Figure, result_charts
from annolab.stats.estimates import Estimate
from annolab.study.own_pass import OwnPass
from annolab.study.results import Basis, Counts, Q, Report, Skipped
from annolab.study.scale import may_be_scores
from annolab.study.target import REMEMBERED, Standing

T = TypeVar("T")
_FEW_LABELS = 5
REVISED_HINT = "--revised counts changed and late labels."
TYPE_HINT = "Say which: --type QUESTION=ordinal or QUESTION=nominal."
MORE_HINT = "--top N or --all lists more."
FLAG_CAVEAT = "A flag does not say who is right."
_WEIGHTS = {"krippendorff": "Krippendorff's ordinal metric", "masi": "multi-label"}
MOST_BARS = 20
_INFLATED = "Edits made once the split is known inflate kappa."


def screen(
    report: Report[Q],
    body: Callable[[Q], list[Block]],
    then: Sequence[Block] = (),
    *,
    title: Callable[[Q], str] | None = None,
    intervals: bool = True,
) -> list[Block]:
    """Give each question a heading, its `body` and its notes, and close with `then`."""
    blocks: list[Block] = []
    for one in report.questions:
        if isinstance(one, Skipped):
            blocks.append(Heading(dotted(round_title(report), one.question)))
            blocks.append(
                Paragraph(words.sentence(f"no figures for this question: {one.skipped}"), "warning")
            )
            continue
        blocks.append(Heading(title(one) if title else heading(report, one)))
        blocks += body(one)
        blocks += singles_caveat(one) if title is None else []
        blocks += paragraph(one.notes, "note")
    caveats = [block.text for block in blocks if isinstance(block, Caveat)]
    blocks = [block for block in blocks if not isinstance(block, Caveat)]
    if intervals and any(question.pairable for question in report.answered()):
        kinds = [question.kind for question in report.answered()]
        caveats.append(interval_note(report.options, report.interval, kinds))
    if caveats:
        blocks.append(Caveat("\n".join(dict.fromkeys(caveats))))
    return [*blocks, *then]


def dotted(*parts: str | None) -> str:
    """Join the parts of a heading."""
    return " · ".join(filter(None, parts))


def round_title(report: Report[Any]) -> str:
    """Name the round, or the rounds that were pooled."""
    names = report.round_names
    if len(names) > 3:
        return f"{len(names)} rounds pooled"
    return words.round_name(report.round_name) if report.stored or len(names) > 1 else ""


def question_title(report: Report[Any], one: Basis | Skipped) -> str:
    """Name the question, unless it is the only one and has no name of its own."""
    return one.question if len(report.questions) > 1 else words.question_name(one.question)


def heading(report: Report[Any], one: Basis) -> str:
    """Say what a question's figures rest on."""
    noun, counted = "fresh object" if report.options.fresh else "object", one.counted
    if not counted.objects:
        counted = Counts(objects=one.objects, reviewers=one.reviewers, labels=one.labels)
    objects = words.count(counted.objects, noun)
    if counted.objects < one.objects:
        objects = f"{counted.objects:,} of {words.count(one.objects, noun)}"
    return dotted(
        round_title(report),
        question_title(report, one),
        objects,
        words.count(counted.reviewers, "reviewer"),
        words.count(counted.labels, "revised label" if report.options.revised else "label"),
        weights_of(one),
    )


def singles_caveat(one: Basis) -> list[Block]:
    """Say what became of the objects with one label, if there are any."""
    if not 0 < one.pairable < one.objects:
        return []
    if one.counted.objects == one.objects:
        return [Caveat("Objects with one label count towards chance agreement, as in irrCAC.")]
    return [Caveat("Only objects with two labels or more count.")]


def weights_title(weights: str) -> str:
    """Name the weights, or nothing if there are none."""
    return "" if weights == "identity" else _WEIGHTS.get(weights, f"{weights} weights")


def weights_of(one: Basis) -> str:
    """Name a question's weights, and say so if it could have some and has none."""
    return weights_title(one.weights) or ("unweighted" if one.kind.single else "")


def coefficient_title(one: Basis, name: str) -> str:
    """Name a coefficient as it is known for this number of reviewers and these weights."""
    # Cohen's kappa leaves out the objects that only one of the two labelled; Conger's need not.
    reviewers = one.counted.reviewers if one.pairable == one.counted.objects else 0
    return words.coefficient(name, reviewers=reviewers, weighted=one.weights != "identity")


def headline_title(one: Basis, name: str) -> str:
    """Name a coefficient, with its weights wherever they could make a difference."""
    title = coefficient_title(one, name)
    if not one.kind.single or len(one.scale.categories) < 3:
        return title
    if one.weights != "identity" or one.scale.ordinal or one.kind.ordered:
        return f"{title} ({weights_of(one)})"
    return title


def no_verdict(one: Basis, standing: Standing) -> Paragraph:
    """Say why a figure is not judged against its target, and what would settle it."""
    text = f"No verdict: {standing.withheld}."
    if standing.withheld == REMEMBERED:
        if standing.fresh is None:
            return Paragraph(f"{text} None is fresh.", "warning")
        fresh = f"On the fresh ones it is {words.with_interval(standing.fresh)}."
        return Paragraph(f"{text} {fresh}", "warning", brief=text)
    if standing.within_pairs is not None:
        hint = "Share the objects out at random, or give --reviewers."
        within = f"Within pairs it is {words.figure(standing.within_pairs)}."
        return Paragraph(f"{text} {within}", "warning", hint, brief=f"{text} {hint}")
    if standing.linear is None:
        return Paragraph(text, "warning", "List them from lowest to highest: --categories A,B,C.")
    linear = f"With linear weights it is {words.with_interval(standing.linear)}."
    return Paragraph(f"{text} {linear}", "warning", type_hint(one), brief=f"{text} {TYPE_HINT}")


def type_hint(one: Basis) -> str:
    """Say how to declare whether a question is a scale."""
    name = words.question_name(one.question)
    kinds = "numeric" if may_be_scores(one.scale) else "ordinal", "nominal"
    scale, nominal = (shell_word(f"{name}={kind}" if name else kind) for kind in kinds)
    return f"Say which: --type {scale} or --type {nominal}."


def own_pass_blocks(passes: Sequence[OwnPass], level: float) -> list[Block]:
    """Give each reviewer's agreement with their own earlier labels."""
    lines = []
    for one in passes:
        title = words.coefficient(one.coefficient, reviewers=2)
        if one.coefficient == "conger":
            title += f" ({weights_title(one.weights) or 'unweighted'})"
        lines.append(
            f"{words.reviewers([one.reviewer], opening=True)} in {words.round_name(one.earlier)} "
            f"and again in {words.round_name(one.later)}, on {words.count(one.objects, 'object')}: "
            f"{stated(title, one.kappa, level)}."
        )
    caveat = Caveat("Agreement with one's own earlier pass shows consistency, and may be memory.")
    return [Paragraph("\n".join(lines), "answer"), caveat] if lines else []


def interval_note(options: AnalysisOptions, method: str, kinds: Sequence[Kind[Any]]) -> str:
    """Name the method behind the intervals. Kinds with no kappa or alpha have their own."""
    texts = {
        "bootstrap": f"by resampling, {options.samples:,} samples, seed {options.seed}.",
        "jackknife": "by leaving out each object in turn.",
        "classic": "classic F intervals.",
    }
    own: dict[str, set[str]] = {}
    for kind in kinds:
        if not kind.has_kappa:
            own.setdefault(texts[kind.interval_method(method)], set()).add(kind.figure)
    notes = [f"For {words.listed(sorted(figures))}: {text}" for text, figures in own.items()]
    if not own or any(kind.has_kappa for kind in kinds):
        usual = words.interval_method(
            method, options.level, samples=options.samples, seed=options.seed
        )
        return words.spaced(usual, *notes)
    opening = f"Intervals: {words.confidence(options.level)}"
    return f"{opening}, {next(iter(own))}" if len(own) == 1 else words.spaced(f"{opening}.", *notes)


def unanimity(one: Basis, unanimous: int) -> str:
    """Say on how many objects everyone gave the same answer."""
    share = words.percent(unanimous / one.pairable)
    return f"Unanimous on {unanimous:,} of {words.count(one.pairable, 'object')} ({share})."


def paradox(shares: Mapping[str, float], agreement: float | None, kappa: Estimate) -> str:
    """Explain, with the user's numbers, why high agreement gives a low kappa."""
    commonest = max(shares, key=shares.__getitem__)
    return (
        f"The kappa paradox: agreement is {words.percent(agreement)}, yet kappa is "
        f'{words.figure(kappa.value)}. "{words.cut(commonest, 40)}" takes '
        f"{words.percent(shares[commonest])} of the labels, so chance alone would give "
        f"{words.percent(kappa.pe)}, and kappa credits only the rest. To raise it, work on the "
        "rarer categories."
    )


def too_rare(one: Basis, labels: int) -> bool:
    """Say whether a category has too few labels for its kappa to be shown.

    Where workloads differ, the kappa of a handful of labels says only who gave them: one stray
    tick is far below zero from a busy reviewer, and far above from an occasional one.
    """
    counted = one.counted
    return 0 < labels < _FEW_LABELS and counted.labels < counted.objects * counted.reviewers


def category_row(
    one: Basis,
    name: str,
    labels: int,
    share: float | None,
    agreement: float | None,
    kappa: Estimate,
    places: int = 0,
) -> list[str]:
    """Format a category's figures, with its kappa and interval last."""
    return [
        words.cut(name, 60),
        f"{labels:,}",
        words.percent(share),
        "" if agreement is None else words.percent(agreement),
        *(["too rare", ""] if too_rare(one, labels) else estimate_cells(kappa, places)),
    ]


def estimate_cells(found: Estimate, places: int = 0) -> list[str]:
    """Format a figure and its interval, by default to as many places as that needs."""
    places = places or words.places_for(found)
    return [words.figure(found.value, places), words.interval(found.ci, places)]


def interval_header(level: float) -> str:
    """Head a column of intervals."""
    return f"{words.confidence(level)} interval"


def stated(title: str, estimate: Estimate, level: float, places: int = 0) -> str:
    """State a coefficient as a clause, with the reason for whatever it lacks."""
    if estimate.value is None:
        return f"{title} is undefined: {estimate.undefined}"
    lacking = f", with no interval: {estimate.no_interval}" if estimate.ci is None else ""
    return f"{title} is {words.in_sentence(estimate, level, places)}{lacking}"


def revised_note(blind: Estimate, revised: Estimate | None) -> list[Block]:
    """Put the figure with changed and late labels beside the blind one."""
    if revised is None:
        return []
    text = (
        f"As first given: {words.with_interval(blind)}. With changed and late labels: "
        f"{words.with_interval(revised)}. {_INFLATED}"
    )
    brief = f"Revised counts changed and late labels. {_INFLATED}"
    return [Paragraph(text, hint=REVISED_HINT, brief=brief)]


def reasons(estimates: Sequence[Estimate]) -> str:
    """Explain each kind of gap in a column of estimates, once."""
    gaps = (
        f"Undefined: {one.undefined}." if one.undefined else words.sentence(one.no_interval or "")
        for one in estimates
        if one.ci is None
    )
    return " ".join(dict.fromkeys(gaps))


def paragraph(sentences: Sequence[str], tone: Tone = "plain", hint: str = "") -> list[Block]:
    """Make one paragraph of some sentences, or none of none."""
    text = words.spaced(*sentences)
    return [Paragraph(text, tone, hint)] if text else []


def first_rows(entries: Sequence[T], top: int | None, most: int = ON_SCREEN) -> Sequence[T]:
    """Return the first `top` entries, or a screenful if `top` is not given."""
    return entries[: most if top is None else top]


def most_used(entries: Sequence[T], uses: Callable[[T], float], top: int | None) -> list[T]:
    """Cap a list of categories to the most used, in their own order."""
    by_use = sorted(range(len(entries)), key=lambda at: -uses(entries[at]))
    return [entries[at] for at in sorted(first_rows(by_use, top))]


def commonest(shares: Mapping[str, float], most: int) -> list[str]:
    """Name the categories with the largest shares, in their own order."""
    return most_used(list(shares), shares.__getitem__, most)


def flags_in_words(flags: Sequence[str]) -> str:
    """Format a pair's flags. Beside an alarm, the pointer `lowest` adds nothing."""
    return ", ".join(alarms(flags) or flags).replace("_", " ")


def alarms(flags: Sequence[str]) -> list[str]:
    """Drop the flag `lowest`, which points to a pair without finding fault with it."""
    return [flag for flag in flags if flag != "lowest"]


def rest_caption(shown: int, total: int, noun: str, plural: str = "") -> str:
    """Say how much of a long table was cut."""
    if shown >= total:
        return ""
    return f"{shown:,} of {words.count(total, noun, plural)}."


def part_of(table: Table, total: int, noun: str, plural: str = "", hint: str = MORE_HINT) -> Table:
    """If a table has fewer than `total` rows, say so under it, and how to see the rest."""
    rest = rest_caption(len(table.rows), total, noun, plural)
    if not rest:
        return table
    return replace(
        table, caption=words.spaced(rest, table.caption), hint=words.spaced(hint, table.hint)
    )


def next_command(report: Report[Any], command: str, *more: str) -> list[Block]:
    """Suggest a command on the same labels. Files and frames have no round to name."""
    if not report.stored or not report.answered():
        return []
    return [Next(command, report.round_names[-1], *more, *option_words(report.options))]


def option_words(options: AnalysisOptions) -> list[str]:
    """Format the options that choose labels and distances, to be typed again."""
    found = ["--question", options.question] if options.question else []
    lists = {
        "--reviewers": options.reviewers,
        "--without": options.without,
        "--categories": options.categories,
    }
    for option, names in lists.items():
        found += [option, comma_list(names)] if names else []
    found += ["--weights", options.weights] if isinstance(options.weights, str) else []
    found += [word for pair in options.type for word in ("--type", "=".join(pair))]
    flags = {
        "--keep-singles": options.keep_singles,
        "--keep-gold": options.keep_gold,
        "--complete-only": options.complete_only,
        "--fresh": options.fresh,
        "--revised": options.revised,
    }
    return found + [flag for flag, given in flags.items() if given]


def comma_list(names: Sequence[str]) -> str:
    """Format names as an option takes them."""
    return ",".join('"' + n.replace('"', '""') + '"' if set(n) & set(',"') else n for n in names)


@result_charts.register
def _(result: Report) -> list[list[Figure]]:  # type: ignore[type-arg]
    return [question_charts(question, result) for question in result.answered()]


@singledispatch
def question_charts(one: object, report: Report[Any]) -> list[Figure]:
    """Draw one question of a result; most kinds have no chart."""
    return []
