"""From a raw table to a clean one: the quick half of an ingest, the same for every format."""

from dataclasses import replace

import numpy as np

from annolab.core.columns import MISSING, Column, Ints
from annolab.core.errors import InputError, UnclearLayout
from annolab.core.kinds import kind_of
from annolab.core.known import Arrivals, Known
from annolab.core.options.reading import ReadOptions
from annolab.core.table import Labels, LabelTable, Reading, SheetRuling
from annolab.core.text import quoted
from annolab.ingest.cleaning.answer_checks import check_content, check_one_scale, check_settings
from annolab.ingest.cleaning.answers import settle_answers
from annolab.ingest.cleaning.conditions import count_inapplicable
from annolab.ingest.cleaning.images import with_images_joined
from annolab.ingest.cleaning.names import (
    require_reviewers,
    respelt_reviewers,
    settle_reviewers,
    storable,
    without_decisions,
)
from annolab.ingest.cleaning.objects import gather_objects, identify_objects
from annolab.ingest.cleaning.overlap import check_id_spellings, check_shared_objects
from annolab.ingest.cleaning.questions import check_questions, settle_questions
from annolab.ingest.cleaning.rankings import settle_rankings
from annolab.ingest.cleaning.repeats import settle_repeats
from annolab.ingest.cleaning.rounds import settle_rounds, without_carried_over
from annolab.ingest.cleaning.value_options import (
    options_by_question,
    with_absent_rows,
    with_blanks_mapped,
)
from annolab.ingest.cleaning.zones import in_utc, within_times
from annolab.ingest.grouping import filled_from, rows_where, without
from annolab.ingest.limits import too_many_labels
from annolab.ingest.parsed import Parsed
from annolab.ingest.patterns import OBJECT_SLOT
from annolab.ingest.raw import RawTable, RowKind


def clean(parsed: Parsed, options: ReadOptions, known: Known | None = None) -> LabelTable:
    """Respell, check and account for every answer. Nothing that is passed in changes."""
    options = options.adding(parsed.added)
    if options.unnamed_reviewers and options.needs_names:
        cause = "These ratings have no names, which pairs, rounds and Conger's kappa need."
        raise InputError(cause, "annolab check gives their alpha and Fleiss' kappa.")
    try:
        return _cleaned(parsed, options, known or Known())
    except UnclearLayout as error:
        if parsed.ask:
            parsed.ask(error)
        raise


def _cleaned(parsed: Parsed, options: ReadOptions, known: Known) -> LabelTable:
    raw = within_times(in_utc(parsed.raw, options), options)
    raw, rounds_in_files = settle_rounds(raw, options, known)
    raw = without_decisions(raw, options, known)
    raw = settle_questions(raw, options, known)
    raw = settle_reviewers(raw, options, known)
    raw = with_images_joined(raw, options, known)
    raw = with_absent_rows(raw, options)
    by_question = options_by_question(raw, options, parsed.raw.questions.values)
    raw = with_blanks_mapped(raw, by_question)
    raw = settle_rankings(raw, options, by_question, known)
    raw, known = _routed(raw, options, known, rounds_in_files)
    check_questions(
        raw, known, {name: name for name in raw.questions.values if name in known.questions}
    )
    raw, questions, respelt, refusals = settle_answers(raw, options, by_question, known)
    require_reviewers(raw)
    answered = raw.is_label() & (raw.answers.codes != MISSING)
    missing = raw.blanks + np.count_nonzero(raw.is_label() & ~answered)
    inapplicable = count_inapplicable(raw, known) if missing else 0
    respelt_count = int(np.count_nonzero(answered & (respelt | respelt_reviewers(raw))))
    raw = _without_empty_parts(raw, parsed.raw, known)
    if OBJECT_SLOT not in (options.name_pattern or ""):  # one object's file has few categories
        check_one_scale(raw, questions, known)
    raw = without_carried_over(raw, options)
    raw, identity = identify_objects(raw, options)
    check_id_spellings(raw, identity)
    objects = gather_objects(raw, identity, options)
    check_content(raw, identity.owners, objects, questions)
    check_settings(raw, identity.owners, objects, questions)
    raw, owners, revisions = settle_repeats(
        raw, identity.owners, identity.names, questions, options
    )
    rulings = _rulings(raw, owners) + _ground_truth(raw, owners)
    if raw.kinds is not None:
        owners, revisions = owners[raw.is_label()], revisions[raw.is_label()]
        raw = raw.take(raw.is_label())
    check_shared_objects(raw, owners, objects, options)
    labels = _labels(raw if len(raw) in (0, len(parsed.raw)) else _compacted(raw), owners)
    if revisions.any():
        labels = replace(labels, revisions=revisions)
    _check_size(labels, options)
    return LabelTable(
        labels=labels,
        objects=objects,
        questions={name: questions[name] for name in labels.questions.values if name in questions},
        reading=Reading(
            format=raw.format,
            files=parsed.files,
            missing=int(missing) - inapplicable,
            inapplicable=inapplicable,
            skipped=dict(raw.skipped),
            respelt=respelt_count,
            refusals=refusals,
            layout=raw.layout,
            unnamed=options.unnamed_reviewers,
            used_columns=raw.used_columns,
            ignored_columns=raw.ignored_columns,
            remarks=raw.remarks,
            whole_tasks=frozenset() if options.selects else raw.whole_tasks,
        ),
        rounds_in_files=rounds_in_files,
        carried=known.carried,
        models=raw.models.intersection(labels.reviewers.values),
        rulings=rulings,
        unmeasured_totals={
            name: round_.unmeasured
            for name, round_ in (raw.setup.rounds.items() if raw.setup else ())
            if round_.unmeasured and name in labels.rounds.values
        },
        locate=raw.locate,
    )


