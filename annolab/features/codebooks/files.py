"""Writing a codebook as a table to edit, or as a page for the reviewers."""

import os
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
from markupsafe import Markup

from annolab.codebook.conditions import conditions_text
from annolab.codebook.parsing import codebook_from
from annolab.codebook.table import COLUMNS, OPTIONAL, codebook_rows
from annolab.core.access import Access
from annolab.core.codebook import Codebook, Question
from annolab.core.columns import Column
from annolab.core.errors import InputError, UsageError
from annolab.core.kinds import kind_of
from annolab.core.study import Study
from annolab.ingest.codebook_file import read_codebook
from annolab.render import html
from annolab.render.blocks import Block, Heading, Paragraph, Table
from annolab.render.files import FilePath, csv_lines, real_path, replacing, write_text
from annolab.render.workbooks import Rows, table_bytes
from annolab.store.codebooks import StoredCodebook

WRITTEN_TABLES = (".csv", ".xlsx")
_WIDTHS = {"definition": 60, "example": 40, "only if": 24, "note": 40}


def write_version(study: Study, stored: StoredCodebook, output: FilePath, access: Access) -> None:
    """Write a version in the form that the file's name says."""
    book, suffix = stored.codebook, Path(output).suffix.lower()
    if suffix in html.SUFFIXES:
        page = html.document(f"Codebook {book.name}", as_markup(study, book), headed=True)
        write_text(output, page, access)
    elif suffix in WRITTEN_TABLES:
        _keep_edits(study, output)
        write_table(output, codebook_rows(book.questions), access)
    elif suffix in (".yaml", ".yml"):
        _keep_edits(study, output)
        write_text(output, [stored.source], access)
    else:
        remedy = "End it in .xlsx, .csv or .yaml to edit it, or in .html for the reviewers."
        raise UsageError("The file's name does not say what to write.", remedy)


def write_table(output: FilePath, rows: Iterable[Mapping[str, str]], access: Access) -> None:
    """Write a codebook's rows, with the optional columns that they use."""
    rows = list(rows)
    header = [*COLUMNS, *(name for name in OPTIONAL if any(row.get(name) for row in rows))]
    if Path(output).suffix.lower() == ".csv":
        columns = {name: Column.of(row.get(name) for row in rows) for name in header}
        write_text(output, csv_lines(header, [columns]), access)
        return
    cells: Rows = [header, *([row.get(name) for name in header] for row in rows)]
    with replacing(output, access) as scratch:
        scratch.write_bytes(table_bytes("Codebook", cells, [_WIDTHS.get(n, 20) for n in header]))


def _keep_edits(study: Study, output: FilePath) -> None:
    """Refuse to replace a file that holds anything but a stored version."""
    if not real_path(output).is_file():
        return
    with suppress(InputError):
        file = read_codebook(output)
        stored = [book.questions for book in study.codebooks()]
        if not file.unread and codebook_from(file.root).questions in stored:
            return
    cause = "It exists, and holds more than a stored version."
    raise InputError(cause, "Choose another name, or delete it.", file=os.fspath(output))


def as_markup(study: Study, book: Codebook, hidden: Container[str] = ()) -> Markup:
    """Lay a codebook out for reviewers, without the `hidden` examples."""
    return html.render(b for question in book.questions for b in _on_page(study, question, hidden))


def _on_page(study: Study, question: Question, hidden: Container[str]) -> list[Block]:
    texts = {e: text for e, text in example_texts(study, question).items() if e not in hidden}
    blocks = question_blocks(question, texts)
    if question.clauses:
        blocks.append(Table(["clause", "rule"], list(question.clauses.items()), "lw"))
    return blocks


def question_blocks(question: Question, texts: Mapping[str, str]) -> list[Block]:
    """Show a question and its categories, with the `texts` of their examples."""
    blocks: list[Block] = [Heading(question.name)]
    if question.definition:
        blocks.append(Paragraph(question.definition))
    if question.only_if:
        text = f"Answer only if {conditions_text(question.only_if)}. Otherwise leave it blank."
        blocks.append(Paragraph(text, "warning"))
    if kind_of(question.type).by_category:
        blocks.append(Paragraph("Choose all that apply."))
    if question.range:
        blocks.append(Paragraph(f"Give a number from {question.range_text}."))
    rows = [
        [
            category.id,
            category.definition or "",
            "\n".join(texts[e] for e in category.examples if e in texts),
        ]
        for category in question.categories
    ]
    if rows:
        table = Table(["category", "definition", "examples"], rows, "www")
        blocks.append(table.hiding(examples=not texts))
    return blocks


def example_texts(study: Study, question: Question) -> dict[str, str]:
    """Quote the text of each example that names a stored object, and leave the others alone."""
    examples = [example for category in question.categories for example in category.examples]
    found = {name: ids[0] for name, ids in study.find(examples).items()}
    contents = study.contents(np.array(list(found.values()), np.int32))
    texts = {name: f"“{one.text}”" for name, one in zip(found, contents, strict=True) if one.text}
    return {example: texts.get(example, example) for example in examples}
