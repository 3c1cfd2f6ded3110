"""Rulings as the results of an annotation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from annolab.core.answers import Answer, categories_of, to_plain
from annolab.core.codebook import LEVELS, Codebook, match_categories
from annolab.kinds.ranking import Ranking
from annolab.kinds.regions.shapes import FRACTIONS, Regions
from annolab.kinds.spans import Span
from annolab.tools.files import Record
from annolab.tools.label_studio.config import Config, Control, digest
from annolab.tools.label_studio.tasks import NONE_APPLY, RULING
from annolab.tools.servers import UnsendableError


def ruling_results(
    answers: Mapping[str, Answer], config: Config, book: Codebook | None, data: Record
) -> list[Record]:
    """Spell a task's rulings, with ids that mark them as annolab's."""
    results = []
    for question, answer in sorted(answers.items()):
        control = config.control(question, book)
        if control is None:
            raise UnsendableError(f'the project does not ask "{question}"')
        names = {"from_name": control.name, "to_name": control.settings["toname"]}
        key = config.keys.get(names["to_name"], "")
        audio = config.shown.get(key, "").lower().startswith("audio")
        found = _results(answer, control, _spelling(control, book), data.get(key), audio=audio)
        results += [{**names, "type": control.tag, **result} for result in found]
    if answers and not results:  # with no result, nothing would mark it as a ruling
        raise UnsendableError("it marks nothing, and would look like a person's label")
    seal, stamp = seal_of(results), stamp_of(answers)
    return [{"id": f"{seal}-{n}-{stamp}", **result} for n, result in enumerate(results)]


def seal_of(results: Sequence[Record]) -> str:
    """Return how the ids of a ruling's results begin, until somebody edits it."""
    return RULING + digest([[result.get("from_name"), result.get("value")] for result in results])


def stamp_of(answers: Mapping[str, Answer]) -> str:
    """Return how those ids end, whichever way an interface spells these answers."""
    return digest({question: to_plain(answer) for question, answer in answers.items()})


def offered(control: Control, book: Codebook | None) -> dict[str, str]:
    """Give the option that stands for each of the codebook's categories."""
    question = book and book.question(control.name)
    meant = question.resolve(control.options) if question else {}
    return {category: option for option, category in meant.items()}


def _spelling(control: Control, book: Codebook | None) -> Callable[[str], str]:
    options = {option: option for option in control.options} | offered(control, book)

    def spelt(category: str) -> str:
        found = match_categories([category], options).get(category)
        if control.options and found is None:
            raise UnsendableError(f'the project does not offer "{category}"')
        return found or category

    return spelt


def _results(
    answer: Any, control: Control, spelt: Callable[[str], str], shown: Any, *, audio: bool
) -> Iterator[Record]:
    tag = control.tag
    if tag == "choices":
        yield {"value": {tag: [*map(spelt, categories_of(answer))] or [NONE_APPLY]}}
    elif tag == "taxonomy":
        yield {"value": {tag: [category.split(LEVELS) for category in categories_of(answer)]}}
    elif tag in ("rating", "number"):
        number = float(answer)
        yield {"value": {tag: int(number) if number.is_integer() else number}}
    elif tag == "ranker" and isinstance(answer, Ranking) and max(map(len, answer.tiers)) == 1:
        lists = {"_": [], control.buckets[0]: answer.options} if control.buckets else {}
        yield {"value": {tag: lists or {control.name: answer.options}}}
    elif tag == "rectanglelabels" and isinstance(answer, Regions):
        yield from _boxes(answer, spelt)
    elif tag == "labels" and audio and isinstance(answer, Regions):
        for part in answer:
            times = {"start": part.x_min, "end": part.x_max, "channel": 0}
            yield {"value": {**times, tag: [spelt(part.category)]}}
    elif tag == "labels" and isinstance(shown, str) and all(type(mark) is Span for mark in answer):
        for start, end, category in answer:
            yield {
                "value": {
                    "start": start,
                    "end": end,
                    "text": shown[start:end],
                    tag: [spelt(category)],
                }
            }
    else:
        raise UnsendableError(f'annolab cannot write this answer to "{control.name}"')


def _boxes(answer: Regions, spelt: Callable[[str], str]) -> Iterator[Record]:
    for box in answer:
        if answer.size is None or box.form != "box":
            raise UnsendableError("on an image, annolab writes only upright boxes")
        width, height = answer.size
        sides = {
            "x": box.x_min / width,
            "y": box.y_min / height,
            "width": (box.x_max - box.x_min) / width,
            "height": (box.y_max - box.y_min) / height,
        }
        value = {name: round(100 * share, 8) for name, share in sides.items()}
        size = {"original_width": width, "original_height": height}
        yield {
            "value": {**value, "rotation": 0, "rectanglelabels": [spelt(box.category)]},
            **({} if answer.size == FRACTIONS else size),
        }
