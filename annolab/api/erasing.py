"""Erasing a person's name or an object's content."""

from collections.abc import Sequence
from dataclasses import dataclass

from annolab.api.base import ProjectBase
from annolab.errors import UsageError
from annolab.model.result import Result
from annolab.store.study import StoredStudy


@dataclass(frozen=True, kw_only=True)
class Erased(Result):
    """What was erased or, if it is not `done`, what would be."""

    done: bool
    pseudonym: str | None  # for a person
    names: tuple[str, ...]  # the person's, or the ids of the objects that lose content
    rewritten: dict[str, int]  # rows, by table
    replaced: dict[str, int]  # mentions and quotations, as they were spelt
    left_alone: dict[str, tuple[str, ...]]  # categories, questions, texts, reviewers and fields
    backups: tuple[str, ...]  # those beside the store, which still have the words


class Erasing(ProjectBase):
    """The one act that cannot be taken back."""

    def erase(
        self,
        *,
        reviewer: str | None = None,
        object: str | None = None,  # noqa: A002
        round: str | None = None,  # noqa: A002
        keep: str | Sequence[str] = (),
        yes: bool = False,
    ) -> Erased:
        """Give a person a lasting pseudonym, or remove an object's content. No figure changes.

        Without `yes`, say what would be erased. `keep` has words that only look like the name, and
        `round` says which object is meant where ids start again.
        """
        from annolab.intake.erasing import erase_object, erase_reviewer

        if (reviewer is None) == (object is None):
            raise UsageError("Say what to erase.", "Give either --reviewer NAME or --object ID.")
        if (round and reviewer) or (keep and object):
            raise UsageError("--keep goes with --reviewer, and --round with --object.")
        with self._database.writing(dry_run=not yes) as connection:
            study = StoredStudy(connection)
            if reviewer is not None:
                words = [keep] if isinstance(keep, str) else keep
                outcome = erase_reviewer(study, str(reviewer), words)
            else:
                outcome = erase_object(study, str(object), round)
        if yes:  # also when nothing was left, as an earlier try may have been cut off here
            self._database.compact()
        return Erased(done=yes, backups=tuple(map(str, self._database.backups())), **vars(outcome))