def _routed(
    raw: RawTable, options: ReadOptions, known: Known, named: bool
) -> tuple[RawTable, Known]:
    """Send rows back to the stored rounds that hold them, to be read under those rounds' terms."""
    assert raw.rounds is not None
    asked = set(raw.rounds.values)
    fixed = named and "{round}" not in (options.name_pattern or "")
    nowhere_else = fixed or (len(asked) == 1 and asked.issuperset(known.by_name))
    if not (known.route and len(raw)) or (nowhere_else and raw.ground_truth is None):
        return raw, known
    raw, identity = identify_objects(raw, options)
    types = {name: info.type for name, info in known.questions.items()} | dict(raw.types)
    compound = rows_where(
        raw.questions, lambda name: kind_of(types.get(name, "nominal")).empty is not None
    )
    arrivals = Arrivals(
        labels=_labels(raw, identity.owners),
        names=identity.names,
        lasting=identity.scopes.codes == MISSING,
        humans=raw.is_human() & (raw.reviewers.codes != MISSING),
        ground_truth=np.zeros(len(raw), bool) if raw.ground_truth is None else raw.ground_truth,
        pieces=np.zeros(len(raw), bool) if raw.pieces is None else raw.pieces & compound,
        has_texts=bool(raw.texts and raw.texts.values),
        fixed=fixed,
        named=named,
    )
    routes = known.route(arrivals)
    raw = replace(raw, rounds=routes.rounds)
    if (gold := routes.only_gold).any():
        authors = without(raw.reviewers, ~gold)
        raw = replace(
            raw,
            kinds=np.where(gold, RowKind.GOLD, raw.row_kinds()),
            authors=filled_from(authors, raw.authors or authors),
            reviewers=without(raw.reviewers, gold).compact(),
        )
    return raw, replace(known, carried=frozenset(routes.rounds.values) - asked)


