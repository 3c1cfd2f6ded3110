"""Tasks, assignments, withdrawals, erasures, former names, pre-filled labels and short digests."""

import hashlib
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "annolab_0002"
down_revision = "annolab_0001"

Run = tuple[int, int]
ROWS_A_STATEMENT = 50_000


def upgrade() -> None:
    number = ("id", sa.Integer)
    run = [("kind", sa.Text), ("first_id", sa.Integer), ("last_id", sa.Integer)]
    table(
        "prefills",
        link("prefills", "part_id", "parts"),
        ("first_serial", sa.Integer),
        ("last_serial", sa.Integer),
        ("model", sa.Text),
        key=("part_id", "first_serial"),
    )
    table(
        "unmeasured",
        number,
        link("unmeasured", "batch_id", "batches"),
        link("unmeasured", "round_id", "rounds"),
        link("unmeasured", "object_id", "objects", nullable=True),
        link("unmeasured", "reviewer_id", "reviewers", nullable=True),
        ("counts", sa.Text),
    )
    table(
        "tasks",
        number,
        link("tasks", "round_id", "rounds"),
        ("object_id", sa.Integer),
        ("reviewer_id", sa.Integer),
        ("digest", sa.BigInteger),
    )
    op.create_index("ix_tasks_round_id", "tasks", ["round_id"])
    table("draws", number, ("next_batch", sa.Integer), ("objects", sa.JSON))
    table(
        "assignments",
        number,
        link("assignments", "batch_id", "batches"),
        link("assignments", "round_id", "rounds"),
        link("assignments", "reviewer_id", "reviewers"),
        ("number", sa.Integer),
        link("assignments", "object_id", "objects"),
    )
    table(
        "skips",
        number,
        link("skips", "batch_id", "batches"),
        link("skips", "assignment_id", "assignments"),
        link("skips", "round_question_id", "round_questions"),
    )
    table("round_names", number, link("round_names", "round_id", "rounds"), ("name", sa.Text))
    table("restatements", number, link("restatements", "batch_id", "batches"), *run)
    table("withdrawals", number, *run, ("created_at", sa.BigInteger))
    table("syncs", number, ("source", sa.Text), ("mark", sa.JSON))
    table("erasures", number, ("record", sa.JSON), ("created_at", sa.BigInteger))

    digest_short_texts()
    batches = query(
        sa.text(
            "SELECT b.id, b.options, b.receipt, b.created_at, u.created_at AS undone_at "
            "FROM batches b LEFT JOIN undos u ON u.batch_id = b.id ORDER BY b.id"
        ).columns(options=sa.JSON, receipt=sa.JSON)
    )
    recall_round_names(batches)
    # The first format did not say which later batches had a text or a ruling again. Each that may
    # have had it is taken to, so that nothing is withdrawn which a live batch's files held.
    settle("contents", texts_repeated(batches), batches)
    settle("rulings", rulings_repeated(batches), batches)


def digest_short_texts() -> None:
    """Texts under 20 characters had the digest 0."""
    rows = query(sa.text("SELECT id, text FROM contents WHERE digest = 0 AND text IS NOT NULL"))
    found = [(digest(words), key) for key, text in rows if (words := same_words(text))]
    if not found:
        return
    bind = op.get_bind()
    if bind.dialect.name == "sqlite":
        op.execute("DROP TRIGGER contents_no_update")
        bind.exec_driver_sql("UPDATE contents SET digest = ? WHERE id = ?", found)
        refuse_on_sqlite("contents", "update")
        return
    op.execute("ALTER TABLE contents DISABLE TRIGGER contents_append_only")
    for start in range(0, len(found), ROWS_A_STATEMENT):
        bind.exec_driver_sql(
            "UPDATE contents SET digest = new.digest FROM unnest(%s::bigint[], %s::integer[]) "
            "AS new (digest, id) WHERE contents.id = new.id",
            tuple(map(list, zip(*found[start : start + ROWS_A_STATEMENT], strict=True))),
        )
    op.execute("ALTER TABLE contents ENABLE TRIGGER contents_append_only")


