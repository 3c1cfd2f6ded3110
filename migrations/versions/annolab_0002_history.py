"""Labels begun from a prediction, and questions that were not measured."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "annolab_0002"
down_revision = "annolab_0001"


def upgrade() -> None:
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
        ("id", sa.Integer),
        link("unmeasured", "batch_id", "batches"),
        link("unmeasured", "round_id", "rounds"),
        link("unmeasured", "object_id", "objects", nullable=True),
        link("unmeasured", "reviewer_id", "reviewers", nullable=True),
        ("counts", sa.Text),
    )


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
        for change in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER {name}_no_{change} BEFORE {change} ON {name} "
                f"BEGIN SELECT RAISE(ABORT, '{name} is append-only'); END"
            )
    else:
        op.execute(
            f"CREATE TRIGGER {name}_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {name} "
            "FOR EACH STATEMENT EXECUTE FUNCTION annolab_append_only()"
        )


def link(child: str, column: str, parent: str, nullable: bool = False) -> sa.Column[int]:
    late: dict[str, Any] = (
        {"deferrable": True, "initially": "DEFERRED"} if parent == "batches" else {}
    )
    key = sa.ForeignKey(f"{parent}.id", name=f"fk_{child}_{column}", **late)
    return sa.Column(column, sa.Integer, key, nullable=nullable)
