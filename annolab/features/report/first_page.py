"""The report's first page, which stands alone for a reader who knows no statistics."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from markupsafe import Markup

from annolab.features.agreement.view import cautions
from annolab.features.compare.compute import ComparisonReport
from annolab.features.gate.view import not_measured
from annolab.features.monitor.view import alarms_on
from annolab.features.queue.compute import QuestionQueue
from annolab.features.report.compute import Findings
from annolab.features.rounds.view import round_charts
from annolab.kinds.agreement import AgreementBasis
from annolab.kinds.categories import Boundary
from annolab.kinds.pairs import outlier_pairs
from annolab.render import words
from annolab.render.blocks import Paragraph, Table, Tone, view
from annolab.render.html import render
from annolab.render.links import anchor, link
from annolab.render.templates import fill
from annolab.study import layout, summary_view
from annolab.study.results import Report, Skipped
from annolab.study.target import REMEMBERED

# Where a question stands: in a table's cell, and as the headline of one question.
_SIDES = {
    "below": ("not met", "The reviewers do not yet agree well enough to meet the target."),
    "repeats": (
        "not on fresh",
        "The reviewers meet the target, but not yet on fresh objects alone. Memory may be why.",
    ),
    "unclear": (
        "unclear",
        "It is not yet clear whether the reviewers agree well enough to meet the target.",
    ),
    None: ("no verdict", ""),
    "above": ("met", "The reviewers agree well enough to meet the target."),
}
# The comparison's verdicts in a table's cell. Any other is unclear.
_CHANGES = {
    "generalised": "rose",
    "worse": "fell",
    "memorised_only": "memory",
    "memory_effect": "memory",
    "no_change": "level",
}
_MODEL_VERDICTS = {
    "pass": "can stand in for a human",
    "fail": "is not shown to be as good as a human",
}
_MOST = 3  # lines of one sort
_MOST_ALARMS = 7  # one question has no more lines
_MOST_NAMED = 4  # questions in a sentence
_WEIGHTS = "Weights give part credit for a near miss on a scale, though it still counts as a split."
_TERMS = (
    "A fresh object is one that no earlier round or codebook showed, so memory cannot help.",
    "An object is split if its reviewers differ. A ruling is the answer that the team settles on.",
    "An interval shows how far a figure could move on other objects of the same kind. The target "
    "is met when the whole interval reaches it. Agreement is not correctness.",
)


@dataclass(frozen=True, kw_only=True)
class _Question:
    """What the first page needs of a question that has figures."""

    name: str
    agreement: AgreementBasis
    repeats: bool  # some objects were not fresh
    fresh: float | None  # the figure on the others
    change: str  # one of `_CHANGES`, "unclear", or nothing if there is no verdict
    confused: Boundary | None  # the most
    queue: QuestionQueue
    alarms: list[str]  # of a fall over the weeks

    @property
    def side(self) -> str | None:
        standing = self.agreement.standing
        return "repeats" if standing.withheld == REMEMBERED else standing.side

    @property
    def withheld(self) -> bool:
        return self.side is None and self.agreement.standing.withheld is not None

    @property
    def places(self) -> int:
        """Three where a figure that is short of the target would be rounded up to it."""
        target, judged = (
            self.agreement.standing.target,
            (*(self.agreement.kappa.ci or ()), self.fresh),
        )
        return 3 if any(x is not None and x < target <= round(x, 2) for x in judged) else 2


def first_page(found: Findings) -> Markup:
    """Say where the study stands, what needs attention, and what to do next."""
    report = found.agreement
    questions = [_question(found.only(one.question)) for one in report.answered()]
    questions.sort(key=lambda one: (list(_SIDES).index(one.side), one.agreement.kappa.value or 0))
    several = len(report.questions) > 1
    headline, *lead = _standings(found, questions) if several else _standing(found, questions)
    if any(one.alarms for one in questions):
        headline += " Week by week, the labels raise an alarm."
    course = None if several else found.only(report.questions[0].question).rounds
    charts = round_charts(course.rounds, course.options) if course else []
    return fill(
        "features/report/first_page.html",
        subtitle=_subtitle(found),
        unmeasured=not_measured(found.unmeasured) if found.unmeasured else "",
        headline=headline,
        lead=list(filter(None, lead)),
        figures=render([_table(found, questions), *(one for chart in charts for one in chart)]),
        lists={
            "Needs attention": list(_attention(found, questions)) or ["Nothing stands out."],
            "Models": _models(found),
            "What to do next": list(_steps(found, questions)),
        },
        terms=[
            *dict.fromkeys(one.kind.view.meaning for one in report.answered()),
            *{
                _WEIGHTS
                for one in report.answered()
                if one.kind.single and one.weights != "identity"
            },
            *_TERMS,
        ],
    )


def _question(found: Findings) -> _Question:
    one, name = found.agreement.question(), found.agreement.round_name
    rows = found.rounds.rounds if found.rounds else ()
    own = next((own for row in rows if row.name == name for own in row.questions), None)
    changes = found.comparison.answered() if isinstance(found.comparison, Report) else []
    verdict = changes[0].verdict if changes else None
    return _Question(
        name=one.question,
        agreement=one,
        repeats=own is not None
        and own.fresh not in (None, 1)
        and not found.agreement.options.fresh,
        fresh=own.fresh_kappa.value if own and own.fresh_kappa else None,
        change=_CHANGES.get(verdict, "unclear") if verdict else "",
        confused=next(iter(found.categories.question().boundaries), None),
        queue=found.discussions[0].waiting,
        alarms=alarms_on(found.monitor, one.question),
    )


def _subtitle(found: Findings) -> str:
    """Say what the report is of."""
    report = found.agreement
    options, answered = report.options, report.answered()
    return layout.dotted(
        words.cut(words.round_name(report.round_name), 60),
        summary_view.spread([one.reviewers for one in answered], "reviewer"),
        words.count(sum(one.labels for one in answered), "label") if answered else "",
        found.codebook and f"codebook {found.codebook}",
        "fresh objects only" if options.fresh else "",
        "revised labels" if options.revised else "",
        "part of the team" if options.reviewers or options.without else "",
        "names hidden" if found.anonymised else "",
    )


def _said(report: Report[Any], tone: Tone = "answer") -> list[str]:
    """Return the paragraphs of one tone on a command's screen."""
    return [b.text for b in view(report) if isinstance(b, Paragraph) and b.tone == tone]