def same_words(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def digest(words: str) -> int:
    return int.from_bytes(hashlib.blake2b(words.encode(), digest_size=8).digest()) >> 1


def recall_round_names(batches: Sequence[Any]) -> None:
    """A receipt lists a batch's rounds, in the order of its parts, as they were called then."""
    filled: dict[int, dict[int, str]] = defaultdict(dict)
    for batch_id, round_id, name in query(
        sa.text(
            "SELECT p.batch_id, r.id, r.name FROM parts p "
            "JOIN round_questions q ON q.id = p.round_question_id "
            "JOIN rounds r ON r.id = q.round_id ORDER BY p.id"
        )
    ):
        filled[batch_id][round_id] = name
    former: dict[tuple[int, str], None] = {}
    for batch in batches:
        then = [*batch.receipt["rounds"], *batch.receipt["kept_in_other_rounds"]]
        if not batch.undone_at and len(then) == len(filled[batch.id]):
            for (round_id, name), old in zip(filled[batch.id].items(), then, strict=True):
                if old != name:
                    former[round_id, old] = None
    insert("round_names", ("round_id", "name"), former)


def texts_repeated(batches: Sequence[Any]) -> dict[int, list[Run]]:
    """Any batch may have had the texts that stood then, but for updates of others that stand."""
    firsts: dict[int, list[int]] = defaultdict(list)
    for batch_id, key in query(
        sa.text(
            "SELECT batch_id, id FROM contents c WHERE NOT EXISTS (SELECT 1 FROM contents earlier "
            "WHERE earlier.object_id = c.object_id AND earlier.id < c.id "
            "AND earlier.batch_id NOT IN (SELECT batch_id FROM undos))"
        )
    ):
        firsts[batch_id].append(key)
    brought = {batch_id: joined((key, key) for key in keys) for batch_id, keys in firsts.items()}
    return {
        later.id: joined(
            run
            for batch in batches[:place]
            if not batch.undone_at or batch.undone_at > later.created_at
            for run in brought.get(batch.id, ())
        )
        for place, later in enumerate(batches)
    }


def rulings_repeated(batches: Sequence[Any]) -> dict[int, list[Run]]:
    """A batch that read decisions may have had the earlier ones on the objects that it holds."""
    earlier = sa.text(
        "SELECT r.id, r.cause FROM rulings r JOIN parts p USING (round_question_id) "
        "WHERE p.batch_id = :batch AND r.batch_id < :batch AND EXISTS (SELECT 1 FROM labels l "
        "JOIN holdings h ON l.serial BETWEEN h.first_serial AND h.last_serial "
        "WHERE h.part_id = p.id AND l.round_question_id = r.round_question_id "
        "AND l.object_id = r.object_id)"
    )
    found = {}
    for batch in batches:
        by_tool = any(name in batch.receipt["format"] for name in ("annolab", "prodigy", "toloka"))
        ruled, gold = (by_tool or f"{kind}_column" in batch.options for kind in ("ruling", "gold"))
        rows = query(earlier.bindparams(batch=batch.id)) if ruled or gold else []
        found[batch.id] = joined(
            (k, k) for k, cause in rows if (gold if cause == "gold" else ruled)
        )
    return found


def settle(kind: str, repeated: dict[int, list[Run]], batches: Sequence[Any]) -> None:
    """Record what each batch repeated, and withdraw what only undone batches had."""
    rows = ((batch_id, kind, *run) for batch_id, runs in repeated.items() for run in runs)
    insert("restatements", ("batch_id", "kind", "first_id", "last_id"), rows)
    held = joined(run for batch in batches if not batch.undone_at for run in repeated[batch.id])
    gone: dict[int, list[Run]] = defaultdict(list)
    undone = f"SELECT t.id, u.created_at FROM {kind} t JOIN undos u USING (batch_id) ORDER BY t.id"
    for key, undone_at in query(sa.text(undone)):
        place = bisect_left(held, key, key=lambda run: run[1])
        if place == len(held) or held[place][0] > key:
            gone[undone_at].append((key, key))
    rows = ((at, kind, *run) for at, runs in gone.items() for run in joined(runs))
    insert("withdrawals", ("created_at", "kind", "first_id", "last_id"), rows)


def joined(runs: Iterable[Run]) -> list[Run]:
    """Sort runs of ids, and join those that touch."""
    found: list[Run] = []
    for first, last in sorted(runs):
        if found and first <= found[-1][1] + 1:
            found[-1] = found[-1][0], max(found[-1][1], last)
        else:
            found.append((first, last))
    return found


def query(statement: Any) -> Sequence[Any]:
    return op.get_bind().execute(statement).all()


def insert(name: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    start = query(sa.text(f"SELECT count(*) FROM {name}"))[0][0] + 1
    records = [dict(zip(columns, row, strict=True), id=key) for key, row in enumerate(rows, start)]
    if records:
        op.get_bind().execute(sa.table(name, *map(sa.column, records[0])).insert(), records)


def table(name: str, *parts: Any, key: tuple[str, ...] = ("id",)) -> None:
    """Create an append-only table. A pair of name and type is a column that cannot be null."""
    op.create_table(
        name,
        *(
            sa.Column(*part, nullable=False, autoincrement=False)
            if isinstance(part, tuple)
            else part
            for part in parts
        ),
        sa.PrimaryKeyConstraint(*key, name=f"pk_{name}"),
    )
    if op.get_bind().dialect.name == "sqlite":
        refuse_on_sqlite(name, "update")
        refuse_on_sqlite(name, "delete")
    else:
        op.execute(
            f"CREATE TRIGGER {name}_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {name} "
            "FOR EACH STATEMENT EXECUTE FUNCTION annolab_append_only()"
        )


def refuse_on_sqlite(name: str, change: str) -> None:
    op.execute(
        f"CREATE TRIGGER {name}_no_{change} BEFORE {change} ON {name} "
        f"BEGIN SELECT RAISE(ABORT, '{name} is append-only'); END"
    )


def link(child: str, column: str, parent: str, nullable: bool = False) -> sa.Column[int]:
    late: dict[str, Any] = (
        {"deferrable": True, "initially": "DEFERRED"} if parent == "batches" else {}
    )
    key = sa.ForeignKey(f"{parent}.id", name=f"fk_{child}_{column}", **late)
    return sa.Column(column, sa.Integer, key, nullable=nullable)
