"""Counting what became of a batch's labels, for its receipt."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from annolab.core.columns import MISSING, Column, Mask
from annolab.core.errors import InputError
from annolab.core.options.limits import Limits
from annolab.core.table import Labels
from annolab.ingest.record.changes import Outcome
from annolab.ingest.record.label_cache import StoredQuestion
from annolab.ingest.record.receipt import MOST_LISTED, Change, Receipt, edited
from annolab.store.study import StoredStudy


@dataclass
class BatchCounts:
    """Running totals over the rounds and questions of one batch."""

    study: StoredStudy
    totals: Counter[str] = field(default_factory=Counter)
    elsewhere: Counter[str] = field(default_factory=Counter)  # labels that stayed in other rounds
    sizes: dict[tuple[str, str], int] = field(default_factory=dict)  # by round and question
    grown: set[str] = field(default_factory=set)  # rounds with more blind labels by humans
    corrected: set[str] = field(default_factory=set)
    changes: list[Change] = field(default_factory=list)

    def add(
        self, stored: StoredQuestion, labels: Labels, outcome: Outcome, late: Mask, *, named: bool
    ) -> None:
        """Count one part, which is in a round that the batch `named` or in another."""
        counted = {
            "added": outcome.first & ~late,
            "late": outcome.first & late,
            "changed": outcome.changed,
            "unchanged": outcome.unchanged,
            "corrected": outcome.corrects,
            "withdrawn": outcome.changed & (labels.answers.codes == MISSING),
            "edited": outcome.first & ~late & edited(labels),
        }
        if labels.revisions is not None and labels.superseded is None:  # a log's second part
            counted["revised"] = labels.revisions
        self.totals.update({name: int(rows.sum()) for name, rows in counted.items()})
        round_name, question = stored.rq.round_name, stored.rq.question
        if (counted["added"] & self.study.roster.humans[labels.reviewers.codes]).any():
            self.grown.add(round_name)
        if outcome.corrects.any():
            self.corrected.add(round_name)
        # An export's changed labels come as a second part, which is not the whole export again.
        if (round_name, question) not in self.sizes:
            self.totals["absent"] += outcome.absent
        size = len(stored.history.standing.first) + int(outcome.first.sum())
        self.sizes[round_name, question] = size
        if not named:
            self.totals["joined"] += int(outcome.first.sum())
            self.elsewhere[round_name] += int(labels.answered().sum())
        rows = np.flatnonzero(outcome.changed)[: MOST_LISTED - len(self.changes)]
        if not len(rows):
            return
        before = Column(outcome.before, stored.history.answers.values)
        self.changes += [
            Change(
                round_name=round_name,
                question=question,
                object_id=name,
                reviewer=labels.reviewers.values[labels.reviewers.codes[row]],
                before=before.at(row),
                after=labels.answers.at(row),
            )
            for row, name in zip(rows, self.study.names(labels.objects[rows]), strict=True)
        ]

    def check(self, limits: Limits) -> None:
        """Refuse a batch that takes the project, a question or a round past a limit."""
        totals = [("reviewers", "The project", len(self.study.reviewers()))]
        totals += [
            ("categories", f'The question "{question}"', len(used))
            for question, used in self.study.catalogue.categories.items()
        ]
        rounds: Counter[str] = Counter()
        for (round_name, _), size in self.sizes.items():
            rounds[round_name] += size
        totals += [("labels", f'Round "{name}"', size) for name, size in rounds.items()]
        for name, whole, size in totals:
            if size > getattr(limits, name):
                raise InputError(
                    f"{whole} would have {size:,} {name}; the limit is {getattr(limits, name):,}.",
                    f"If that is right, raise {name} under [limits] in annolab.toml.",
                )

    def amend(self, receipt: Receipt) -> Receipt:
        """Turn the receipt that an empty store would give into this store's."""
        counts, remarks = self.totals, receipt.remarks
        if counts["uncorrected"]:
            remarks += (
                "Changes on objects with a ruling were not taken as corrections: "
                f"{counts['uncorrected']:,}. If they mend mistakes, select them with --where.",
            )
        filled = {round_.name for round_ in self.study.rounds()}
        # A log's later answer that met a stored label has replaced the log's first.
        replaced = receipt.revised_in_files - counts["revised"]
        skipped = Counter(receipt.skipped_by_kind) + Counter(superseded=replaced)
        return replace(
            receipt,
            skipped=skipped.total(),
            skipped_by_kind=dict(skipped),
            revised_in_files=counts["revised"],
            added=counts["added"],
            changed=counts["changed"],
            unchanged=counts["unchanged"],
            late=counts["late"],
            missing=receipt.missing - counts["withdrawn"],
            corrected=counts["corrected"],
            looks_mended=counts["mended"],
            joined=counts["joined"],
            absent=counts["absent"],
            edited_before_ingest=counts["edited"],
            rounds=tuple(name for name in receipt.rounds if name in filled),
            kept_in_other_rounds=dict(self.elsewhere),
            changes=tuple(self.changes),
            remarks=remarks,
        )
