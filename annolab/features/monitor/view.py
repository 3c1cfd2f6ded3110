"""The screen of the trend and the alarms, and the same for a page."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from annolab.core.options.analysis import ON_SCREEN
from annolab.features.monitor.alarms import Multiples
from annolab.features.monitor.compute import MonitorReport, QuestionMonitor, Watched
from annolab.features.monitor.doubts import Doubt
from annolab.features.monitor.habits import Share
from annolab.render import words
from annolab.render.blocks import Block, Next, Paragraph, Table, view
from annolab.render.charts.figure import Figure
from annolab.render.charts.intervals import trend
from annolab.stats.drift import WEEKS
from annolab.study import layout
from annolab.study.layout import question_charts

_PERIODS = 8  # on a screen, unless all are asked for
_MOST_SAID = 5
_LONG_BATCHES = (
    "Reviewers seem to keep their own topics for weeks. A hard topic looks like drift, so alarms "
    "take longer; more gold, or sharing objects out at random, would speed them up."
)
_WIDE_GAP = 0.2  # between two shares, that is worth a sentence


@view.register
def _(report: MonitorReport) -> list[Block]:
    def title(one: QuestionMonitor) -> str:
        return layout.dotted(
            layout.round_title(report),
            layout.question_title(report, one),
            f"{words.count(one.weeks, 'week')} to {_short(one.last_day)} {one.last_day.year}",
            words.count(one.reviewers, "reviewer"),
            words.count(one.labels, "label"),
            layout.weights_title(one.weights),
        )

    # The first sentence must not be calm while a later question has an alarm.
    order = sorted(report.questions, key=lambda one: not alarms_on(report, one.question))
    report = replace(report, questions=tuple(order))
    if report.recheck is not None:
        return layout.screen(
            report, lambda one: _recheck(report, one), title=title, intervals=False
        )
    flagged = [member.reviewer for one in report.answered() for member in one.alarms]
    flagged += [name for one in report.answered() for name in one.team.only_with]
    again = [*report.chosen, *layout.option_words(report.options)]
    then = [Next("monitor", "--recheck", flagged[0], *again)] if flagged else []
    return layout.screen(report, lambda one: _body(report, one), then, title=title)


@question_charts.register
def _(one: QuestionMonitor, report: MonitorReport) -> list[Figure]:
    if sum(period.kappa.value is not None for period in one.trend) < 2 or report.recheck:
        return []
    title = words.coefficient(one.headline)
    names = [_short(period.start) for period in one.trend]
    drawing = trend(names, {title: [period.kappa for period in one.trend]}, report.options.target)
    return [Figure(drawing, f"{title} in each {report.every}, with its interval.")]


def alarms_on(report: MonitorReport | str | None, question: str) -> list[str]:
    """Put one question's alarms into words, for the top of a page."""
    answered = report.answered() if isinstance(report, MonitorReport) else []
    return [line for one in answered if one.question == question for line in _alarms(one)]


def _alarms(one: QuestionMonitor) -> list[str]:
    """Say who got worse, and whether the team did; nothing where there is no alarm."""
    said: dict[frozenset[str | None], str] = {}
    for member in one.alarms:
        said.setdefault(frozenset({member.reviewer, member.or_partner}), _alarm(member))
    lines = list(said.values())[:_MOST_SAID]
    if rest := len(said) - len(lines):
        lines.append(f"There {'is' if rest == 1 else 'are'} {words.count(rest, 'more alarm')}.")
    if since := one.team.since:
        why = ": the work or the team changed"
        if one.team.only_with:
            why = f", on the objects that {words.reviewers(one.team.only_with)} labelled"
        lines.append(f"Agreement fell around {_long(since)}{why}.")
    return lines


def _alarm(member: Watched) -> str:
    assert member.since is not None
    who, when = words.reviewers([member.reviewer], opening=True), _long(member.since)
    what, doubt = {
        "got_worse": (f"got worse around {when}", ", or their objects got harder"),
        "fell_behind": (
            f"fell behind around {when}",
            ": colleagues improved, or their objects got easier",
        ),
        "always_worse": (
            "disagrees more than colleagues, with no clear starting week",
            ", or their objects are harder",
        ),
    }[member.flags[0]]
    if member.or_partner:
        return f"{who} or {words.reviewers([member.or_partner])} {what}: vary partners or add gold."
    if member.model and not member.follows_model and "got_worse" not in member.flags:
        doubt += ", or colleagues see the model's answers"
    return f"{who} {what}{'' if member.confirmed else doubt}."


