"""Making rankings of a row for each option, of lists of the best few, and of A/B choices."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, groupby, pairwise, product

import numpy as np

from annolab.core.answers import Answer
from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.errors import InputError
from annolab.core.kinds import kind_of
from annolab.core.known import Known
from annolab.core.options.reading import ReadOptions
from annolab.core.table import Content, LabelTable
from annolab.core.text import fold, number, quoted, shell_word, suggest, tidy
from annolab.ingest.cells import MOST_CATEGORIES, shortened, spelling_key
from annolab.ingest.cleaning.answers import declared_type
from annolab.ingest.cleaning.categories import cell_reader
from annolab.ingest.grouping import combined, filled_from, groups, per_group, rows_where, without
from annolab.ingest.patterns import matching
from annolab.ingest.raw import RawTable
from annolab.kinds.ranking import RANKING, Ranking, ranking, read_order

_OptionsOf = Mapping[str, ReadOptions]  # by question
_SIDE = re.compile(
    r"(?:(?:model|response|answer|output|option|side)[ _-]?(?P<numbered>[12ab])"
    r"|(?P<named>left|right|first|second|a|b))(?:[ _](?:is[ _])?(?:better|preferred|wins))?"
)
_TIE = re.compile(r"(tie|tied|draw|equal|same|both|neither)\b.*|=")
_LEFT, _EVEN, _RIGHT = -1, 0, 1
_ERRORS = 3  # standard errors, by which a gain in agreement is more than chance
_LONGEST_OPTION = 64  # bytes: a column may hold whole responses
_SAY_SIDE = (
    "Write left, right, tie or the option's name, or give --map OLD=left. For a graded scale, list "
    "it with --categories, from best for the left to best for the right."
)


def settle_rankings(
    raw: RawTable, options: ReadOptions, by_question: _OptionsOf, known: Known
) -> RawTable:
    """Turn into rankings the answers that a cell alone does not spell."""
    types = {name: declared_type(raw, name, known) for name in raw.questions.values}
    if options.left_column and options.right_column:
        return _with_sides_undone(raw, options, by_question, types, known)
    if options.option_column:
        raw = _with_rows_joined(raw, options.option_column, by_question)
    elif raw.fields:
        _refuse_both_orders(raw)
    for question in raw.questions.values:
        is_new = question not in known.questions and not (known.codebook or raw.setup)
        if is_new and not types[question] and _looks_ranked(raw, question):
            raw, types[question] = _typed(raw, [question]), RANKING.name
            raw = raw.remark(f'The cells of "{question}" were read as rankings, the best first.')
        if options.option_column or types[question] == RANKING.name:
            raw = _with_cells_read(raw, question, by_question[question])
    return raw


def _looks_ranked(raw: RawTable, question: str) -> bool:
    """Say whether most cells are orders, and names come both ways, as in no hierarchy."""
    if question in raw.categories or not any(
        isinstance(c, str) and ">" in c for c in raw.answers.values
    ):
        return False
    cells = raw.answers.take(rows_where(raw.questions, question.__eq__)).compact().values
    orders: list[Ranking] = []
    for cell in cells:
        with suppress(ValueError):
            orders += [RANKING.parse(cell)] if isinstance(cell, str) else []
    steps = {step for one in orders for tiers in pairwise(one.tiers) for step in product(*tiers)}
    reversible = sum((low, high) in steps for high, low in steps)
    # "Other > Billing" beside "Billing > Other" may be one accident in a long list of paths.
    return 2 * len(orders) > len(cells) and (reversible > 2 or 3 * reversible > len(steps))


def _field(raw: RawTable, name: str) -> Column[str]:
    names = list(raw.fields)
    if not (found := matching(name, names) or matching(name.removeprefix("data."), names)):
        cause = f'There is no column or data field "{name}" that is free to name options.'
        raise InputError(cause, suggest(name, names), file=raw.places.values[0].name)
    column = raw.fields[names[found[0]]]
    column = column.map(lambda cell: shortened(tidy(cell), _LONGEST_OPTION) or None)
    if (blank := (column.codes == MISSING) & (raw.answers.codes != MISSING)).any():
        raise raw.error(
            blank.argmax(), f'This row has a label, but "{name}" is blank.', "Fill it in."
        )
    return column


def _cells(raw: RawTable, by_question: _OptionsOf) -> Column[str]:
    """Return the answers that are text, after `--map` and `--missing`."""
    readers = {name: cell_reader(options) for name, options in by_question.items()}
    return combined(
        [raw.questions, raw.answers],
        lambda name, cell: readers[name](cell) if name and isinstance(cell, str) else None,
    )


def _replaced(raw: RawTable, rows: Mask, answers: Column[Answer]) -> RawTable:
    both = Column.concat([raw.answers, answers])
    return replace(raw, answers=both.take(np.arange(len(raw)) + rows * len(raw)).compact())


def _typed(raw: RawTable, questions: list[str], kind: str = RANKING.name) -> RawTable:
    types = {**raw.types, **dict.fromkeys(questions, kind)}
    return replace(raw, types=types, chosen_types=raw.chosen_types.union(questions))


def _object_codes(raw: RawTable) -> Ints:
    return (filled_from(raw.objects, raw.texts) if raw.texts else raw.objects).codes


def _side(cell: str, left: str = "", right: str = "") -> int | None:
    """Read a choice as a side. The name of one of the row's options outranks any other meaning."""
    key, keys = spelling_key(shortened(cell, _LONGEST_OPTION)), [*map(spelling_key, (left, right))]
    if key in keys:
        return _LEFT if key == keys[0] else _RIGHT
    if found := _SIDE.fullmatch(key):
        return (
            _LEFT
            if (found["numbered"] or found["named"]) in ("1", "a", "left", "first")
            else _RIGHT
        )
    return _EVEN if _TIE.fullmatch(key) else None


