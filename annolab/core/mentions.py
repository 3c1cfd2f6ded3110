"""Finding people's names in users' text, and hiding them in everything that a result holds."""

import dataclasses
import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate, permutations
from typing import Any, TypeVar

T = TypeVar("T")
Place = tuple[int, int]  # from one character up to another

HIDDEN = "[name]"
# Metadata for dataclass fields. Any other field's text has its names replaced by `HIDDEN`.
VERBATIM = {"names": "keep"}  # categories, and annolab's own words
SAME_LENGTH = {"names": "blot"}  # a text that spans point into

_ROLES = {"annotator", "coder", "expert", "judge", "labeler", "rater", "reviewer", "user", "worker"}
_ROLES |= {"erased"}  # as in a pseudonym
_CJK = "\u1100-\u11ff\u3040-\u9fff\uac00-\ud7af"
# Scripts that put no spaces between words, or that attach particles to a name.
_UNSPACED = f"\u0590-\u08ff\u0e00-\u0eff{_CJK}"
_INDIC = "\u0900-\u0dff"  # their vowel signs are no letters to `\w`
# Compiled on first use: their ranges are slow, and every command imports this.
_WORD = rf"([{_UNSPACED}]+)|\d+|(?:[^\W\d_{_UNSPACED}]|[{_INDIC}\u0300-\u036f])+"
_WORD_OR_LETTER = f"[{_UNSPACED}]|{_WORD}"
_PLAIN = str.maketrans("øłđı", "oldi") | dict.fromkeys(range(0x300, 0x370))
_MOST_PARTS = 8  # of a name
_MOST_RUNS = 40  # of letters or digits in a whole name, which may be a UUID
_LONGEST_UNSPACED = 24  # letters of a name, in Hangul's separate consonants and vowels
_LONGEST_ENDING = 3  # Novak, Novaks, Novakova
_SHORTEST_STEM = 4  # a shorter name with any ending would be too many ordinary words
_SHORTEST_NUMBER = 5  # digits: a shorter one names nobody in a sentence


class Mentions:
    """Finds people by whole name, by its parts and by user names made of them.

    Case and accents do not matter. A lone letter or a short number is left alone.

    >>> Mentions.of(["Ann Lee", "bo@example.org", "A"]).hide("A note: ANN, alee and bo_2 plan")
    'A note: [name], [name] and [name]_2 plan'
    """

    def __init__(self, forms: Container[str]) -> None:
        """`forms` holds what `name_forms` gives for each person."""
        self._forms = forms
        self._ids: dict[str, str] = {}
        self._times: dict[str, int] = {}

    @classmethod
    def of(cls, names: Iterable[str]) -> "Mentions":
        """Find these people."""
        return cls({form for name in names for form in name_forms(name)})

    def hide(self, value: T) -> T:
        """Take the names out of a text, or out of every text in a dataclass, mapping or list."""
        hidden: Any = value
        if isinstance(value, str):
            hidden = self._ids.get(value) or self.replace(value, HIDDEN)
        elif dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = {f.name: self._hidden_field(value, f) for f in dataclasses.fields(value)}
            hidden = dataclasses.replace(value, **fields)
        elif isinstance(value, Mapping):
            hidden = {self.hide_id(key): self.hide(member) for key, member in value.items()}
        elif isinstance(value, tuple | list):
            hidden = type(value)(map(self.hide, value))
        return hidden  # type: ignore[no-any-return]

    def hide_id(self, name: T) -> T:
        """Hide a name that must stay distinct from others, alike wherever it is met again."""
        if isinstance(name, str) and (hidden := self.hide(name)) != name and name not in self._ids:
            times = self._times[hidden] = self._times.get(hidden, 0) + 1
            self._ids[name] = hidden if times == 1 else f"{hidden} ({times})"
        return self.hide(name)

    def replace(self, text: str, by: str | None) -> str:
        """Replace every mention; `None` covers it letter for letter."""
        pieces: list[str] = []
        done = 0
        for start, end in sorted(self.find(text)):
            if pieces and (start <= done or (by and text[done:start].isspace())):
                pieces.append("" if by else "█" * (end - done))  # it goes on from the last
            else:
                pieces += [text[done:start], by or "█" * (end - start)]
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def _hidden_field(self, owner: Any, field: "dataclasses.Field[Any]") -> Any:
        value, rule = getattr(owner, field.name), field.metadata.get("names")
        if rule == "blot":
            return value and self.replace(value, None)
        return value if rule == "keep" else self.hide(value)

    def find(self, text: str) -> Iterator[Place]:
        """Yield where each mention starts and ends. They may overlap."""
        words = list(re.finditer(_WORD, text))
        keys = [_key(word[0]) for word in words]
        for at, word in enumerate(words):
            most = min(_MOST_RUNS, len(words) - at) if f"{keys[at]}+" in self._forms else 0
            for size in range(2, most + 1):
                if " ".join(keys[at : at + size]) in self._forms:
                    yield word.start(), words[at + size - 1].end()
            within = self._in_unspaced(word[0]) if word[1] else self._in_word(word[0])
            yield from ((word.start() + start, word.start() + end) for start, end in within)

    def _in_word(self, word: str) -> Iterator[Place]:
        """Try the word, and each of the words in one such as `askedZoeA`."""
        humps = [at for at in range(1, len(word)) if word[at].isupper() and word[at - 1].islower()]
        for start, end in {(0, len(word)), *zip([0, *humps], [*humps, len(word)], strict=True)}:
            key = _key(word[start:end])
            stems = (f"{key[: len(key) - size]}*" for size in range(_LONGEST_ENDING + 1))
            if key in self._forms or any(stem in self._forms for stem in stems):
                yield start, end

    def _in_unspaced(self, run: str) -> Iterator[Place]:
        key = "".join(map(_key, run))
        places = {
            place: at for at, place in enumerate(accumulate(map(len, map(_key, run)), initial=0))
        }
        for start in places:
            for end in range(start + 2, start + _LONGEST_UNSPACED + 1):
                if end in places and key[start:end] in self._forms:
                    yield places[start], places[end]


