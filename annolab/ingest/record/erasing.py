"""Erasing a person's name or an object's content from everything that is stored."""

import json
import re
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from annolab.codebook.scrubbing import scrub_questions, scrub_source
from annolab.core.answers import categories_of, from_plain
from annolab.core.erasure import Erasure, Quotes, Scrubber, is_placeholder, stands
from annolab.core.errors import InputError
from annolab.core.identity import PLACEHOLDER_COPIES, content_digest
from annolab.core.mentions import Mentions, name_forms, phrase_key, with_starts
from annolab.core.text import fold, quoted, same_words, suggest, tidy
from annolab.ingest.cells import spelling_key
from annolab.ingest.record.erased_input import scrub_record
from annolab.store import schema
from annolab.store.erasures import Row, add_erasure, overwrite, scan
from annolab.store.objects import ANY_ROUND, encoded_fields, find_objects
from annolab.store.rulings import read_authors
from annolab.store.study import StoredStudy

_PSEUDONYM = re.compile(r"erased-\d+(\.\d+)?")
_SHORT_CODE = re.compile(r"(?=.*\d).{,4}")  # such as `R1`, which in a text is something else


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What one erasure changed, and where its words still are."""

    pseudonym: str | None = None
    names: tuple[str, ...] = ()  # of the person, or of the objects that lost content
    rewritten: dict[str, int] = field(default_factory=dict)  # rows, by table
    replaced: dict[str, int] = field(default_factory=dict)  # mentions and quotations, as spelt
    left_alone: dict[str, tuple[str, ...]] = field(default_factory=dict)


def erase_reviewer(study: StoredStudy, name: str, keep: Sequence[str]) -> Outcome:
    """Give a reviewer or a ruling's author a pseudonym, under every name that they have had."""
    earlier, connection = study.scrubber, study.connection
    stored = _names(study)
    name = earlier.reviewer(tidy(name))
    if fold(name) not in map(fold, stored):
        present = (reviewer.name for reviewer in study.reviewers())
        raise InputError(f'There is no reviewer "{name}".', suggest(name, present))
    present_name = study.roster.present_name(name) or name
    own = {
        fold(one): one
        for one in (present_name, *stored)
        if fold(study.roster.present_name(one) or one) == fold(present_name)
        and not _PSEUDONYM.fullmatch(one)
    }
    if not own:
        return Outcome(pseudonym=present_name)

    taken = {fold(one).partition(".")[0] for one in stored}
    pseudonym = next(one for n in count(1) if (one := f"erased-{n}") not in taken)
    erasure = Erasure(salt=_salt(earlier), pseudonym=pseudonym)
    # Former names stay distinct, so that renames and merges replay as they did.
    aliases = {key: f"{pseudonym}.{n}" if n > 1 else pseudonym for n, key in enumerate(own, 1)}
    for key, alias in aliases.items():
        erasure.record("reviewer", [spelling_key(key)], alias)
    for key, alias in aliases.items():
        erasure.record("reviewer", [key], alias)
    sought = [one for one in own.values() if not _SHORT_CODE.fullmatch(one)]
    forms = {form for one in sought for form in name_forms(one)}
    accounts = {phrase_key(one.partition("@")[0]) for one in sought}
    erasure.record("form", forms)
    erasure.record("account", (key for key in accounts if " " in key))
    scrubber, mentions = Scrubber([erasure]), Mentions(forms)
    alike = [
        n for n in dict.fromkeys(stored) if scrubber.reviewer(n) == n and any(mentions.find(n))
    ]
    keys, own_words = set(map(phrase_key, alike)), set(" ".join(accounts).split())
    others = (keys | set(" ".join(keys).split())) - own_words
    erasure.record("kept", with_starts([*others, *map(phrase_key, keep)]))

    rewritten = _rewrite(study, scrubber)
    add_erasure(connection, erasure)
    finder = Scrubber([erasure])  # one whose count is not shown
    left = _still_holding(study, lambda text: finder.prose(text) != text)
    return Outcome(
        pseudonym=pseudonym,
        names=tuple(own.values()),
        rewritten=rewritten,
        replaced=dict(scrubber.replaced.most_common()),
        left_alone=_filled(left | {"reviewers": set(alike).intersection(_names(study))}),
    )


def _names(study: StoredStudy) -> list[str]:
    """List every name of a reviewer or of a ruling's author, undone or not."""
    names = [row["name"] for row in scan(study.connection, schema.reviewers, "name")]
    for row in scan(study.connection, schema.aliases, "old_name", "new_name"):
        names += [row["old_name"], row["new_name"]]
    return names + read_authors(study.connection)