def _preference(side: int, left: str, right: str) -> Ranking:
    tiers = {_LEFT: [[left], [right]], _EVEN: [[left, right]], _RIGHT: [[right], [left]]}
    return ranking(tiers[side], left)


def _with_sides_undone(
    raw: RawTable,
    options: ReadOptions,
    by_question: _OptionsOf,
    types: Mapping[str, str | None],
    known: Known,
) -> RawTable:
    """Make each choice one between options, and the object a prompt with its unordered pair."""
    left, right = (_field(raw, str(name)) for name in (options.left_column, options.right_column))
    pairs: Column[tuple[str, str]] = combined([left, right], lambda a, b: a and b and (a, b))
    raw = raw.skip(
        rows_where(pairs, lambda pair: fold(pair[0]) == fold(pair[1])), "option against itself"
    )
    left, right = (_field(raw, str(name)) for name in (options.left_column, options.right_column))
    cells = without(_cells(raw, by_question), (left.codes == MISSING) | (right.codes == MISSING))
    sides: Column[int] = combined(
        [cells, left, right], lambda cell, *both: cell and _side(cell, *both)
    )
    if both_ways := [name for name in cells.values if _side(name) and name in right.values]:
        raw = raw.remark(
            f"{quoted(both_ways[:1])} was read as the option of that name, wherever it stood. "
            "If the labels name sides, give --map OLD=left and --map OLD=right."
        )
    for question, kind in types.items():
        rows = rows_where(raw.questions, question.__eq__)
        unread = rows & (cells.codes != MISSING) & (sides.codes == MISSING) & ~raw.is_model()
        if not unread.any():
            chosen: Column[Answer] = combined(
                [sides, left, right],
                lambda side, *both: None if side is None else _preference(side, *both),
            )
            raw = _typed(_replaced(raw, rows & (sides.codes != MISSING), chosen), [question])
        elif mirror := _mirror(cells.take(rows).compact().values, question, options, known):
            mirrored: Column[Answer] = combined(
                [cells, left, right],
                lambda cell, a, b: cell and (mirror.get(cell, cell) if a > b else cell),
            )
            raw = _typed(_replaced(raw, rows, mirrored), [] if kind else [question], "ordinal")
            raw = raw.remark(
                f'"{question}" was mirrored to put the option that sorts first on the left.'
            )
        elif question in raw.chosen_types and kind != RANKING.name and len(types) > 1:
            raw = raw.remark(f'"{question}" was read as it stands, whatever the sides.')
        else:
            row = int(unread.argmax())
            raise raw.error(row, f"{quoted([str(cells.at(row))])} names no side.", _SAY_SIDE)

    def named(prompt: str | None, *both: str | None) -> str | None:
        pair = " vs ".join(sorted(filter(None, both)))
        return (
            prompt
            if prompt and prompt.endswith(f"/{pair}")
            else f"{prompt}/{pair}"
            if prompt
            else pair or None
        )

    texts = raw.texts and raw.texts.map(lambda text: shortened(tidy(text), _LONGEST_OPTION))
    prompts = filled_from(raw.objects, texts) if texts else raw.objects
    return replace(raw, objects=combined([prompts.map(tidy), left, right], named))


