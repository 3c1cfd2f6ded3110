"""Erased names and texts: known again by salted digests, and taken out of what users write.

The same methods rewrite what is stored and what arrives later, so that the two still match.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from annolab.core.mentions import Mentions, Place, phrase_key, words_in
from annolab.core.text import fold, same_words, tidy

ERASED = "[erased]"
_PLACEHOLDER = re.compile(r"\[erased \d{12}\]")  # its digits keep different originals different
# In `4ed1`, as in a UUID, there is no Ed.
_HEXADECIMAL = re.compile(r"(?i)(?<![^\W_])(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{4,}(?![^\W_])")
_CUT_SHORT = re.compile(r" ?\w*…")  # the end of a quotation that a draft has cut
_OPENING_DIGITS = 3  # too few to tell the word from
QUOTED_WORDS = 4  # fewer in a row may be anybody's

Role = Literal[
    "reviewer",  # a name as a reviewer's; its value is the pseudonym
    "account",  # a name of several words, as the start of an address may spell it
    "form",  # a way to mention the person, from `name_forms`
    "kept",  # a colleague's name, or a word that the user keeps
    "text",  # an object's whole text
    "value",  # a field's value, or a group
    "id",  # an id that is content
    "quotation",  # the words of a whole text, or those of it that a stored note quoted
    "tag",  # never recorded: it gives the digits of a replacement
]


@dataclass(frozen=True, kw_only=True)
class Erasure:
    """A person, or some content. Stores keep these, so the digests' recipe must not change."""

    salt: str  # one for each store
    pseudonym: str | None = None
    digests: dict[str, str] = field(default_factory=dict)
    objects: list[int] = field(default_factory=list)  # the stored ones that take no content again
    # Where to look for a quotation: a short tag of its first word, and its number of words.
    openings: list[tuple[str, int]] = field(default_factory=list)

    def digest(self, role: Role, text: str) -> str:
        """Return a text's salted digest, which spacing does not change."""
        data = f"{role} {same_words(text)}".encode(errors="replace")
        return hashlib.blake2b(data, key=self.salt.encode(), digest_size=16).hexdigest()

    def has(self, role: Role, text: str) -> bool:
        """Say whether a text was recorded in this role."""
        return bool(self.digests) and self.digest(role, text) in self.digests

    def record(self, role: Role, texts: Iterable[str], value: str = "") -> None:
        """Add digests, while the erasure is being made."""
        self.digests.update((self.digest(role, text), value) for text in texts)

    def record_quotations(self, texts: Iterable[str]) -> None:
        """Record texts to be found within later notes, whatever their case and punctuation."""
        for text in filter(_has_letters, texts):
            keys = [key for key, _ in words_in(text)]
            self.record("quotation", [" ".join(keys)])
            self.openings.append((self.tag(keys[0], _OPENING_DIGITS), len(keys)))

    def tag(self, text: str, digits: int) -> str:
        """Return digits that stand for a text, exactly as it is spelt."""
        number = int(self.digest("tag", text.encode(errors="replace").hex()), 16)
        return f"{number % 10**digits:0{digits}}"