def _standing(found: Findings, questions: Sequence[_Question]) -> list[str]:
    """Lead with the target. A change joins the headline only if it was clear."""
    if not questions:
        return ["There are no figures for this round."]
    (one,) = questions
    figure = _said(replace(found.agreement, methods=None))[0]
    if one.withheld:
        lead = [layout.no_verdict(one.agreement, one.agreement.standing).text, figure]
    else:
        lead = list(filter(None, [_SIDES[one.side][1], figure]))
    if not isinstance(found.comparison, ComparisonReport) or one.change == "":
        return lead
    change = _said(found.comparison)[0]
    if one.change in ("rose", "fell", "memory"):
        return [f"{lead[0]} {change}", *lead[1:]]
    earlier = words.cut(words.round_name(found.comparison.earlier), 60)
    return [*lead, f"Since {earlier}: {change[0].lower()}{change[1:]}"]


def _standings(found: Findings, questions: Sequence[_Question]) -> list[str]:
    """Count the questions on each side of the target, and those that changed."""
    report = found.agreement
    total, sides = len(report.questions), Counter(one.side for one in questions)
    sides[None] += total - len(questions)
    target = f"the target of {words.figure(report.options.target)}"
    met = "all" if sides["above"] == total else f"{sides['above']} of"
    headline = f"The reviewers clearly meet {target} on {met} {total} questions."
    if not sides["above"]:
        headline = f"The reviewers do not yet clearly meet {target} on any of {total} questions."
    others = {
        "below": "fall short on {}",
        "repeats": "meet it on {} but not yet on fresh objects alone",
        "unclear": "need more objects for a verdict on {}",
        None: "get no verdict on {}",
    }
    if sides[None] == total:
        headline = f"None of the {total} questions can be judged against {target}."
    elif rest := _tally(others, sides):
        headline += f" They {rest}."
    mean = "" if report.summary.mixed else summary_view.mean_sentence(report.summary)
    moves = {
        "rose": "rose on {}",
        "fell": "fell on {}",
        "level": "stayed level on {}",
        "unclear": "showed no clear change on {}",
    }
    changes = Counter(one.change.replace("memory", "unclear") for one in questions)
    if not isinstance(found.comparison, ComparisonReport) or not (moved := _tally(moves, changes)):
        return [headline, mean]
    earlier = words.cut(words.round_name(found.comparison.earlier), 60)
    return [headline, mean, f"Since {earlier}, agreement on fresh objects {moved}."]


