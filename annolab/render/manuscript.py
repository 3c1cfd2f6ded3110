"""Paragraphs and tables for a manuscript: as HTML that a word processor takes, or as LaTeX."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from annolab.core.errors import UsageError
from annolab.render.blocks import Block, Heading, Paragraph, Table
from annolab.render.files import FilePath
from annolab.render.html import SUFFIXES
from annolab.render.literal import literal
from annolab.render.templates import fill

_LATEX = str.maketrans(
    {mark: rf"\{mark}" for mark in "#$%&_{}"}
    # In braces, since after the end of a row LaTeX would take them for its options.
    | {mark: f"{{{mark}}}" for mark in "[]*`"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        "κ": r"$\kappa$",
        "α": r"$\alpha$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
    }
)
_ALIGN = {"l": "l", "r": "r", "w": r"p{0.24\linewidth}"}


def manuscript(blocks: Iterable[Block], path: FilePath) -> Iterable[str]:
    """Spell blocks in the format that a file's name gives. Hints are left out."""
    suffix = Path(path).suffix.lower()
    if suffix in SUFFIXES:
        kinds = {kind.__name__: kind for kind in (Heading, Paragraph, Table)}
        return [fill("render/manuscript.html", blocks=blocks, **kinds)]
    if suffix != ".tex":
        remedy = "End its name in .html for a word processor, or in .tex for LaTeX."
        raise UsageError(f'"{Path(path).name}" names no format for a paper.', remedy)
    return (f"{line}\n" for block in blocks for line in (*_latex(block), ""))


def _latex(block: Block) -> Iterator[str]:
    r"""Use no package, so that any document can `\input` it."""
    match block:
        case Heading():
            yield rf"\paragraph{{{escaped(block.text)}}}"
        case Paragraph():
            yield escaped(block.text)
        case Table():
            header, *rows = (
                " & ".join(map(escaped, row)) + r" \\" for row in (block.headers, *block.rows)
            )
            yield from (r"\begin{table}[htbp]", r"\centering\footnotesize")
            yield r"\setlength{\tabcolsep}{4pt}"
            yield rf"\begin{{tabular}}{{{''.join(_ALIGN[kind] for kind in block.align)}}}"
            yield from (r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}")
            if block.caption:
                yield rf"\caption{{{escaped(block.caption)}}}"
            yield r"\end{table}"


def escaped(text: str) -> str:
    r"""Make a text print as it is in LaTeX.

    >>> print(escaped('"R&D" is 5% -- \\end'))
    ``R\&D'' is 5\% -{}- \textbackslash{}end
    """
    spelt = re.sub("-(?=-)", "-{}", " ".join(literal(text).split()).translate(_LATEX))
    return re.sub(r'(?<![^\s(])"', "``", spelt).replace('"', "''")
