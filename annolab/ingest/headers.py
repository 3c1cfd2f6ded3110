"""What a header says about its column, and which row of a file is the header."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import takewhile

from annolab.core.bundled import config
from annolab.core.errors import UsageError
from annolab.core.options.reading import NO_HEADER, ReadOptions
from annolab.core.text import number
from annolab.ingest.patterns import header_key

SEARCHED_ROWS = 30
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_SECOND = re.compile(r"(?<!\d)2(?!\d)|(?<=\.)1$")  # pandas and R call the second `x.1`
_SHORT = 4  # words; a longer header counts something else
_LONGEST = 200  # past this a cell is prose


@cache
def synonyms(role: str, table: str = "roles") -> tuple[str, ...]:
    """List the keys of the headers that mean a role, best first."""
    names = config("headers")[table].get(role, [])
    endings = ("", "id", "name", "email") if (role, table) == ("reviewer", "roles") else ("",)
    return tuple(header_key(name) + ending for name in names for ending in endings)


@cache
def _roles() -> dict[str, str]:
    return {key: role for role in config("headers")["roles"] for key in synonyms(role)}


def role_of(header: str) -> str | None:
    """Return the role that a header plainly names."""
    return _roles().get(header_key(header)) if len(header) < _LONGEST else None


def words(header: str) -> list[str]:
    """Split a header at spacing, punctuation, digits and capitals.

    >>> words("reviewId"), words("Coder2_FINAL")
    (['review', 'id'], ['coder', '2', 'final'])
    """
    return [word.lower() for word in _WORD.findall(header[:_LONGEST])]


def word_spans(header: str) -> list[tuple[int, int]]:
    """Return where each of a header's `words` starts and ends."""
    return [match.span() for match in _WORD.finditer(header[:_LONGEST])]


def shared_start(sequences: Sequence[Sequence[str]]) -> int:
    """Count the words, or the characters, with which all of some sequences begin."""
    return len(list(takewhile(lambda each: len(set(each)) == 1, zip(*sequences, strict=False))))


def numbered(headers: Sequence[str]) -> list[str]:
    """Give a number to each header that repeats, and to the first of a series if it has none.

    >>> numbered(["a", "b", "a"]), numbered(["x", "x.1"]), numbered(["coder_tone", "coder2_tone"])
    (['a 1', 'b', 'a 2'], ['x.0', 'x.1'], ['coder1_tone', 'coder2_tone'])
    """
    uses, seen = Counter(headers), Counter[str]()
    keys, firsts = set(map(header_key, headers)), {}
    for header in headers:
        for match in _SECOND.finditer(header[:_LONGEST]):
            before, after = header[: match.start()], header[match.end() :]
            if header_key(first := f"{before}{int(match[0]) - 1}{after}") not in keys:
                firsts[header_key(before + after)] = first
    found = []
    for header in headers:
        seen[header] += 1
        own = firsts.get(header_key(header), header)
        found.append(header and (f"{header} {seen[header]}" if uses[header] > 1 else own))
    return found


def own_parts(names: Sequence[str]) -> list[str]:
    """Take away the words with which all the names begin and end.

    >>> own_parts(["why_sub1", "why_sub2"]), own_parts(["ref_answer", "ann2_answer"])
    (['1', '2'], ['ref', 'ann2'])
    """
    split, spans = list(map(words, names)), list(map(word_spans, names))
    spare = min(map(len, split)) - 1
    head = min(shared_start(split), spare)
    tail = min(shared_start([parts[::-1] for parts in split]), spare - head)
    if spare < 0:
        return list(names)
    return [n[s[head][0] : s[-1 - tail][1]] for n, s in zip(names, spans, strict=True)]


@cache
def _listed_words(kinds: tuple[str, ...]) -> frozenset[str]:
    return frozenset(w for kind in kinds for w in (*synonyms(kind), *synonyms(kind, "words")))


def mentions(header: str, *kinds: str) -> bool:
    """Say whether a header holds a word of one of these roles or word lists."""
    return not _listed_words(kinds).isdisjoint(words(header))


def is_side_column(header: str) -> bool:
    """Say whether a column holds decisions, notes or sums, and so is no reviewer's."""
    return mentions(header, "decision", "derived", "note")


def names_a_count(header: str) -> bool:
    """Say whether a column may say how many rows its own stands for."""
    return (mentions(header, "count") and len(words(header)) <= _SHORT) or header in ("n", "N")


def names_no_person(name: str) -> bool:
    """Say whether a column or a file is called after a question, an object, a round or a count.

    >>> [names_no_person(name) for name in ("Fluency", "Q3", "week 2", "Q", "ana")]
    [True, True, True, False, False]
    """
    kinds = ("criterion", "question", "object", "round", "period", "opening", "closing")
    return mentions(name, *kinds) or names_a_count(name) or bool(re.match(r"[qQ]\d", name))