def _tally(clauses: Mapping[Any, str], counts: Counter[Any]) -> str:
    """Join the clauses whose count is not 0. The first says what is counted."""
    kept = [(text, counts[key]) for key, text in clauses.items() if counts[key]]
    said = [
        text.format(n if at else words.count(n, "question")) for at, (text, n) in enumerate(kept)
    ]
    return ", and ".join(filter(None, [", ".join(said[:-1]), *said[-1:]]))


def _table(found: Findings, questions: Sequence[_Question]) -> Table:
    """Give each question a row, the worst first."""
    report = found.agreement
    key = summary_view.Key(report.summary.questions)
    summaries = {row.question: row for row in report.summary.questions}
    rows = [
        [
            words.cut(one.name, 60),
            f"{one.agreement.pairable:,}",
            key.cell(summaries[one.name], one.places),
            words.interval(one.agreement.kappa.ci, one.places),
            words.figure(one.fresh, one.places) if one.repeats and one.fresh is not None else "",
            _SIDES[one.side][0],
            one.change,
            anchor(f"{one.queue.queued:,}", link(one.name)),
        ]
        for one in questions
    ]
    skipped = (one.question for one in report.questions if isinstance(one, Skipped))
    rows += [[words.cut(name, 60), "", "–", "", "", _SIDES[None][0], "", ""] for name in skipped]
    names = (words.short_name(row.coefficient) for row in summaries.values() if row.coefficient)
    figure = " or ".join(sorted(set(names))) or key.header
    headers = [
        *("question", "objects", figure, layout.interval_header(report.level)),
        *("on fresh", "target", "change", "to discuss"),
    ]
    empty = {header: not any(row[at] for row in rows) for at, header in enumerate(headers)}
    caption = words.spaced(
        key.caption,
        "Objects are those with two labels or more.",
        "" if empty["change"] else "Change is on fresh objects, from the earlier round.",
    )
    short = [at for at, one in enumerate(questions) if one.side in ("below", "repeats")]
    return Table(headers, rows, "wrrrrllr", short, caption).hiding(**empty)


def _named(questions: Sequence[str]) -> str:
    return words.listed(questions, _MOST_NAMED, quote='"')


def _where(found: Findings, questions: Sequence[str]) -> str:
    """Say on which questions, if there are several."""
    total = len(found.agreement.questions)
    if total == 1:
        return ""
    return " on every question" if len(questions) == total else f" on {_named(questions)}"


def _attention(found: Findings, questions: Sequence[_Question]) -> Iterator[str]:
    """List the alarms, the setbacks, those who stand apart, the commonest splits and warnings."""
    alarms = _remarks(found, [(one.name, line) for one in questions for line in one.alarms])
    yield from alarms[:_MOST_ALARMS]
    if rest := alarms[_MOST_ALARMS:]:
        yield f"The full report has {words.count(len(rest), 'more alarm')}."
    several = len(found.agreement.questions) > 1
    if several:  # the headline of one question has all this
        if short := [one.name for one in questions if one.side == "below"]:
            yield f"Agreement is below the target{_where(found, short)}."
        if fell := [one.name for one in questions if one.change == "fell"]:
            yield f"Agreement on fresh objects fell{_where(found, fell)}."
        if memory := [one.name for one in questions if one.change == "memory"]:
            yield f"Memory of repeated objects raised agreement{_where(found, memory)}."
    yield from _people(found)
    for one in questions[:_MOST]:
        obvious = len(one.agreement.scale.categories) == 2
        met = several and one.side == "above"
        if one.confused and one.confused.objects > 1 and not (obvious or met):
            yield (
                f"The commonest split{_where(found, [one.name])} is between "
                f"{_named(one.confused.categories)}: {words.count(one.confused.objects, 'object')}."
            )
    yield from _warnings(found)


