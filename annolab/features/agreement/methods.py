"""A paragraph for a paper's methods section. It names no reviewer."""

from collections.abc import Sequence
from importlib.metadata import version

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.text import quoted
from annolab.features.agreement.account import Account
from annolab.features.agreement.checks import Checks
from annolab.features.rounds.compute import RoundRow, unlike_means
from annolab.kinds.agreement import AgreementBasis
from annolab.render import words
from annolab.study import summary_view
from annolab.study.summary import SummarisedReport

_INTERVALS = {
    "score": (
        "score intervals that invert a delta-method variance over objects (annolab's own method)"
    ),
    "classic": "Student t intervals from Gwet's linearised variance, as in the R package irrCAC",
    "bootstrap": "percentile intervals from {samples:,} bootstrap samples of {units} (seed {seed})",
}
_CAUSES = {"codebook": "the codebook", "slip": "slips", "ambiguous": "ambiguous objects"}
_MOST_ROUNDS = 6
_MOST_NAMED = 12
_CLASSIC = (
    "Classic intervals are Student t intervals from the linearised variance of Gwet (2008), as in "
    "the R package irrCAC"
)


def methods_text(
    report: SummarisedReport[AgreementBasis],
    account: Account | None = None,
    gold: Checks | None = None,
) -> str:
    """Write one paragraph on the questions that have figures, and on the study's `account`."""
    questions, options = [one for one in report.answered() if one.pairable], report.options
    if len(report.questions) > 1:
        design, results = _shared_design(report, account), _shared_results(report)
    else:
        (one,) = questions
        design, results = _design(one), [one.kind.view.methods(one, options), *_range_by_round(one)]
    return words.spaced(
        *(_round_history(account, report.round_names) if account else []),
        design,
        *_conditions(report),
        _repeats(account) if account else "",
        checks_text(gold) if gold else "",
        *results,
        *(_splits(account) if account else []),
        _labels_and_intervals(questions, options),
    )


def checks_text(gold: Checks) -> str:
    """Say whether the objects that were mixed in as gold count, and how well they were labelled."""
    part = "are among those measured" if gold.counted else "are not counted in agreement"
    text = f"Objects with known answers that were mixed in as checks ({gold.objects:,}) {part}"
    if not gold.answers:
        return f"{text}."
    share = words.percent(gold.correct / gold.answers)
    return f"{text}; {gold.correct:,} of {gold.answers:,} answers matched the known ones ({share})."


def _repeats(account: Account) -> str:
    if not account.seen:
        return ""
    return (
        f"Of the {words.count(account.shared, 'object')} measured, {account.seen:,} had been shown "
        "before, in an earlier round or in the codebook, and may have been remembered."
    )


def _labels_and_intervals(questions: Sequence[AgreementBasis], options: AnalysisOptions) -> str:
    has_groups = any(question.groups is not None for question in questions)
    grouped = has_groups and options.interval != "classic"
    method = _INTERVALS[options.interval].format(
        samples=options.samples, seed=options.seed, units="groups" if grouped else "objects"
    )
    classic = any(question.classic for question in questions if question.kind.has_kappa)
    some_own = not all(one.kind.has_kappa for one in questions)  # these name their own intervals
    said = ["Each label is the reviewer's as first submitted; later changes were not counted."]
    if options.revised:
        said = ["Labels include those changed or added after the first submission."]
    if any(one.kind.has_kappa for one in questions):
        subject = "The other confidence intervals" if some_own else "Confidence intervals"
        said.append(f"{subject} are {method}{', allowing for grouped objects' if grouped else ''}.")
    if classic:
        said.append(f"{_CLASSIC}{', which ignore groups' if grouped else ''}.")
    return words.spaced(
        *said,
        "The intervals" if classic or some_own else "They",
        "generalise to further objects, not to other reviewers.",
        f"Figures were computed with annolab {version('annolab-calibration')}.",
    )


def _design(one: AgreementBasis) -> str:
    categories = one.scale.categories
    asked = "" if one.question == DEFAULT_QUESTION else f' for "{one.question}"'
    counted = one.counted
    text = (
        f"{counted.reviewers:,} reviewers gave {counted.labels:,} labels{asked} to "
        f"{counted.objects:,} objects"
    )
    text += (
        f", in {len(categories):,} categories ({quoted(categories, 10)})." if categories else "."
    )
    if counted.labels == counted.objects * counted.reviewers:
        text += " Every reviewer labelled every object."
    else:
        text += (
            f" Objects had {counted.labels / counted.objects:.1f} labels on average; missing "
            "labels were not imputed."
        )
    if singles := one.objects - one.pairable:
        if counted.objects < one.objects:
            text += f" Another {singles:,} had one label, and were left out."
        else:
            text += f" {singles:,} had one label, which counted only towards chance agreement."
    return text


def _shared_design(report: SummarisedReport[AgreementBasis], account: Account | None) -> str:
    questions = report.answered()
    labels = sum(one.labels for one in questions)
    panel = summary_view.spread([one.reviewers for one in questions if one.pairable], "reviewer")
    text = f"{panel} gave {labels:,} answers to {words.count(len(questions), 'question')}"
    if account is None:
        return f"{text}."
    text += f" about {words.count(account.objects, 'object')}."
    if account.shared < account.objects:
        share = words.percent(account.shared / account.objects)
        rest = (
            "counted only towards chance agreement"
            if report.options.keep_singles
            else "were left out"
        )
        text += (
            f" Two or more labelled {account.shared:,} of the objects ({share}); the others {rest}."
        )
    elif all(one.labels == account.objects * one.reviewers for one in questions):
        return f"{text} Every reviewer labelled every object."
    else:
        text += " Every object was labelled by two or more."
    return f"{text} Missing answers were not imputed."