def _calm(one: QuestionMonitor) -> str:
    checked = {member.checked for member in one.members}
    if not one.sees:
        return "Cannot tell: no label of the last four weeks can be compared with anything."
    if "enough" in checked:
        return "No alarm: nobody has clearly got worse."
    if "too_little" in checked:
        return "No alarm, but too few labels were checked to clear anybody."
    return "No alarm."


def _limits(report: MonitorReport, one: QuestionMonitor) -> list[str]:
    """Say what could not have been seen."""

    def named(which: Callable[[Watched], bool]) -> str:
        names = [member.reviewer for member in one.members if which(member)]
        return words.reviewers(names) if names else ""

    lines = ["All the labels fall in one week, so no change can show."] if one.weeks == 1 else []
    if not one.tested:
        anew = " since the restart" if report.since else ""
        lines.append(
            f"No reviewer could be tested{anew}. That needs three who share objects, or two with "
            "gold or a model's answers."
        )
    elif one.sees and (names := named(lambda member: member.checked == "not_lately")):
        lines.append(f"No label by {names} was checked in the last four weeks.")
    if names := named(lambda member: member.checked == "too_little" and not member.flags):
        lines.append(f"For {names}, even twice the usual disagreement could have been missed.")
    if names := named(lambda member: member.follows_model):
        lines.append(
            f"The model is far closer to {names} than to colleagues, so those weeks are not "
            "compared with it. Check that its answers are hidden."
        )
    return lines


def _delay(weeks: int | None) -> list[str]:
    if weeks is None:
        return []
    time = "over a year" if weeks > WEEKS else f"about {words.count(weeks, 'week')}"
    more = " More shared objects, gold or a model's answers shorten that." if weeks > 8 else ""
    return [f"At this rate, a reviewer whose disagreement doubles is named in {time}.{more}"]


def _body(report: MonitorReport, one: QuestionMonitor) -> list[Block]:
    lead = _alarms(one)
    if not lead:
        lead = [_calm(one)]
    elif one.pairable and not one.team.since:
        lead.append("The team shows no clear fall.")
    restarts = [
        f"{'everybody' if n == '*' else n} from {_long(d)}" for n, d in report.since.items()
    ]
    shown = layout.first_rows(one.members, report.top)
    return [
        Paragraph(" ".join(lead), "answer"),
        *layout.paragraph(_limits(report, one), "warning"),
        *layout.paragraph(_habits(one), "warning"),
        _trend(report, one),
        *([layout.part_of(_members(shown), one.reviewers, "reviewer")] if shown else []),
        *layout.paragraph(_delay(one.weeks_to_notice), "note"),
        *layout.paragraph([_LONG_BATCHES] if one.long_batches else [], "note"),
        *_second_opinions(one),
        *layout.paragraph([f"Judged anew: {words.listed(restarts)}."] if restarts else [], "note"),
    ]


def _overused(member: Watched) -> tuple[str, Share, str] | None:
    """Return the category that stands out, its share, and the time in which it does."""
    if (week := member.last_week) and week.overused:
        return week.overused, week.shares[week.overused], "seven days"
    if member.overused:
        return member.overused, member.shares[member.overused], "four weeks"
    return None


def _habits(one: QuestionMonitor) -> list[str]:
    """Put the widest gaps between a reviewer's share of a category and colleagues' into words."""
    found = [(member, *own) for member in one.members if (own := _overused(member))]
    found.sort(key=lambda each: each[2].colleagues - each[2].own)
    lines = [
        f'In the last {time}, {words.reviewers([member.reviewer])} gave "{words.cut(name, 40)}" to '
        f"{words.percent(share.own)} of their objects, and colleagues to "
        f"{words.percent(share.colleagues)}."
        for member, name, share, time in found[:3]
        if share.own - share.colleagues >= _WIDE_GAP
    ]
    return [*lines, "Different batches can do that too, so look at the objects."] if lines else []