def _people(found: Findings) -> Iterator[str]:
    apart = {one.reviewer: one.outlier_on for one in found.reviewers.overall if one.outlier_on}
    groups: dict[str, list[str]] = {}
    for name, asked in apart.items():
        groups.setdefault(_where(found, asked), []).append(name)
    if len(groups) > _MOST:
        groups = {" on some questions": list(apart)}
    for on, names in groups.items():
        verb = "disagrees" if len(names) == 1 else "disagree"
        yield f"{words.reviewers(names, opening=True)} {verb} more than colleagues do{on}."
    panels = [(one.question, one.flagged) for one in found.pairs.answered() if one.total_pairs > 1]
    pairs = {two: on for two, on in outlier_pairs(panels).items() if apart.keys().isdisjoint(two)}
    for two, where in list(pairs.items())[: _MOST - 1]:
        who = words.reviewers(two, opening=True)
        yield f"{who} disagree with each other more than other pairs do{_where(found, where)}."


def _warnings(found: Findings) -> list[str]:
    """Say once what the questions' own screens warn of."""
    report, said = found.agreement, []
    for one in report.questions:
        if isinstance(one, Skipped):
            said.append((one.question, f"No figures: {one.skipped}."))
            continue
        for block in cautions(report, one):
            if isinstance(block, Paragraph) and block.tone == "warning":
                # A brief that takes in a hint names options, and the first sentence names none.
                first = "".join(block.text.partition(". ")[:2]).strip()
                said.append((one.question, first if block.hint else block.brief or block.text))
    return _remarks(found, said)


def _remarks(found: Findings, said: Sequence[tuple[str, str]]) -> list[str]:
    about: dict[str, list[str]] = {}
    for question, text in said:
        about.setdefault(text, []).append(question)
    lines = []
    for text, names in about.items():
        where = _where(found, names).strip()
        lines.append(f"{where[0].upper()}{where[1:]} – {text}" if where else text)
    return lines


def _models(found: Findings) -> list[str]:
    """Give the verdicts, and the cautions that go with them."""
    if found.judge is None:
        return []
    if len(found.judge.questions) == 1:
        return [*_said(found.judge)[0].splitlines(), *_said(found.judge, "warning")[:1]]
    verdicts: dict[str, dict[str, list[str]]] = {}
    said = []
    for one in found.judge.answered():
        for model in one.models:
            verdict = _MODEL_VERDICTS.get(model.verdict, "gets no verdict")
            verdicts.setdefault(model.model, {}).setdefault(verdict, []).append(one.question)
        if any(model.verdict == "pass" for model in one.models):
            warnings = _said(replace(found.judge, questions=(one,)), "warning")
            said += [(one.question, text) for text in warnings[:1]]
    lines = []
    for name, own in verdicts.items():
        clauses = (verdict + _where(found, where) for verdict, where in own.items())
        lines.append(f"{words.cut(name, 60)} {'; it '.join(clauses)}.")
    return lines + _remarks(found, said)


def _steps(found: Findings, questions: Sequence[_Question]) -> Iterator[str]:
    if alarmed := any(one.alarms for one in questions):
        yield "Find the cause of each alarm, and check the labels given since it began."
    if waiting := [one for one in questions if one.queue.queued]:
        first, rest = waiting[0], sum(one.queue.queued for one in waiting[1:])
        splits = words.count(first.queue.queued, "split") + _where(found, [first.name])
        then = f" Other questions have {rest:,}." if rest else ""
        yield f"Discuss the {splits} with no ruling yet.{then}"
    if blamed := sum(one.queue.causes.codebook for one in questions):
        yield f"See that the codebook settles the {words.count(blamed, 'split')} put down to it."
    if any(one.outlier_on for one in found.reviewers.overall):
        yield "Ask those who disagree more how they decide: they may be right."
    sides = {one.side for one in questions}
    if sides & {"below", "repeats"}:
        yield "Label a round of fresh objects, to see whether agreement has risen."
    elif unsure := [
        one.name for one in questions if one.side == "unclear" or not one.agreement.kappa.ci
    ]:
        yield f"For a verdict{_where(found, unsure)}, have more objects labelled twice."
    elif sides == {"above"} and not alarmed:
        yield "Go on, and keep having some objects labelled twice, so that a fall would show."
    if withheld := [one.name for one in questions if one.withheld]:
        yield f"Settle what holds back the verdict{_where(found, withheld)}, and report again."