def names_a_decision(name: str) -> bool:
    """Say whether a supposed reviewer is no person.

    >>> [names_a_decision(name) for name in ("Consensus", "gold_standard", "ana_final")]
    [True, True, False]
    """
    rest = set(words(name)).difference(synonyms("verdict_filler", "words"))
    return bool(rest) and rest <= set(synonyms("verdict", "words"))


def opens_series(header: str, others: Sequence[str]) -> bool:
    """Say whether a header is the unnumbered first of several, as `rater` is before `rater2`."""
    key, keys = header_key(header), set(map(header_key, others))
    return f"{header}.1" in others or (f"{key}2" in keys and f"{key}1" not in keys)


def sums_up_series(header: str, others: Sequence[str]) -> bool:
    """Say whether a header may be the others' decision, as `type` is beside `type1` and `type2`.

    >>> sums_up_series("type", ["type_1", "type_2"]), sums_up_series("w1", ["w11", "w12"])
    (True, False)
    """
    key = header_key(header)
    is_one_of_them = key[-1:].isdigit() or f"{header}.1" in others
    return not is_one_of_them and {f"{key}1", f"{key}2"} <= set(map(header_key, others))


@cache
def _numbered_reviewer() -> re.Pattern[str]:
    titles = "|".join(name for name in config("headers")["roles"]["reviewer"] if "_" not in name)
    mark = r"(?:[ _.#-]*\d+|[ _.-]+[a-z](?![a-z])|(?-i:(?<=[a-z])[A-Z](?![a-z])))"
    short = r"^r[ _.-]*\d+$|(?<![^.])ann[ _.-]*\d+$"  # the second may end a path in JSON
    return re.compile(rf"(?<![a-z])(?:{titles}){mark}|{short}", re.IGNORECASE)


@lru_cache(maxsize=8192)
def reviewer_in(header: str) -> tuple[str, str] | None:
    """Split a header that names a reviewer into that name and the rest.

    >>> reviewer_in("annotator_1_frame"), reviewer_in("Coder B"), reviewer_in("rater_id")
    (('annotator_1', 'frame'), ('Coder B', ''), None)
    """
    match = _numbered_reviewer().search(header) if len(header) < _LONGEST else None
    if match is None:
        return None
    rest = f"{header[: match.start()]} {header[match.end() :]}"
    return match[0], rest.strip(" _.-:()[]")


def count_known_headers(row: Sequence[str], options: ReadOptions) -> int:
    """Count the cells of a row that look like headers."""
    named = [*options.object_column, *options.label_column, *options.wide, *options.text_column]
    keys = {header_key(name) for name in (*named, options.reviewer_column or "") if name}
    cells = {cell.strip() for cell in row if len(cell) < _LONGEST}
    return sum(bool(role_of(c) or reviewer_in(c) or header_key(c) in keys) for c in cells)


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions, above: int = 0) -> int:
    """Choose the header among a file's first rows, passing over titles and export details.

    `above` counts the empty rows that come before them. With no header, it is the first row.
    """
    if options.header not in (None, NO_HEADER):
        if not 0 <= (at := int(options.header) - 1 - above) < len(rows):
            raise UsageError(f"--header takes one of a table's first {SEARCHED_ROWS} rows.")
        return at
    widths = [0 if _is_comment(row) else sum(bool(cell.strip()) for cell in row) for row in rows]
    scores = [w and count_known_headers(row, options) for w, row in zip(widths, rows, strict=True)]
    widest = max(widths, default=0)
    plausible = (2 * w + bool(s) > widest or s > 1 for w, s in zip(widths, scores, strict=True))
    first = next((i for i, found in enumerate(plausible) if found), 0)
    for i in () if options.header else range(first + 1, len(rows)):
        fuller = scores[i] > 0 and widths[i] > max(widths[:i]) and scores[first] == 0
        if (scores[i] > max(scores[first], 1) or fuller) and _could_head(rows[i], rows[i + 1 :]):
            first = i
    return first


def _is_comment(row: Sequence[str]) -> bool:
    """Tell a line such as `# Saved on Friday` from a header such as `#` or `# of votes`."""
    return bool(row) and row[0].startswith(("# ", "## ", "// ")) and len(row[0].split()) > 3


def _could_head(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Say whether a row could be a header: it has no numbers, and no cell recurs in its column."""
    cells = {(i, cell) for i, cell in enumerate(row) if cell.strip()}
    others = (other for other in below if other != row)
    again = any(pair in cells for other in others for pair in enumerate(other))
    return bool(below) and not again and all(number(cell) is None for _, cell in cells)


def header_names(rows: Sequence[Sequence[str]], at: int) -> list[str]:
    """Return the header's names; those that repeat take in the group name above them."""
    names = [" ".join(cell.replace("\ufeff", "").split()) for cell in rows[at]]
    if at == 0 or len(set(filter(None, names))) == len(list(filter(None, names))):
        return names
    group, full = "", []
    for name, above in zip(names, [*rows[at - 1], *[""] * len(names)], strict=False):
        group = above.strip() or group
        full.append(f"{group} {name}".strip() if names.count(name) > 1 else name)
    return full
