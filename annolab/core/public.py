"""What makes a function public: named keywords, and errors that speak of keywords, not flags."""

import inspect
import json
import re
import shlex
from collections.abc import Callable, Mapping
from functools import wraps
from inspect import Parameter
from typing import Any, TypeVar, cast, get_args

from annolab.core.errors import AnnolabError, UsageError
from annolab.core.options.analysis import AnalysisKeywords
from annolab.core.options.judge import SCORES
from annolab.core.options.reading import CHOICES, ReadingKeywords
from annolab.core.options.recording import IntakeKeywords
from annolab.core.options.weights import FAMILIES
from annolab.core.text import suggest

F = TypeVar("F", bound=Callable[..., Any])

# An error may advise a keyword of another call: "Load them with --object-column".
_SHARED = {
    **IntakeKeywords.__annotations__,
    **ReadingKeywords.__annotations__,
    **AnalysisKeywords.__annotations__,
    "output": str,
    "round": str,
}
_IRREGULAR = {"--db": "annolab.open(url)", "--no-token": "token=False"}
_QUOTED = r"""(?:"[^"]*"|'[^']*')+"""
_IN_CLAUSE = rf"(?:(?<!\w){_QUOTED}|[^.,;]|[.,;](?=\S))"
_WORD = rf"(?:{_QUOTED}|[^\s.,;)]|[.,;](?=\S))+"
# The word after a flag is prose if it is plain and the clause goes on, unless it is a choice.
_CHOICE = "|".join([*SCORES, *CHOICES["on_conflict"], *FAMILIES, "codebook", "numeric"])
_VALUE = rf"(?:(?:{_CHOICE})(?= )|(?![a-z]+ |--|\(|(?:out|once|too|instead|alone)\b){_WORD})"
_FLAGS = re.compile(
    rf"(?<![^\s(])(?:{_QUOTED}|annolab [a-z]{_IN_CLAUSE}*"  # users' text and commands stay
    rf"|(?P<flag>--[a-z][a-z-]*|-o\b)(?P<values> {_VALUE}(?: (?P=flag) {_WORD})*)?)"
)


def public(function: F, name: str) -> F:
    """Wrap a function for Python's callers, as `name` or as `Class.name`.

    The keys of `**options: Unpack[...]` join its signature, and other keywords are refused.
    Commands and pages call the function unwrapped, so their errors keep the flags.
    """
    signature = inspect.signature(function)
    parameters = [named for given in signature.parameters.values() for named in _named(given)]
    if "." in name:
        parameters[0] = Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)
    keywords = {p.name: p.annotation for p in parameters if p.kind != Parameter.VAR_POSITIONAL}

    @wraps(function)
    def call(*arguments: Any, **given: Any) -> Any:
        for key in given:
            if key not in keywords:
                choices = (choice for choice in keywords if choice != "self")
                raise UsageError(f'{name}() has no keyword "{key}".', suggest(key, choices))
        try:
            return function(*arguments, **given)
        except AnnolabError as error:
            error.args = tuple(in_python(text, keywords) for text in (error.cause, error.remedy))
            error.cause, error.remedy = error.args
            raise

    call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    call.__module__, call.__qualname__, call.__name__ = "annolab", name, name.rpartition(".")[2]
    return cast(F, call)


def _named(parameter: Parameter) -> list[Parameter]:
    if parameter.kind != Parameter.VAR_KEYWORD:
        return [parameter]
    (keywords,) = get_args(parameter.annotation)
    return [
        Parameter(
            key, Parameter.KEYWORD_ONLY, default=False if hint is bool else None, annotation=hint
        )
        for key, hint in keywords.__annotations__.items()
    ]


def in_python(message: str, keywords: Mapping[str, Any]) -> str:
    """Respell a message's flags as keywords, given a function's own keywords and their types.

    >>> in_python('Map "--seed" with --map OLD=NEW, or give --fresh.', {})
    'Map "--seed" with map="OLD=NEW", or give fresh=True.'
    """
    hints = {**_SHARED, **keywords}

    def respell(found: re.Match[str]) -> str:
        flag, rest = found["flag"], found["values"] or ""
        if flag in _IRREGULAR:
            return _IRREGULAR[flag] + rest
        key = "output" if flag == "-o" else flag and flag[2:].replace("-", "_")
        if key not in hints:
            return found[0]
        if hints[key] is bool:
            return f"{key}=True{rest}"
        is_number = bool({int, float} & {hints[key], *get_args(hints[key])})
        values = [
            value if is_number else json.dumps(_unquoted(value), ensure_ascii=False)
            for value in re.findall(rf"(?:^| {flag}) ({_WORD})", rest)
        ]
        return f"{key}=[{', '.join(values)}]" if values[1:] else f"{key}={''.join(values)}"

    return _FLAGS.sub(respell, message)


def _unquoted(word: str) -> str:
    return shlex.split(word)[0] if re.fullmatch(_QUOTED, word) else word
