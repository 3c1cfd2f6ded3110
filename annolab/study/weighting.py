"""A question's type, scale and weights, as options, the codebook and the ingest declare them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

import numpy as np

from annolab.core.answers import Answer, QuestionType, categories_in
from annolab.core.codebook import match_categories
from annolab.core.columns import Column
from annolab.core.errors import AnnolabError
from annolab.core.kinds import kind_of
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.weights import WeightMatrix, Weights
from annolab.core.study import Round
from annolab.core.text import fold
from annolab.study.history import QuestionHistory
from annolab.study.labels import shared_objects
from annolab.study.scale import Scale, declared_scale, inferred_scale
from annolab.study.scheme import Scheme, scheme_for

_Takes = Callable[[QuestionHistory, Sequence[Round], AnalysisOptions], bool]


@dataclass(frozen=True, slots=True, kw_only=True)
class Declaration:
    """A question's type, and whether anybody said so."""

    type: QuestionType
    declared: bool

    @property
    def unordered(self) -> bool:
        """Whether it takes one of some categories that have no order."""
        return kind_of(self.type).single and not kind_of(self.type).ordered


def types_in(history: QuestionHistory, rounds: Sequence[Round]) -> list[QuestionType]:
    """List the types that the rounds and their codebooks give a question; the last one stands."""
    types: list[QuestionType] = []
    for round_ in rounds:
        types.append(history.info_in(round_).type)
        defined = history.defined_in(round_)
        if defined and (defined.type_stated or not kind_of(types[-1]).ordered):
            types.append(defined.type)
    return types


def declaration(
    history: QuestionHistory, rounds: Sequence[Round], options: AnalysisOptions
) -> Declaration:
    """`--type` outranks the last round's codebook, and that outranks what the ingest recorded."""
    types = types_in(history, rounds)
    for kind in types:
        if not kind_of(kind).single:
            return Declaration(type=kind, declared=True)
    for pattern, chosen in reversed(options.type):
        if is_named_by(pattern, history, rounds[-1]):
            return Declaration(type=chosen, declared=True)
    defined = history.defined_in(rounds[-1])
    declared = bool(defined and not defined.undecided) or history.info_in(rounds[-1]).type_declared
    return Declaration(type=types[-1], declared=declared)


def is_named_by(pattern: str, history: QuestionHistory, round_: Round) -> bool:
    """Say whether a name or a glob stands for a question, as the labels or the codebook call it."""
    defined = history.defined_in(round_)
    names = {fold(history.question), fold(defined.name if defined else history.question)}
    return fold(pattern) in names or any(fnmatchcase(name, fold(pattern)) for name in names)


def scale_of(
    history: QuestionHistory,
    rounds: Sequence[Round],
    scheme: Scheme,
    declared: Declaration,
    options: AnalysisOptions,
) -> Scale:
    """Put a scheme's categories in order."""
    nominal = declared.declared and declared.unordered
    defined = history.defined_in(rounds[-1])
    if scheme.source == "codebook" and defined and defined.undecided:
        listed = [category.id for category in scheme.question.categories]
        return replace(inferred_scale(listed, listed, nominal=nominal), source="codebook")
    if scheme.source != "inferred":
        return declared_scale(replace(scheme.question, type=declared.type), scheme.source)
    used = list(dict.fromkeys(name for found in scheme.names for name in found.values()))
    seen = set(used)
    for round_ in rounds:
        if not seen.issuperset(history.labels(round_).answers):
            held = _answers_in(history, round_, options)
            seen.update(answer for answer in held if isinstance(answer, str))
    return inferred_scale(used, sorted(seen), nominal=nominal)


def weights_of(
    scheme: Scheme, scale: Scale, declared: Declaration, options: AnalysisOptions
) -> Weights | None:
    """Return the weights that were chosen or that the type calls for; `None` if nothing says."""
    if chosen := options.weights or scheme.weights:
        return chosen
    if not kind_of(declared.type).ordered:
        return "identity" if declared.declared else None
    if scale.is_ordered:
        return "linear"
    return "identity" if len(scale.categories) < 3 else None


def options_for(
    history: QuestionHistory, rounds: Sequence[Round], options: AnalysisOptions
) -> AnalysisOptions:
    """In a rubric, keep `--categories` and `--weights` for the questions that they are meant for.

    An option that fits no question stays, so that it is refused with its own reason.
    """
    if options.question is not None or (not options.categories and options.weights is None):
        return options
    others = [name for name in rounds[-1].questions if name != history.name_in(rounds[-1])]

    def is_for_others(takes: _Takes) -> bool:
        if not others or takes(history, rounds, options):
            return False
        siblings = (QuestionHistory(history.study, name) for name in others)
        return any(takes(sibling, sibling.asked_in(rounds), options) for sibling in siblings)

    return replace(
        options,
        categories=() if is_for_others(_takes_categories) else options.categories,
        weights=None if is_for_others(_takes_weights) else options.weights,
    )


def _takes_categories(
    history: QuestionHistory, rounds: Sequence[Round], options: AnalysisOptions
) -> bool:
    """Say whether `--categories` is meant for a question: one label in common is enough."""
    if not options.categories:
        return True
    listed = {name: name for name in options.categories}
    spellings = [s for r in rounds for s in categories_in(_answers_in(history, r, options))]
    defined = history.defined_in(rounds[-1])
    ids = defined.resolve(spellings).values() if defined else ()
    return bool(match_categories([*spellings, *ids], listed))


def _takes_weights(
    history: QuestionHistory, rounds: Sequence[Round], options: AnalysisOptions
) -> bool:
    if options.weights in (None, "identity"):
        return True
    declared = declaration(history, rounds, options)
    if not declared.unordered:
        return kind_of(declared.type).ordered
    listed = options.categories if _takes_categories(history, rounds, options) else ()
    used = [categories_in(_answers_in(history, round_, options)) for round_ in rounds]
    try:
        scheme = scheme_for(history, rounds, used, listed)
    except AnnolabError:
        return False  # measuring this question will give the reason
    scale = scale_of(history, rounds, scheme, declared, options)
    if isinstance(options.weights, WeightMatrix) and options.weights.categories:
        named = {name: name for name in options.weights.categories}
        return bool(match_categories(scale.categories, named))
    if declared.declared and not listed:
        return scheme.weights is not None or (scale.ordinal and scheme.source == "codebook")
    return scale.is_ordered


def _answers_in(history: QuestionHistory, round_: Round, options: AnalysisOptions) -> list[Answer]:
    """List the answers that any human gave on the objects that can count."""
    labels = history.labels(round_)
    rows = slice(None) if options.keep_singles else shared_objects(labels)
    codes = np.concatenate([labels.blind[rows], labels.revised[rows]])
    return Column(codes, labels.answers).compact().values