def erase_object(study: StoredStudy, name: str, round_name: str | None) -> Outcome:
    """Replace an object's texts and fields, wherever they are stored or quoted."""
    earlier, connection = study.scrubber, study.connection
    number = _find_object(study, earlier.object_id(tidy(name)), round_name)
    own = [content for content in _contents(study) if content.owner == number]
    texts = {content.text for content in own if content.text and stands(content.text)}
    values, shared = _own_values(study, own)
    erasure = Erasure(salt=_salt(earlier), objects=[number])
    erasure.record("text", texts)
    erasure.record("value", values)

    objects = {row["id"]: row for row in scan(connection, schema.objects, "name", "anonymous")}
    own_id = objects[number]["name"]
    # With no text, an id such as a file's name is what stands for the content.
    unnamed = objects[number]["anonymous"] or own_id.isdecimal() or is_placeholder(own_id)
    ids = set() if unnamed or any(content.text for content in own) else {own_id}
    probe = Scrubber([erasure])
    holders = {number} | {
        content.owner for content in _contents(study) if content.changed_by(probe)
    }
    # Stored notes quote it with earlier pseudonyms in place of the names.
    quotable = {*texts, *values, *ids, *map(earlier.prose, texts)}
    quotes = Quotes(quotable)
    others = (content.words for content in _contents(study) if content.owner not in holders)
    quotes.drop_common(others, PLACEHOLDER_COPIES)
    as_ids = {same_words(earlier.identifier(text)) for text in texts}
    for one in (objects[holder]["name"] for holder in holders):
        if same_words(one) in as_ids or one in values or any(quotes.find(one)):
            ids.add(one)
    if number in earlier.objects and not (texts or values or ids):
        return Outcome(left_alone=_filled({"fields": shared}))
    erasure.record("id", ids)
    erasure.record_quotations(quotable)

    scrubber = Scrubber([erasure], quotes)
    rewritten = _rewrite(study, scrubber)
    erasure.record_quotations(scrubber.replaced.keys() - quotable)
    add_erasure(connection, erasure)
    left = _still_holding(study, lambda text: any(quotes.find(text)))
    # Those that shared its text may be copies, or other responses to one prompt.
    copies = holders - {number}
    partly = {
        objects[content.owner]["name"]
        for content in _contents(study)
        if content.owner in copies and any(stands(v) and n not in shared for n, v in content.values)
    }
    return Outcome(
        names=tuple(objects[holder]["name"] for holder in sorted(holders)),
        rewritten=rewritten,
        replaced=dict(scrubber.replaced.most_common()),
        left_alone=_filled(left | {"fields": shared, "copies": partly}),
    )


@dataclass(frozen=True, slots=True)
class _Content:
    """One version of an object's content, withdrawn or not."""

    owner: int
    text: str | None
    values: list[tuple[str, str]]  # its fields and its group, by name

    @property
    def words(self) -> str:
        return "\n".join([self.text or "", *(value for _, value in self.values)])

    def changed_by(self, scrubber: Scrubber) -> bool:
        if self.text and stands(self.text):
            return scrubber.text(self.text) != self.text
        return any(scrubber.value(value) != value for _, value in self.values)


def _contents(study: StoredStudy) -> Iterator[_Content]:
    groups = {
        row["id"]: row["name"] for row in scan(study.connection, schema.object_groups, "name")
    }
    for row in scan(study.connection, schema.contents, "object_id", "text", "fields", "group_id"):
        values = list(json.loads(row["fields"] or "{}").items())
        if row["group_id"]:
            values.append(("group", groups[row["group_id"]]))
        yield _Content(row["object_id"], row["text"], values)


def _own_values(study: StoredStudy, own: Sequence[_Content]) -> tuple[set[str], set[str]]:
    """Return the values that only an object and its copies have, and its other fields' names."""
    names = {value: name for one in own for name, value in one.values if stands(value)}
    texts = {same_words(one.text or "") for one in own}
    holders: dict[str, set[int]] = defaultdict(set)
    shared = set()
    for content in _contents(study) if names else ():
        for value in (value for _, value in content.values if value in names):
            if same_words(content.text or "") not in texts:
                shared.add(value)
            elif not content.text:
                holders[value].add(content.owner)
    # With no text to tell copies by, a value that many objects have describes none of them.
    shared.update(value for value, held in holders.items() if len(held) >= PLACEHOLDER_COPIES)
    return set(names) - shared, {names[value] for value in shared}


