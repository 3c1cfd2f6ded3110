"""Writing text to a CSV so that no spreadsheet runs it, and reading it back."""

import re

_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """Undo `guard`.

    >>> [unguard(guard(text)) for text in ("=1+1", "-1", "'-1", "'tis")]
    ['=1+1', '-1', "'-1", "'tis"]
    """
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