def _without_empty_parts(raw: RawTable, parsed: RawTable, known: Known) -> RawTable:
    """Drop blanks that belong to nobody, and new rounds and questions that have no label."""
    assert raw.rounds is not None
    is_label, blank = raw.is_label(), raw.answers.codes == MISSING
    if not blank.any() and is_label.all() and len(raw):
        return raw
    wanted = ~blank | (is_label & (raw.reviewers.codes != MISSING))
    stored_rounds = {stored.name for stored in known.rounds}
    for column, stored in ((raw.rounds, stored_rounds), (raw.questions, set(known.questions))):
        live = stored.union(column.take(is_label & ~blank).compact().values)
        wanted &= rows_where(column, live.__contains__)
    if len(raw) and not is_label.any():  # decisions or texts alone join a stored round
        wanted = rows_where(raw.rounds, stored_rounds.__contains__)
        wanted &= blank | rows_where(raw.questions, known.questions.__contains__)
        if not wanted.all():
            cause = "It holds no labels, and is not about a round and a question that are stored."
            remedy = "Give it together with the labels, or after them with their --round."
            raise raw.error(wanted.argmin(), cause, remedy)
    elif not (wanted & is_label).any():
        skipped = ", ".join(f"{count:,} {kind}" for kind, count in raw.skipped.items())
        cause = f"There are no labels to read{f' (skipped: {skipped})' if skipped else ''}."
        remedy = " ".join(raw.remarks) or "Check the file, and any options that select from it."
        files = {place.name for place in parsed.places.values}
        raise InputError(cause, remedy, file=files.pop() if len(files) == 1 else None)
    if wanted.all():
        return raw
    kept = raw.take(wanted)
    assert kept.rounds is not None
    left = set(kept.rounds.compact().values)
    if empty := [name for name in raw.rounds.compact().values if name not in left]:
        kept = kept.remark(f"No round was made of {quoted(empty)}, where there are no labels.")
    return kept


def _rulings(raw: RawTable, owners: Ints) -> tuple[SheetRuling, ...]:
    if raw.kinds is None or raw.rounds is None:
        return ()
    return tuple(
        SheetRuling(
            round_name=raw.rounds.values[raw.rounds.codes[row]],
            question=raw.questions.values[raw.questions.codes[row]],
            object_row=int(owners[row]),
            answer=raw.answers.values[raw.answers.codes[row]],
            gold=bool(raw.kinds[row] == RowKind.GOLD),
            author=raw.authors.at(row) if raw.authors else None,
        )
        for row in np.flatnonzero(~raw.is_label() & (raw.answers.codes != MISSING)).tolist()
    )


def _ground_truth(raw: RawTable, owners: Ints) -> tuple[SheetRuling, ...]:
    """Give the labels that their tool marks as ground truth a second time, as gold answers."""
    if raw.ground_truth is None:
        return ()
    rows = raw.ground_truth & (raw.answers.codes != MISSING) & (raw.row_kinds() == RowKind.LABEL)
    marked = raw.take(rows)
    return _rulings(
        replace(marked, kinds=np.full(len(marked), RowKind.GOLD), authors=marked.reviewers),
        owners[rows],
    )


def _compacted(raw: RawTable) -> RawTable:
    """Forget the names and answers that only dropped rows held."""
    names = ("rounds", "questions", "reviewers", "answers")
    return replace(raw, **{name: getattr(raw, name).compact() for name in names})


def _labels(raw: RawTable, owners: Ints) -> Labels:
    assert raw.rounds is not None
    superseded = None if raw.kinds is None else raw.kinds == RowKind.SUPERSEDED
    wide = None if raw.times is None else rows_where(raw.places, lambda place: place.column)

    def text(column: Column[str] | None) -> Column[str] | None:
        return storable(column.compact()) if column and column.values else None

    return Labels(
        rounds=raw.rounds,
        questions=raw.questions,
        objects=owners,
        reviewers=raw.reviewers,
        answers=raw.answers,
        superseded=superseded if superseded is not None and superseded.any() else None,
        times=raw.times,
        created=raw.created,
        durations=raw.durations,
        notes=text(raw.notes),
        annotation_ids=text(raw.annotation_ids),
        tasks=raw.tasks,
        zone_offsets=raw.zone_offsets,
        signatures=raw.signatures,
        imported=raw.imported,
        row_timed=wide if wide is not None and wide.any() else None,
        deleted=raw.deleted,
        prefills=text(raw.prefills),
        unmeasured=raw.unmeasured,
    )


def _check_size(labels: Labels, options: ReadOptions) -> None:
    limit = options.limits.labels
    if len(labels) <= limit:
        return
    counts = labels.rounds.take(labels.answers.codes != MISSING).counts()
    if counts.max() > limit:
        name = labels.rounds.values[counts.argmax()]
        raise InputError(*too_many_labels(f'Round "{name}"', options.limits))