class Quotes:
    """Finds where a note quotes some texts. It needs their words, so it is never stored.

    >>> list(Quotes(["Jane Roe is behind on her rent"]).find("Read 'ROE is behind on' again"))
    [(6, 22)]
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self._runs: set[tuple[str, ...]] = set()
        for text in texts:
            if _has_letters(text):
                keys = [key for key, _ in words_in(text)]
                starts = range(max(len(keys) - QUOTED_WORDS, 0) + 1)
                self._runs.update(tuple(keys[at : at + QUOTED_WORDS]) for at in starts)
        self._firsts = {run[0] for run in self._runs}

    def drop_common(self, texts: Iterable[str], most: int) -> None:
        """Forget the runs that `most` other texts have too, such as the start of an address."""
        times = Counter(run for text in texts for run in {run for run, _ in self._runs_in(text)})
        self._runs -= {run for run, count in times.items() if count >= most}

    def find(self, text: str) -> Iterator[Place]:
        """Yield each run of quoted words. They may overlap."""
        for _, (start, end) in self._runs_in(text):
            cut = _CUT_SHORT.match(text, end)
            yield start, cut.end() if cut else end

    def _runs_in(self, text: str) -> Iterator[tuple[tuple[str, ...], Place]]:
        words = words_in(text) if self._runs else []
        keys = [key for key, _ in words]
        for at in (at for at, key in enumerate(keys) if key in self._firsts):
            for end in range(at + 1, min(at + QUOTED_WORDS, len(keys)) + 1):
                if (run := tuple(keys[at:end])) in self._runs:
                    yield run, (words[at][1][0], words[end - 1][1][1])


class _Forms:
    """The digests of one role, as the container that `Mentions` looks into."""

    def __init__(self, erasure: Erasure, role: Role) -> None:
        self._has = lru_cache(65_536)(lambda form: erasure.has(role, form))

    def __contains__(self, form: object) -> bool:
        return self._has(form)


class _Person:
    """Finds an erased person more warily than hiding does, since nothing can be put back."""

    def __init__(self, erasure: Erasure) -> None:
        self.erasure, self._forms = erasure, _Forms(erasure, "form")
        self._own, self._kept = Mentions(self._forms), Mentions(_Forms(erasure, "kept"))

    def find(self, text: str) -> Iterator[Place]:
        for start, end in self._own.find(text):
            spelt = text[start:end]
            key = phrase_key(spelt)
            exact = key in self._forms or f"{key}*" in self._forms
            if spelt.islower() and spelt.isascii() and not exact:
                continue  # "market" is not Mark
            spared = [*self._kept.find(text), *(m.span() for m in _HEXADECIMAL.finditer(text))]
            if not any(a <= start and end <= b for a, b in spared) or self._is_code(key):
                yield start, end

    def _is_code(self, key: str) -> bool:
        """A whole name may itself be hexadecimal."""
        return " " in key and self.erasure.has("account", key)


class Scrubber:
    """Applies some erasures. It is false if there are none."""

    def __init__(self, erasures: Sequence[Erasure], quotes: Quotes | None = None) -> None:
        """`quotes` is given while content is being erased, whose words are then still known."""
        self.erasures, self._quotes = erasures, quotes
        self.replaced: Counter[str] = Counter()  # the mentions and quotations met so far
        self.objects = [number for erasure in erasures for number in erasure.objects]
        self._people = [_Person(erasure) for erasure in erasures if erasure.pseudonym]
        self._content = Erasure(
            salt=erasures[0].salt if erasures else "",
            digests={
                k: "" for erasure in erasures if not erasure.pseudonym for k in erasure.digests
            },
        )
        sizes = defaultdict(set)
        for tag, size in (opening for erasure in erasures for opening in erasure.openings):
            sizes[tag].add(size)
        self._has_quotations = bool(sizes)
        self._sizes = lru_cache(65_536)(
            lambda word: sizes.get(self._content.tag(word, _OPENING_DIGITS), ())
        )

    def __bool__(self) -> bool:
        return bool(self.erasures)

    def prose(self, text: str) -> str:
        """Scrub a note, a reason or a definition."""
        return self._without_quotations(text, None)

    def file_name(self, text: str) -> str:
        """Scrub a file's name or an option, keeping distinct ones so."""
        return self._without_quotations(text, str)

    def identifier(self, text: str) -> str:
        """Take people out of a header or an annotation's id, keeping distinct ones so."""
        return self._scrubbed(text, None, str)

    def round_name(self, text: str) -> str:
        """Take people out of a round's name, in which case does not matter."""
        return self._scrubbed(text, None, fold)

    def object_id(self, text: str) -> str:
        """Scrub an object's id, which may be its content."""
        return self._scrubbed(text, "id", str)

    def text(self, text: str) -> str:
        """Return an object's text, or its placeholder if it was erased."""
        erased = self._content.has("text", text)
        return self._placeholder(same_words(text)) if erased else text

    def value(self, text: str) -> str:
        """Scrub a group, or a field of an object that has no text or an erased one."""
        return self._scrubbed(self.text(text), "value", str)

    def field(self, value: str, *, has_text: bool) -> str:
        """Scrub a field. Beside a text that stands, a value such as `17` is another object's."""
        return self.identifier(self.text(value)) if has_text else self.value(value)

    def reviewer(self, name: str, *spellings: str) -> str:
        """Return an erased person's pseudonym, or another's own name.

        `spellings` are further keys under which a store would know the name.
        """
        for erasure in (person.erasure for person in self._people):
            keys = (erasure.digest("reviewer", key) for key in (fold(tidy(name)), *spellings))
            if pseudonym := next(filter(None, map(erasure.digests.get, keys)), None):
                name, spellings = pseudonym, ()
            elif erasure.has("account", phrase_key(name.partition("@")[0])):
                # Under another account they are another reviewer, until somebody merges the two.
                name, spellings = f"{erasure.pseudonym}.{erasure.tag(fold(name), 6)}", ()
        return name

    def _scrubbed(self, text: str, role: Role | None, key: Callable[[str], str] | None) -> str:
        """Replace a whole text in this role, or else the people in it.

        With a `key`, each pseudonym is tagged with the digest of the words that it replaces.
        """
        for person in self._people:
            if role and self._content.has(role, text):
                break  # it was erased before this person was
            for start, end in reversed(_joined(person.find(text), text)):
                spelt = text[start:end]
                self.replaced[spelt] += 1
                tag = f".{person.erasure.tag(key(spelt), 6)}" if key else ""
                text = f"{text[:start]}{person.erasure.pseudonym}{tag}{text[end:]}"
        if role and self._content.has(role, text):
            return self._placeholder(text)
        return text

    def _without_quotations(self, text: str, key: Callable[[str], str] | None) -> str:
        """A quotation may have been erased before the people in it were, or after."""
        text = self._unquoted(text)
        unnamed = self._scrubbed(text, None, key)
        return text if unnamed == text else self._unquoted(unnamed)

    def _quotations(self, text: str) -> Iterator[Place]:
        if self._quotes:
            yield from self._quotes.find(text)
        words = words_in(text) if self._has_quotations else []
        for at, (word, (start, _)) in enumerate(words):
            for size in self._sizes(word):
                run = words[at : at + size]
                if self._content.has("quotation", " ".join(key for key, _ in run)):
                    yield start, run[-1][1][1]

    def _unquoted(self, text: str) -> str:
        places = _joined(self._quotations(text), text)
        for start, end in reversed(places):
            self.replaced[text[start:end]] += 1
            text = text[:start] + ERASED + text[end:]
        return text

    def _placeholder(self, text: str) -> str:
        return f"[erased {self._content.tag(text, 12)}]"


def is_placeholder(text: str | None) -> bool:
    """Say whether a text only stands for an erased one."""
    return bool(text and _PLACEHOLDER.fullmatch(text))


def stands(text: str | None) -> bool:
    """Say whether an object has a text that was not erased."""
    return bool(text) and not is_placeholder(text)


def _has_letters(text: str) -> bool:
    """A bare number is nobody's quotation."""
    return any(map(str.isalpha, text))


def _joined(places: Iterable[Place], text: str) -> list[Place]:
    """Sort places, and join those that overlap or have only a space between them."""
    joined: list[Place] = []
    for start, end in sorted(places):
        if joined and text[joined[-1][1] : start] in ("", " "):
            start, earlier = joined.pop()
            end = max(end, earlier)
        joined.append((start, end))
    return joined
