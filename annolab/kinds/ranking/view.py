"""Rankings on the screens of the panel, its pairs and its reviewers."""

from collections.abc import Sequence
from typing import Any

from annolab.core.options.analysis import AnalysisOptions
from annolab.kinds.ranking.figures import RankAgreement, RankPair, RankReviewer, RankReviewers
from annolab.kinds.tables import table_of_pairs, table_of_reviewers
from annolab.kinds.view import KindView, bootstrap_text, figure_text
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Heading, Paragraph, Table
from annolab.study import layout
from annolab.study.results import Report

_NOTICEABLE = 0.05  # of tau


def _left(share: float | None, ci: tuple[float, float] | None) -> str:
    if share is None or ci is None:
        return ""
    return f"{words.percent(share)} [{', '.join(map(words.percent, ci))}]"


def _one_sided(one: RankAgreement) -> str:
    """Warn where one side won so often that a habit alone would make reviewers agree."""
    left = one.left_share
    if not (left and left.ci) or left.ci[0] <= 0.5 <= left.ci[1]:
        return ""
    if (by_habit := (2 * (left.value or 0) - 1) ** 2) < _NOTICEABLE:
        return ""
    return (
        "If everyone saw the same sides, choosing one so often would give a tau of about "
        f"{words.figure(by_habit)} by itself. Shuffle the sides for each reviewer to tell a "
        "liking for a side from agreement."
    )


def _kendall_w(one: RankAgreement, places: int = 2) -> str:
    if one.kendall_w is None:
        return ""
    some = ""
    if one.kendall_w_objects < one.pairable:
        some = f", on the {words.count(one.kendall_w_objects, 'object')} where it is defined"
    return f"Kendall's W averages {words.figure(one.kendall_w, places)}{some}."


class RankView(KindView):
    """Shows tau, and beside it how often two reviewers put two options in the same order."""

    meaning = "Tau is 1 if reviewers rank alike, 0 if they rank at random, and −1 if in reverse."
    pair_figure = "Tau"
    charted_figure = model_figure = "tau"
    prompt = "Ranking, as B > A = C: "
    split_meaning = "A split of 0 is unanimous; two opposite rankings give 0.5."

    def details(self, report: Report[Any], one: RankAgreement) -> list[Block]:
        if not one.compared:
            return []
        ties = f", and {words.percent(one.tied_share)} are ties" if one.tied_share else ""
        sentences = [
            f"Two reviewers order {words.percent(one.pair_agreement)} of the pairs of options "
            f"alike{ties}.",
            _kendall_w(one),
            layout.unanimity(one, one.unanimous),
        ]
        if left := one.left_share:
            sentences.append(f"The left side won {_left(left.value, left.ci)} of untied choices.")
        blocks: list[Block] = [Paragraph(words.spaced(*sentences)), Caveat(self.meaning)]
        blocks += layout.paragraph([_one_sided(one)], "warning")
        if apart := one.pairable - one.compared:
            text = f"Left out, as no two of their labels share two options: {apart:,} objects."
            blocks.append(Paragraph(text, "note"))
        return blocks

    def measured_by(self, one: RankAgreement) -> str:
        return (
            " by Kendall's tau between reviewers, averaged over objects, in which a tie by only "
            "one of two counts as half a disagreement"
        )

    def interval_words(self, one: RankAgreement, options: AnalysisOptions) -> str:
        return bootstrap_text("Tau's", one, options)

    def methods(self, one: RankAgreement, options: AnalysisOptions) -> str:
        found = figure_text("τ", one.tau, options.level)
        result = f"Agreement was measured{self.measured_by(one)}, and {found}."
        return words.spaced(result, _kendall_w(one, 3), self.interval_words(one, options))

    def steps(self, one: RankAgreement) -> list[Block]:
        if not one.explanation:
            return []
        figures = one.observed_distance, one.tied_share, one.explanation["expected_distance"]
        observed, ties, expected, tau = (words.figure(x, 4) for x in (*figures, one.tau.value))
        lines = [
            "Two options count 0 in the same order, 1 if reversed, and ½ if only one ties them.",
            f"Observed distance = {observed}",
            f"Expected distance = (1 − share of ties²) / 2 = (1 − {ties}²) / 2 = {expected}",
            f"Tau = 1 − {observed} / {expected} = {tau}",
        ]
        return [Heading("The arithmetic"), Paragraph("\n".join(lines))]

    def pairs_table(self, report: Report[Any], pairs: Sequence[RankPair]) -> Table:
        alike = [words.percent(pair.agreement) if pair.objects else "" for pair in pairs]
        taus = [words.with_interval(pair.kappa) for pair in pairs]
        return table_of_pairs(pairs, {"tau": taus, "ordered alike": alike})

    def reviewers(self, one: RankReviewers, top: int | None) -> list[Block]:
        shown: Sequence[RankReviewer] = layout.first_rows(one.members, top)
        columns = {
            "tau": [words.with_interval(member.tau, 2) for member in shown],
            "chose left": [_left(member.left_share, member.left_share_ci) for member in shown],
        }
        caption = "Each tau is against all colleagues on the same objects."
        if any(columns["chose left"]):
            caption += " Where sides were shuffled, a fair reviewer chooses the left half the time."
        return [table_of_reviewers(one, shown, columns, caption)]
