"""The tables. `migrations/` creates them, and a test holds the two equal.

Triggers refuse to update or delete a row of any table but `rounds`; only `erase` lifts them.
Ids count from 1 and are given out under the write lock. Times are microseconds since 1970, in UTC.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Integer,
    MetaData,
    PrimaryKeyConstraint,
    SmallInteger,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)


def _table(name: str, *parts: Any) -> Table:
    return Table(
        name, metadata, Column("id", Integer, primary_key=True, autoincrement=False), *parts
    )


def _needed(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _link(name: str, table: str, *, nullable: bool = False, index: bool = False) -> Column[int]:
    # A batch's own row holds its receipt, so it is written last.
    late: dict[str, Any] = (
        {"deferrable": True, "initially": "DEFERRED"} if table == "batches" else {}
    )
    return Column(name, Integer, ForeignKey(f"{table}.id", **late), nullable=nullable, index=index)


codebooks = _table(
    "codebooks",
    _needed("questions", JSON),
    _needed("source", Text),  # the file as its author wrote it
    _needed("created_at", BigInteger),
)

rounds = _table(
    "rounds",
    _needed("name", Text),
    _needed("position", Integer),
    _link("codebook_id", "codebooks", nullable=True),
    Column("closed_at", BigInteger),
)

round_names = _table("round_names", _link("round_id", "rounds"), _needed("name", Text))  # former

questions = _table("questions", _needed("name", Text))

round_questions = _table(
    "round_questions",
    _link("round_id", "rounds"),
    _link("question_id", "questions"),
    UniqueConstraint("round_id", "question_id"),
)

answers = _table(
    "answers",
    _link("question_id", "questions", index=True),
    _needed("value", Text),  # JSON: a category, a list of them, or {"spans": [...]}
)

batches = _table(
    "batches",
    _needed("files", JSON),
    _needed("options", JSON),
    _needed("receipt", JSON),
    _needed("created_at", BigInteger),
)

undos = _table(
    "undos",
    _link("batch_id", "batches"),
    _needed("created_at", BigInteger),
    UniqueConstraint("batch_id"),
)

reviewers = _table("reviewers", _needed("name", Text))

# Renames, merges and `--alias`. One that came with a batch is undone with it.
aliases = _table(
    "aliases",
    _needed("old_name", Text),
    _needed("new_name", Text),
    _link("batch_id", "batches", nullable=True),
    _needed("created_at", BigInteger),
)

models = _table("models", _link("reviewer_id", "reviewers"), _link("batch_id", "batches"))

objects = _table(
    "objects",
    _needed("name", Text),
    _needed("scope", Integer),  # the one round in which the name means this object, or 0
    Column("anonymous", Boolean),  # true where the name is only a file and a row
    UniqueConstraint("name", "scope"),
)

object_groups = _table("object_groups", _needed("name", Text))

# An object's last content that was not withdrawn stands.
contents = _table(
    "contents",
    _link("object_id", "objects", index=True),
    _link("batch_id", "batches"),
    _link("group_id", "object_groups", nullable=True),
    _needed("digest", BigInteger),
    Column("fields", Text),  # JSON
    Column("text", Text),
)

# What one batch brought to one question of one round.
parts = _table(
    "parts",
    _link("batch_id", "batches"),
    _link("round_question_id", "round_questions"),
    _needed("type", Text),
    _needed("type_declared", Boolean),
    _needed("declared_categories", JSON),
    _needed("used_categories", JSON),
)

# The labels that a part held, as runs of serials: weekly exports repeat most of what is stored.
holdings = Table(
    "holdings",
    metadata,
    _link("part_id", "parts"),
    _needed("first_serial", Integer),
    _needed("last_serial", Integer),
    _needed("corrects", Boolean),
    PrimaryKeyConstraint("part_id", "first_serial"),
)

# Runs of a part's labels that began from a prediction. A model is named as its file named it.
prefills = Table(
    "prefills",
    metadata,
    _link("part_id", "parts"),
    _needed("first_serial", Integer),
    _needed("last_serial", Integer),
    _needed("model", Text),
    PrimaryKeyConstraint("part_id", "first_serial"),
)

# What one annotation held that annolab cannot measure; with no object, what a whole round held.
unmeasured = _table(
    "unmeasured",
    _link("batch_id", "batches"),
    _link("round_id", "rounds"),
    _link("object_id", "objects", nullable=True),
    _link("reviewer_id", "reviewers", nullable=True),
    _needed("counts", Text),  # JSON: [[question, what, count], ...]
)

labels = Table(
    "labels",
    metadata,
    _needed("round_question_id", Integer),
    _needed("object_id", Integer),
    _needed("serial", Integer),  # order of ingest within the round and question, from 0
    _needed("reviewer_id", Integer),
    Column("answer_id", Integer),  # null where the label is withdrawn, or deleted in its tool
    _needed("state", SmallInteger),  # see `core.history.State`
    Column("created_at", BigInteger),
    Column("updated_at", BigInteger),
    Column("duration", Double),
    Column("annotation_id", Text),
    Column("note", Text),
    # One tree serves a whole round and a single object alike.
    PrimaryKeyConstraint("round_question_id", "object_id", "serial"),
    # Postgres checks keys row by row, which makes an ingest seven times slower. There, a
    # trigger checks these four once a statement.
    *(
        ForeignKeyConstraint([f"{name}_id"], [f"{name}s.id"]).ddl_if(dialect="sqlite")
        for name in ("round_question", "object", "reviewer", "answer")
    ),
    sqlite_with_rowid=False,
)

rulings = _table(
    "rulings",
    _link("round_question_id", "round_questions"),
    _link("object_id", "objects", index=True),
    _link("answer_id", "answers", nullable=True),
    Column("cause", Text),
    Column("clause", Text),
    Column("reason", Text),
    Column("made_by", Text),
    _link("batch_id", "batches", nullable=True),  # the sheet that it came from, if any
    _needed("created_at", BigInteger),
)

# The task of each annotation, as the digest of the tool's id. The last row for one stands. It is
# read only through a label's object and reviewer, so their keys are not checked row by row.
tasks = _table(
    "tasks",
    _link("round_id", "rounds", index=True),
    _needed("object_id", Integer),
    _needed("reviewer_id", Integer),
    _needed("digest", BigInteger),
)

# The ids of the objects that `next` wrote out to be labelled again, before batch `next_batch`.
draws = _table("draws", _needed("next_batch", Integer), _needed("objects", JSON))

# The rows of the sheets that `next` wrote. The hand-out is a batch, so that it can be undone.
assignments = _table(
    "assignments",
    _link("batch_id", "batches"),
    _link("round_id", "rounds"),
    _link("reviewer_id", "reviewers"),
    _needed("number", Integer),  # by which the reviewer's sheet knows the row, from 1
    _link("object_id", "objects"),
)

# The answers that a returned sheet declined to give.
skips = _table(
    "skips",
    _link("batch_id", "batches"),
    _link("assignment_id", "assignments"),
    _link("round_question_id", "round_questions"),
)


def _run() -> list[Column[Any]]:
    """A run of rows of the table that `kind` names."""
    return [_needed("kind", Text), _needed("first_id", Integer), _needed("last_id", Integer)]


# Rulings and contents that a batch's files had, and that were stored already.
restatements = _table("restatements", _link("batch_id", "batches"), *_run())

# Rulings, contents, aliases and codebooks that no longer count.
withdrawals = _table("withdrawals", *_run(), _needed("created_at", BigInteger))

# A `core.erasure.Erasure`: salted digests, by which later files are kept from bringing it back.
erasures = _table("erasures", _needed("record", JSON), _needed("created_at", BigInteger))

# How far `sync` has read a project, in its tool's own terms. The last row for a `source` stands.
syncs = _table("syncs", _needed("source", Text), _needed("mark", JSON))
