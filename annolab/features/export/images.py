"""Writing a question of regions as a data set of images."""

from collections import Counter
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Protocol, TypeVar

from annolab.core.answers import Answer
from annolab.core.columns import Ints
from annolab.core.errors import UsageError
from annolab.core.kinds import kind_of
from annolab.core.table import UPLOAD_OF, Content
from annolab.core.text import quoted
from annolab.features.meeting.media import media_named
from annolab.store.study import StoredStudy


class _Typed(Protocol):
    @property
    def type(self) -> str: ...


Q = TypeVar("Q", bound=_Typed)


def one_with_images(questions: dict[str, Q]) -> Q:
    """Choose the question that a `.json` file is to hold."""
    fitting = [name for name, question in questions.items() if kind_of(question.type).dataset]
    if not fitting:
        raise UsageError("Only regions can be written as .json.", "End the file's name in .csv.")
    if len(fitting) > 1:
        raise UsageError(f"A .json file holds one of {quoted(fitting)}.", "Choose with --question.")
    return questions[fitting[0]]


def images_text(
    study: StoredStudy,
    question: _Typed,
    ids: Ints,
    answers: Sequence[Answer | None],
    sources: Sequence[str | None],
) -> str:
    """Spell some objects' answers as their kind's data set."""
    names, contents = study.names(ids), study.contents(ids)
    files = list(map(_file_name, names, contents))
    times = Counter(files)
    # Uploads of one name may be different images, which only their whole addresses tell apart.
    files = [
        file if times[file] == 1 else _upload_prefix(content) + file
        for file, content in zip(files, contents, strict=True)
    ]
    spell = resolve_name(str(kind_of(question.type).dataset))
    return str(spell(names, files, answers, sources))


def _file_name(name: str, content: Content) -> str:
    """Name the image that an object's id is, or else the only one in its text and fields.

    >>> _file_name("7", Content(text="/data/local-files/?d=shelf/a%20b.png"))
    'shelf/a b.png'
    >>> _file_name("7", Content(text="before.png", fields={"after": "after.png"}))
    '7'
    """
    named = media_named(name, Content()) or media_named(name, content)
    images = [one for one in named if one.medium == "image"]
    if len(images) != 1:
        return name
    (image,) = images
    return image.path if "?d=" in image.source and not image.origin else image.source


def _upload_prefix(content: Content) -> str:
    return next((cell for key, cell in content.fields.items() if key.startswith(UPLOAD_OF)), "")