def _mirror(cells: list[str], question: str, options: ReadOptions, known: Known) -> dict[str, str]:
    """Give each cell its opposite, if it is on a listed scale or on one that is centred on zero."""
    entry = known.codebook.question(question) if known.codebook else None
    stored = known.questions.get(question)
    listed = options.categories or (stored and stored.categories) or ()
    if entry and kind_of(entry.type).ordered:
        listed = tuple(category.id for category in entry.categories)
    opposites = dict(zip(map(fold, listed), reversed(listed), strict=True))
    if opposites.keys() >= set(map(fold, cells)):
        return {cell: opposites[fold(cell)] for cell in cells}
    values = {cell: value for cell in cells if (value := number(cell)) is not None}
    if len(values) == len(cells) and min(values.values()) < 0:
        return {cell: str(0 - value) for cell, value in values.items()}
    return {}


def _refuse_both_orders(raw: RawTable) -> None:
    """Stop where two columns swap their values within objects, and the labels may mean sides."""
    objects = _object_codes(raw)
    size = int(objects.max(initial=0)) + 1
    doubtful = [
        name
        for name in raw.questions.values
        if raw.types.get(name, RANKING.name) == RANKING.name or name not in raw.chosen_types
    ]
    rows = rows_where(raw.questions, set(doubtful).__contains__)
    cells = {cell for cell in raw.answers.take(rows).compact().values if isinstance(cell, str)}
    if not any(_side(cell) or number(cell) is not None for cell in cells):
        return
    varying = {
        name: differing
        for name, column in raw.fields.items()
        if (differing := per_group(objects, size, column.codes)[1]).any()
    }
    for first, second in combinations(varying, 2):
        both = Column.concat([raw.fields[first], raw.fields[second]]).codes.reshape(2, -1)
        same_pair = ~np.any(
            [per_group(objects, size, end)[1] for end in np.sort(both, axis=0)], axis=0
        )
        changed = varying[first] | varying[second]
        same_pair &= (both != MISSING).all(axis=0)  # a blank is no option
        # Two unrelated columns that vary do so by more than their order.
        if 2 * np.count_nonzero(changed & same_pair) > np.count_nonzero(changed):
            row = int((changed & same_pair).argmax())
            cause = (
                f'"{first}" and "{second}" change places between the rows of one object, so a '
                "label that names a side means different things."
            )
            remedy = (
                f"Undo that with --left-column {shell_word(first)} --right-column "
                f"{shell_word(second)}, or give --type if the labels name no side."
            )
            raise raw.error(row, cause, remedy)
    for name, differing in varying.items():
        field = raw.fields[name]
        if len(field.values) == 2 and _is_flipped_by(field, without(raw.answers, ~rows), objects):
            cause = (
                f'Reviewers choose alike where "{name}" is the same, and oppositely where it '
                "differs, as if it said that the sides were swapped."
            )
            remedy = (
                "Add two columns that say which option stood on each side, and name them with "
                "--left-column and --right-column. Give --type if the labels name no side."
            )
            raise raw.error(int(differing.argmax()), cause, remedy)


def _is_flipped_by(field: Column[str], answers: Column[Answer], objects: Ints) -> bool:
    """Say whether turning the choices round under one of a field's values makes them agree."""
    sides = answers.map(lambda cell: _side(cell) if isinstance(cell, str) else None)
    rows = (sides.codes != MISSING) & (field.codes != MISSING) & (objects != MISSING)
    chosen = np.array(sides.values)[sides.codes[rows]]
    turned = chosen * (2 * field.codes[rows] - 1)
    # The square of an object's total counts its pairs that agree, less those that do not.
    gains = np.bincount(objects[rows], turned) ** 2 - np.bincount(objects[rows], chosen) ** 2
    return bool(gains.sum() > _ERRORS * np.sqrt(np.square(gains).sum()))


def check_stored_sides(table: LabelTable, old: Content, new: Content) -> None:
    """Stop where two of a stored object's fields have changed places, and labels mean sides."""
    swapped = (
        (first, second)
        for first, second in combinations(new.fields, 2)
        if old.fields.get(first)
        == new.fields[second]
        != new.fields[first]
        == old.fields.get(second)
    )
    asked = table.questions.values()
    if not (found := next(swapped, None)) or all(
        one.type_declared and kind_of(one.type) is not RANKING for one in asked
    ):
        return
    for answer in table.labels.answers.values:
        if isinstance(answer, Ranking) and answer.options in (["left", "right"], ["right", "left"]):
            answer = "left"
        if isinstance(answer, str) and _side(answer):
            first, second = map(shell_word, found)
            raise InputError(
                f'"{found[0]}" and "{found[1]}" have changed places since the stored labels, so a '
                "label that names a side means different things.",
                f"Undo their batch, and load every file with --left-column {first} --right-column "
                f"{second}. Give --type if the labels name no side.",
                file=table.locate(0)[0],
            )


