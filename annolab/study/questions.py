"""The rounds and questions that a command names, and an answer for each question."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.errors import InputError, UsageError
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Round, Study
from annolab.core.text import fold, quoted, suggest
from annolab.study.history import QuestionHistory
from annolab.study.onboarding import default_round
from annolab.study.results import Skipped
from annolab.study.selection import Selection, select
from annolab.study.weighting import is_named_by

T = TypeVar("T")


def each_question(
    study: Study,
    rounds: Sequence[Round],
    options: AnalysisOptions,
    analyse: Callable[[Selection], T],
    *,
    any_type: bool = False,
) -> tuple[T | Skipped, ...]:
    """Analyse each question that the options choose, pooling the rounds; see `code_rounds`."""

    def answer(history: QuestionHistory) -> T | Skipped:
        found = select(history, rounds, options, any_type=any_type)
        return found if isinstance(found, Skipped) else analyse(found)

    return answer_each(histories(study, rounds, options), rounds, answer)


def answer_each(
    asked: Sequence[QuestionHistory],
    rounds: Sequence[Round],
    answer: Callable[[QuestionHistory], T | Skipped],
) -> tuple[T | Skipped, ...]:
    """Skip the questions that an option does not fit; if that leaves none, refuse."""
    answers: list[T | Skipped] = []
    errors = []
    for history in asked:
        try:
            answers.append(answer(history))
        except (InputError, UsageError) as error:
            errors.append(error)
            kind = history.info_in(history.asked_in(rounds)[-1]).type
            answers.append(Skipped.by(error, history.question, kind))
    if errors and all(isinstance(answer, Skipped) for answer in answers):
        raise errors[0]
    return tuple(answers)


def find_rounds(study: Study, names: Sequence[str | None]) -> list[Round]:
    """Return the named rounds in the study's order; no name, or `None`, is the team's latest."""
    wanted = {default_round(study, name).name for name in names or [None]}
    return [round_ for round_ in study.rounds() if round_.name in wanted]


def histories(
    study: Study, rounds: Sequence[Round], options: AnalysisOptions
) -> list[QuestionHistory]:
    """Return the rounds' questions, or the one that the options name."""
    found: list[QuestionHistory] = []
    siblings: dict[str, QuestionHistory] = {}
    for round_ in reversed(rounds):
        known = {history.name_in(round_) for history in found}
        found += [
            QuestionHistory(study, name, siblings) for name in round_.questions if name not in known
        ]
    for pattern, _ in options.type:
        if not any(is_named_by(pattern, one, one.asked_in(rounds)[-1]) for one in found):
            raise InputError(
                f'--type names "{pattern}", which is not one of the questions.',
                suggest(pattern, (one.question for one in found)),
            )
    wanted = options.question
    if wanted is None or (wanted == DEFAULT_QUESTION and len(found) == 1):
        return found
    for history in found:
        defined = history.defined_in(rounds[-1])
        if fold(wanted) in (fold(history.question), defined and fold(defined.name)):
            return [history]
    for held in (one for round_ in rounds for one in round_.unmeasured if one.question == wanted):
        raise InputError(
            f'"{wanted}" holds {held.what}, which annolab cannot measure.',
            f"Name another question: {quoted([history.question for history in found])}.",
        )
    raise InputError(
        f'There is no question "{wanted}" here.', suggest(wanted, (h.question for h in found))
    )