def _find_object(study: StoredStudy, name: str, round_name: str | None) -> int:
    """Objects of undone batches count too, since their words are still stored."""
    _, scopes, ids = find_objects(study.connection, [name])
    by_scope = dict(zip(scopes.tolist(), ids.tolist(), strict=True))
    if not by_scope:
        raise InputError(
            f"There is no object {quoted([name])}.", "Give its id, as `queue` shows it."
        )
    if len(by_scope) == 1 and not round_name:
        return int(ids[0])
    rounds = {row["id"]: row["name"] for row in scan(study.connection, schema.rounds, "name")}
    if not round_name:
        named = quoted(rounds[scope] for scope in by_scope if scope != ANY_ROUND)
        cause = f"The id {quoted([name])} means several objects, as ids start again in {named}."
        raise InputError(cause, "Say which with --round.")
    scope = next((key for key, one in rounds.items() if fold(one) == fold(round_name)), None)
    scope = scope or study.catalogue.round_id(study.catalogue.find_round(round_name).name)
    if not (number := by_scope.get(scope) or by_scope.get(ANY_ROUND)):
        raise InputError(f'Round "{round_name}" has no object {quoted([name])}.', "Check --round.")
    return int(number)


def _rewrite(study: StoredStudy, scrubber: Scrubber) -> dict[str, int]:
    """Scrub every column that may hold users' words, and count the rows that changed."""
    connection, person, prose = study.connection, scrubber.reviewer, scrubber.prose
    reviewers = {fold(row["name"]) for row in scan(connection, schema.reviewers, "name")}

    def author(name: str) -> str:
        """It may be a reviewer, or any few words."""
        return person(name) if fold(name) in reviewers else scrubber.identifier(person(name))

    def content(row: Row) -> Row:
        text, fields = row["text"] and scrubber.text(row["text"]), json.loads(row["fields"] or "{}")
        new = {
            scrubber.identifier(name): scrubber.field(value, has_text=stands(text))
            for name, value in fields.items()
        }
        if text != row["text"]:
            row = row | {"text": text, "digest": content_digest(text)}
        return row if new == fields else row | {"fields": encoded_fields(new)}

    def record(value: Any) -> Any:
        return scrub_record(value, scrubber)

    rules: dict[str, dict[str, Callable[[Any], Any]]] = {
        "reviewers": {"name": person},
        "aliases": {"old_name": person, "new_name": person},
        "prefills": {"model": person},
        "rounds": {"name": scrubber.round_name},
        "round_names": {"name": scrubber.round_name},
        "objects": {"name": scrubber.object_id},
        "object_groups": {"name": scrubber.value},
        "labels": {"note": prose, "annotation_id": scrubber.identifier},
        "rulings": {"made_by": author, "clause": scrubber.identifier, "reason": prose},
        "batches": {"files": record, "options": record, "receipt": record},
        "codebooks": {
            "questions": lambda questions: scrub_questions(questions, scrubber),
            "source": lambda source: scrub_source(source, scrubber),
        },
    }
    counts: Counter[str] = Counter()

    def rewrite(name: str, columns: Iterable[str], scrub: Callable[[Row], Row]) -> None:
        table = schema.metadata.tables[name]
        if rows := [new for row in scan(connection, table, *columns) if (new := scrub(row)) != row]:
            overwrite(connection, table, rows)
            counts[name] = len(rows)

    rewrite("contents", ("text", "fields", "digest"), content)
    for name, columns in rules.items():
        rewrite(name, columns, partial(_by_column, columns))
    return dict(counts)


def _by_column(rules: dict[str, Callable[[Any], Any]], row: Row) -> Row:
    return row | {column: rule(row[column]) for column, rule in rules.items() if row[column]}


def _still_holding(study: StoredStudy, holds: Callable[[str], bool]) -> dict[str, Iterable[str]]:
    """Find the categories, questions and objects' contents that have the words."""
    connection = study.connection
    answers = (
        from_plain(json.loads(row["value"])) for row in scan(connection, schema.answers, "value")
    )
    categories = {name for answer in answers for name in categories_of(answer)}
    categories.update(c.id for b in study.codebooks() for q in b.questions for c in q.categories)
    questions = (row["name"] for row in scan(connection, schema.questions, "name"))
    owners = {
        content.owner
        for content in _contents(study)
        if holds(content.text or "") or any(holds(value) for _, value in content.values)
    }
    return {
        "categories": list(filter(holds, categories)),
        "questions": list(filter(holds, questions)),
        "texts": study.names(np.array(sorted(owners), np.int32)),
    }


def _filled(lists: dict[str, Iterable[str]]) -> dict[str, tuple[str, ...]]:
    return {kind: names for kind, found in lists.items() if (names := tuple(sorted(found)))}


def _salt(earlier: Scrubber) -> str:
    return earlier.erasures[0].salt if earlier else secrets.token_hex(16)
