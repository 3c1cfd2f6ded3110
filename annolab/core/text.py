"""When two spellings name the same reviewer, category or text."""

import difflib
import re
import shlex
import sys
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

INVISIBLE = "\u200b\u2060\ufeff"
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)", re.ASCII)
# PowerShell takes a first @ for a variable, cuts "-a.b" in two, and wants a word after a comma.
_BARE = re.compile(r"(?!@|-[^\d-].*[.:])[\w@+=:./-]+(,[\w@+=:./-]+)*")
_POWERSHELL_EXPANDS = re.compile(r"[`“”„]|\$[\w$?^:{(]")
_TRUTH = {"true": "1", "false": "0"}


def tidy(text: str) -> str:
    """Trim spaces and the invisible marks of pasted text, and normalise to NFC.

    This is done to every id, name and label, whether it is read from a file or typed.
    """
    return unicodedata.normalize("NFC", text.strip().strip(INVISIBLE).strip())


def same_words(text: str) -> str:
    """Return the key that two copies of a text share, however they were wrapped."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """Return the key that `Yes`, `yes ` and `YES` share."""
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split())


def number(text: str) -> Decimal | None:
    """Read a label as a number, with a decimal point or comma, if it is one.

    >>> number("1,0") == number("1") and number("one") is None
    True
    """
    plain = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    return Decimal(plain.replace(",", ".")) if _NUMBER.fullmatch(plain) else None


def numeric_key(text: str) -> Decimal | None:
    """Return the key that `1`, `1.0` and `TRUE` share, where a scale lets them."""
    return number(_TRUTH.get(fold(text), text))


def natural_key(name: str) -> list[tuple[int, str, str]]:
    """Sort `round 2` before `round 10`."""
    parts = re.split(r"([0-9]+)", fold(name))
    return [
        (len(p.lstrip("0")), p.lstrip("0"), p) if i % 2 else (0, p, p) for i, p in enumerate(parts)
    ]


def quoted(names: Iterable[str], most: int = 8) -> str:
    """List names in a message, cutting long names and a long list."""
    shown = [f'"{name[:60]}…"' if len(name) > 61 else f'"{name}"' for name in names]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def suggest(name: str, choices: Iterable[str]) -> str:
    """Return a remedy for an unknown name: the nearest choice, or else all of them."""
    by_key = {fold(choice): choice for choice in choices}
    near = difflib.get_close_matches(fold(name)[:200], by_key, n=1)
    if near:
        return f'Did you mean "{by_key[near[0]]}"?'
    return f"The choices are {quoted(by_key.values(), 12)}." if by_key else ""


def shell_line(words: Iterable[str]) -> str:
    """Join the words of a command, quoted alike for sh, cmd.exe and PowerShell where that can be.

    >>> print(shell_line(["check", "my file.csv", "--wide", "rater*", "--missing", "@none"]))
    check "my file.csv" --wide "rater*" --missing "@none"
    """
    return " ".join(map(shell_word, words))


def shell_word(word: str) -> str:
    """Quote one word of a command. Where shells differ, those of this system decide."""
    if _BARE.fullmatch(word):
        return word
    if sys.platform != "win32":
        return shlex.quote(word) if re.search(r'["$`!]|\\(\\|$)', word) else f'"{word}"'
    if _POWERSHELL_EXPANDS.search(word):  # no spelling suits cmd.exe as well
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    # A quote is doubled, and so are backslashes that would escape one.
    return '"' + re.sub(r'\\+(?="|$)|"', r"\g<0>\g<0>", word) + '"'