def name_forms(name: str) -> set[str]:
    """List the ways in which a text may spell a person.

    One that ends in `*` takes endings, and `+` marks the first word of a longer one.

    >>> sorted(name_forms("Bo Chen"))
    ['bchen*', 'bo', 'bo chen', 'bo+', 'boc', 'bochen*', 'cbo', 'chen*', 'chenb', 'chenbo*']
    """
    return with_starts(_spellings(name))


def with_starts(forms: Iterable[str]) -> set[str]:
    """Add the first word of each form that has several, by which `Mentions` finds it."""
    return {one for f in forms for one in (f, f"{f.partition(' ')[0]}+" if " " in f else f)}


def _spellings(name: str) -> set[str]:
    name = unicodedata.normalize("NFC", name)
    words, whole = [word[0] for word in re.finditer(_WORD, name)], phrase_key(name)
    if len("".join(words)) < (_SHORTEST_NUMBER if "".join(words).isdigit() else 2):
        return set()
    own, at, domain = name.partition("@")
    if (len(words) == 1 and not _is_part(words[0])) or len(re.findall(r"\d+", own)) > 1:
        return {whole}  # in a code such as A3KX9QB2, runs of letters are not names
    parts = [word[0] for word in re.finditer(_WORD, _split_humps(own)) if _is_part(word[0])]
    forms = {whole} if len(words) > 1 else set()
    for part in [*parts, *(word[0] for word in re.finditer(_WORD, own) if _is_part(word[0]))]:
        forms |= _part_forms(part)
    for first, second in permutations(map(_key, parts[:_MOST_PARTS]), 2):
        forms |= {f"{first}{second}*", first + second[0]}
        forms.add(f"{first[0]}{second}*" if len(second) >= _SHORTEST_STEM else first[0] + second)
    if at:
        forms.add(phrase_key(domain))
    if at and len(parts) == 1 and len(key := _key(parts[0])) > _SHORTEST_STEM:
        forms |= {f"{key[1:]}*", key[:-1]}  # jsmith and smithj are Smith
    return forms


def phrase_key(text: str) -> str:
    """Return the key that some words have, whatever their case, accents and punctuation."""
    return " ".join(_key(word[0]) for word in re.finditer(_WORD, text))


def words_in(text: str) -> list[tuple[str, Place]]:
    """List each word's key and place; letter by letter where a script has no spaces."""
    return [(_key(word[0]), word.span()) for word in re.finditer(_WORD_OR_LETTER, text)]


def _is_part(word: str) -> bool:
    return len(word) > 1 and not word.isdigit() and _key(word) not in _ROLES


def _part_forms(part: str) -> set[str]:
    key = _key(part)
    if re.match(f"[{_CJK}]", part):  # the family name and the given name are not set apart
        cuts = range(2, len(part) + 1)
        return {_key(piece) for size in cuts for piece in (part[:size], part[-size:])}
    if re.match(f"[{_UNSPACED}]", part):
        return {key}
    if len(key) < _SHORTEST_STEM:
        return {key, f"{key}s"} if len(key) == _SHORTEST_STEM - 1 else {key}
    # Where names are declined, as in Russian, the last letter gives way to the ending.
    return {f"{key}*"} if key.isascii() else {f"{key}*", f"{key[:-1]}*"}


def _split_humps(name: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", name)


@lru_cache(maxsize=65_536)
def _key(word: str) -> str:
    return unicodedata.normalize("NFKD", word.casefold()).translate(_PLAIN)