def _with_rows_joined(raw: RawTable, option_column: str, by_question: _OptionsOf) -> RawTable:
    """Make one ranking of a reviewer's rows on an object, each with an option and its rank."""
    assert raw.rounds is not None
    names, cells = _field(raw, option_column), _cells(raw, by_question)
    ranks = cells.map(number)
    if (unread := (cells.codes != MISSING) & (ranks.codes == MISSING)).any():
        row = int(unread.argmax())
        cause = f"{quoted([str(cells.at(row))])} is not a rank."
        raise raw.error(row, cause, "With --option-column a label is a number, and 1 is the best.")
    keys = raw.rounds, raw.questions, raw.reviewers, raw.places
    owners, firsts = groups(_object_codes(raw), raw.row_kinds(), *(key.codes for key in keys))
    rows = np.flatnonzero(ranks.codes != MISSING)
    places = np.array(ranks.values, dtype=float)[ranks.codes[rows]]
    order = np.lexsort((places, owners[rows]))
    entries = zip(
        owners[rows][order].tolist(),
        places[order].tolist(),
        names.take(rows[order]).to_list(),
        strict=True,
    )
    answers: list[Answer | None] = [None] * len(firsts)
    for owner, own in groupby(entries, lambda entry: entry[0]):
        try:
            answers[owner] = ranking(
                [str(e[2]) for e in tier] for _, tier in groupby(own, lambda e: e[1])
            )
        except ValueError:
            cause = f'This reviewer ranks one "{option_column}" of this object twice.'
            raise raw.error(
                firsts[owner], cause, "Mend it, or name the column that tells the rows apart."
            ) from None

    def is_of_object(column: Column[str]) -> bool:
        return not per_group(owners, len(firsts), column.codes)[1].any()

    joined = replace(
        raw,
        texts=raw.texts if raw.texts and is_of_object(raw.texts) else None,
        fields={name: column for name, column in raw.fields.items() if is_of_object(column)},
    ).take(firsts)
    return _typed(replace(joined, answers=Column.of(answers)), raw.questions.values)


def _with_cells_read(raw: RawTable, question: str, options: ReadOptions) -> RawTable:
    """Read bare sides and, under `--unranked last`, lists of the best few."""
    rows, read = rows_where(raw.questions, question.__eq__), cell_reader(options)
    given = without(raw.answers, ~rows).compact()

    def answer(cell: Answer) -> Answer | None:
        if not (isinstance(cell, str) and (text := read(cell))):
            return cell
        if options.unranked:
            with suppress(ValueError):
                return read_order(text)
        side = _side(text)
        return cell if side is None else _preference(side, "left", "right")

    raw = _replaced(raw, rows, given := given.map(answer))
    return _with_rest_last(raw, given) if options.unranked else raw


def _with_rest_last(raw: RawTable, given: Column[Answer]) -> RawTable:
    """Tie last what a list leaves out: of one set of options if all objects share it."""
    objects = _object_codes(raw)
    numbers, firsts = groups(objects, given.codes)
    lists = list(zip(objects[firsts].tolist(), given.take(firsts).to_list(), strict=True))
    shown: dict[int, set[str]] = {}
    for owner, listed in lists:
        shown.setdefault(owner, set()).update(listed.options if isinstance(listed, Ranking) else ())
    spellings = {fold(name): name for name in sorted(set().union(*shown.values()), reverse=True)}
    everything = set(spellings.values())
    shared = len(everything) <= MOST_CATEGORIES and 2 * len(everything) <= sum(
        map(len, shown.values())
    )

    def rest(owner: int, listed: Ranking) -> list[str]:
        options = set(map(fold, everything if shared else shown[owner]))
        return [spellings[key] for key in options.difference(map(fold, listed.options))]

    filled = (
        ranking([*listed.tiers, rest(owner, listed)]) if isinstance(listed, Ranking) else listed
        for owner, listed in lists
    )
    among = quoted(sorted(everything)) if shared else "those that anyone listed for the object"
    raw = _replaced(raw, given.codes != MISSING, Column.of(filled).take(numbers))
    return raw.remark(f"Options that a ranking leaves out were tied last, from among {among}.")