def _trend(report: MonitorReport, one: QuestionMonitor) -> Table:
    whole = report.top is not None and report.top > ON_SCREEN
    shown = one.trend if whole else one.trend[-_PERIODS:]
    rows = [
        [
            _short(period.start) if report.every != "month" else f"{period.start:%b %Y}",
            f"{period.labels:,}",
            f"{period.pairable:,}",
            words.figure(period.kappa.value) if period.pairable else "–",
            words.interval(period.kappa.ci),
            "" if period.gold is None else words.percent(period.gold),
        ]
        for period in shown
    ]
    level = layout.interval_header(report.level)
    headers = [report.every, "labels", "shared", words.short_name(one.headline), level, "gold"]
    table = Table(headers, rows, "lrrrrr").hiding(gold=not any(row[-1] for row in rows))
    return layout.part_of(table, len(one.trend), report.every, hint="--all or --csv lists all.")


def _members(shown: Sequence[Watched]) -> Table:
    rows = []
    for member in shown:
        own = _overused(member)
        pace = (member.last_week and member.last_week.pace) or member.pace
        undated = "always_worse" in member.flags
        flag = "worse" if undated else layout.flags_in_words(member.flags)
        rows.append(
            [
                words.cut(member.reviewer, 40),
                flag,
                _short(member.since) if member.since and not undated else "",
                *map(_multiples, (member.colleagues, member.gold, member.model)),
                f"{words.cut(own[0], 20)} {_shares(own[1])}" if own else "",
                f"{pace:.1f}" if pace else "",
            ]
        )
    headers = ["reviewer", "flag", "since", "colleagues", "gold", "model", "uses more", "time"]
    empty = {name: not any(row[at] for row in rows) for at, name in enumerate(headers)}
    caption = words.spaced(
        ""
        if empty["colleagues"] and empty["gold"] and empty["model"]
        else "Disagreement as a multiple of colleagues'"
        + (", before → after." if any("→" in "".join(row[3:6]) for row in rows) else "."),
        "" if empty["uses more"] else "Shares are the reviewer's, then colleagues'.",
        "" if empty["time"] else "Time on a label is a multiple of colleagues' too.",
    )
    stressed = [at for at, member in enumerate(shown) if member.flags]
    return Table(headers, rows, "wllrrrwr", stressed, caption).hiding(**empty)


def _shares(share: Share) -> str:
    return f"{words.percent(share.own)} vs {words.percent(share.colleagues)}"


def _multiples(found: Multiples | None) -> str:
    both = (found.before, found.after) if found and found.after is not None else ()
    return " → ".join(f"{value:.1f}" for value in both if value is not None)


def _second_opinions(one: QuestionMonitor) -> list[Block]:
    blocks: list[Block] = []
    if one.overturned:
        names = words.listed([doubt.name for doubt in one.overturned])
        text = f"A second opinion differs on {words.count(len(one.overturned), 'object')}: {names}."
        blocks.append(Paragraph(text, hint="annolab history OBJECT shows both answers."))
    if one.second_opinions:
        names = words.listed([doubt.name for doubt in one.second_opinions[:3]])
        text = f"The riskiest lone labels are on {names}."
        hint = "annolab next --second-opinions N -o FILE draws such labels as tasks."
        blocks.append(Paragraph(text, "note", hint))
    return blocks


def _recheck(report: MonitorReport, one: QuestionMonitor) -> list[Block]:
    who, total = words.reviewers([report.recheck or ""], opening=True), one.total_recheck or 0
    start = next((m.recheck_from for m in one.members if m.reviewer == report.recheck), None)
    if start:
        lead = f"{who} has {words.count(total, 'label')} to re-check, from {_long(start)} on."
    else:
        lead = f"{who} has no alarm, and {words.count(total, 'label')} in the last four weeks."
    shown: Sequence[Doubt] = layout.first_rows(one.recheck or (), report.top)
    rows = [
        [
            words.cut(doubt.name, 40),
            doubt.round_name,
            _short(doubt.day),
            words.cut(doubt.label, 60),
            words.percent(doubt.risk),
            ", ".join(doubt.disputed_by),
        ]
        for doubt in shown
    ]
    caption = (
        "The most doubtful come first, and those with a ruling are left out. Risk is how much "
        "colleagues have disagreed with such labels lately."
    )
    headers = ["object", "round", "day", "label", "risk", "disputed by"]
    table = Table(headers, rows, "wllwrw", caption=caption)
    table = table.hiding(round=len(report.round_names) == 1)
    return [Paragraph(lead, "answer"), *([layout.part_of(table, total, "label")] if rows else [])]


def _short(day: date) -> str:
    return f"{day.day} {day:%b}"


def _long(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