def _conditions(report: SummarisedReport[AgreementBasis]) -> list[str]:
    options, n_rounds = report.options, len(report.round_names)
    prefilled = sum(one.prefilled for one in report.answered())
    conditions = {
        f"The {n_rounds} rounds were pooled, each object counting where it first appeared.": (
            n_rounds > 1
        ),
        "Only objects not shown in an earlier round or in the codebook were used.": options.fresh,
        f"{prefilled:,} of the labels began from a model's prediction.": prefilled,
        "Objects that any reviewer skipped were left out.": options.complete_only,
        "The figures are for a subset of the reviewers.": options.reviewers or options.without,
    }
    return [sentence for sentence, holds in conditions.items() if holds]


def _shared_results(report: SummarisedReport[AgreementBasis]) -> list[str]:
    """Name each coefficient once, and give the mean and the range."""
    summary = report.summary
    measures: dict[str, list[str]] = {}
    for one in report.answered():
        if one.pairable:
            measures.setdefault(one.kind.view.measured_by(one), []).append(one.question)
    usual, *others = sorted(measures, key=lambda name: -len(measures[name]))
    found = [
        f"Agreement on each question{' not named next' if others else ''} was measured{usual}."
    ]
    found += [
        f"For {quoted(measures[name], _MOST_NAMED)} it was measured{name}." for name in others
    ]
    averaged = [row for row in summary.questions if row.question not in summary.left_out]
    if len(averaged) > 1:
        low, high = (f'{row.value:z.3f} ("{row.question}")' for row in (averaged[0], averaged[-1]))
        mixed = ", which is a mean of unlike coefficients" if summary.mixed else ""
        found.append(
            f"Over {len(averaged):,} questions it ranged from {low} to {high}, with a mean of "
            f"{summary.mean:z.3f}{mixed}."
        )
    if summary.left_out:
        found.append(f"The mean leaves out {quoted(summary.left_out, _MOST_NAMED)}; see the table.")
    measured = (one for one in report.answered() if one.pairable)
    found += dict.fromkeys(one.kind.view.interval_words(one, report.options) for one in measured)
    if resampled := sorted(
        {q.kind.figure for q in report.answered() if not q.kind.chance_corrected}
    ):
        found.append(
            f"{words.sentence(words.listed(resampled) + ' is not corrected for chance')} Its "
            f"intervals are from {report.options.samples:,} bootstrap samples "
            f"(seed {report.options.seed})."
        )
    return found


def _round_history(account: Account, measured: Sequence[str]) -> list[str]:
    """Describe the rounds, one by one where they are few."""
    if not (rounds := account.rounds):
        return []
    text = f"Labelling took place in {len(rounds):,} rounds"
    if len(versions := {row.codebook for row in rounds if row.codebook}) > 1:
        text += f", under {len(versions):,} versions of the codebook"
    if len(rounds) > _MOST_ROUNDS:
        sizes = summary_view.spread([row.objects for row in rounds], "object")
        found = [f"{text}, of {sizes} each."]
    else:
        found = [f"{text}: {'; '.join(map(_round, rounds))}."]
        found += [unlike_means(rounds)] if any(len(row.questions) > 1 for row in rounds) else []
    if len(measured) < len(rounds):
        found.append(f"What follows is for {quoted(measured, _MOST_NAMED)}.")
    return found


def _round(row: RoundRow) -> str:
    facts = [words.count(row.objects, "object"), words.count(row.reviewers, "reviewer")]
    if row.fresh not in (None, 1):
        facts[0] += f", {words.percent(row.fresh)} of them new"
    if (summary := row.summary).mean is not None:
        first = next(one for one in summary.questions if one.question not in summary.left_out)
        name = "coefficient" if summary.mixed else words.short_name(first.coefficient)
        facts.append(f"{'mean ' if len(row.questions) > 1 else ''}{name} {summary.mean:z.3f}")
    return f'"{row.name}" ({", ".join(facts)})'


def _splits(account: Account) -> list[str]:
    """Say how the disagreements were settled, as far as the store knows."""
    found, causes = [], account.causes
    if account.split:
        cases = words.count(account.split, "case")
        if not account.settled:
            settled = "none was settled by a recorded ruling"
        elif account.settled == account.split:
            settled = "a ruling settled each"
        else:
            rest = account.split - account.settled
            settled = f"rulings settled {account.settled:,}, which left {rest:,} without one"
        found.append(f"The reviewers disagreed in {cases}; {settled}.")
    if stated := [
        f"{n:,} to {said}" for name, said in _CAUSES.items() if (n := getattr(causes, name))
    ]:
        found.append(f"Rulings attributed {words.listed(stated)}.")
    if account.other_rulings:
        found.append(f"The other rounds had {words.count(account.other_rulings, 'ruling')}.")
    if account.settled:
        found.append("Agreement is that of the labels, which no ruling altered.")
    return found


def _range_by_round(one: AgreementBasis) -> list[str]:
    values = [part.kappa.value for part in one.by_round or () if part.kappa.value is not None]
    if not one.by_round or len(values) < 2:
        return []
    name = words.short_name(one.by_round[0].coefficient)
    symbol = {"kappa": "κ", "alpha": "α"}.get(name, name)
    return [f"Within single rounds, {symbol} ranged from {min(values):z.3f} to {max(values):z.3f}."]
