"""Rules 2 and 3: keeping each label in its own round, though every export repeats it."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from annolab.core.answers import Answer, categories_of, renamed
from annolab.core.codebook import match_categories
from annolab.core.columns import MISSING, Column, Ints, Mask, recode
from annolab.core.errors import InputError
from annolab.core.joins import combine, distinct, find_rows, pick
from annolab.core.known import Arrivals, Routes
from annolab.core.options.reading import Pairs
from annolab.core.options.recording import IntakeOptions
from annolab.core.text import fold, quoted, tidy
from annolab.ingest.grouping import groups
from annolab.ingest.record.annotations import (
    Annotations,
    choose_row_order,
    find_same,
    incoming_annotations,
    old_rows_come_first,
    pair_rows,
    stored_annotations,
)
from annolab.ingest.record.label_cache import LabelCache
from annolab.store.batches import drawn_since


class Router:
    """Gives each row of a batch its round.

    Labels that are neither shown to be old nor shown to be new go to the round named. Then there
    is either a `question`, which the caller must raise, or a count of them in `repeats`.
    """

    def __init__(self, cache: LabelCache, options: IntakeOptions, respellings: Pairs) -> None:
        self.cache, self.options, self.respellings = cache, options, respellings
        self.question: InputError | None = None
        self.repeats: Counter[str] = Counter()  # by the round that had them before

    def __call__(self, arrivals: Arrivals) -> Routes:
        named, new = arrivals.labels.rounds, incoming_annotations(self.cache, arrivals)
        stored = [round_.name for round_ in self.cache.study.rounds()]
        names = list(dict.fromkeys([*stored, *named.values]))
        places = {name: place for place, name in enumerate(names)}
        homes = recode(named.codes, [places[name] for name in named.values])
        known = new.objects >= 0
        if not known.any():
            return Routes(rounds=named, only_gold=np.zeros(len(named), bool))
        past = stored_annotations(self.cache, distinct(new.objects[known]))
        for name in () if arrivals.fixed else named.values:
            rows = np.flatnonzero(known & (named.codes == named.values.index(name)))
            if len(rows):
                read = partial(
                    _Batch, self, arrivals.take(rows), new.take(rows), past, names, places[name]
                )
                batch = read(newest_first=False)
                if self.options.new_only and batch.has_passes:
                    unseen = ~known & (named.codes == named.values.index(name))
                    batch = self._choose([batch, read(newest_first=True)], arrivals, rows, unseen)
                homes[rows] = batch.homes()
        # Named rounds keep their order, in which the new ones are created.
        order = list(
            dict.fromkeys([*(name for name in stored if name not in named.values), *named.values])
        )
        final = {name: place for place, name in enumerate(order)}
        return Routes(
            rounds=Column(recode(homes, [final[name] for name in names]), order).compact(),
            only_gold=_added_by_outsiders(arrivals, replace(new, rounds=homes), past),
        )

    def _choose(
        self, readings: list["_Batch"], arrivals: Arrivals, rows: Ints, unseen: Mask
    ) -> "_Batch":
        """Choose between reading some `rows` from the top and from the bottom, or ask.

        The rows that are `unseen` are on objects that no round has.
        """
        labels, (down, up) = arrivals.labels, readings
        rounds = [reading.paired_rounds() for reading in readings]
        moved = np.flatnonzero(rounds[0] != rounds[1])
        answers = [down.labels[moved], labels.answers.codes[rows[moved]]]
        kept = find_rows([*answers, rounds[0][moved]], [*answers, rounds[1][moved]]) != MISSING
        if kept.all():
            return down
        series = groups(labels.questions.codes, labels.reviewers.codes)[0]
        blocks, departing = [], []
        for round_, places in zip(readings, rounds, strict=True):
            old, new = np.zeros(len(labels), bool), unseen & arrivals.humans & labels.answered()
            old[rows] = round_.standing & (places != MISSING) & (places != round_.target)
            new[rows] = round_.standing & (places == round_.target)
            blocks.append(old_rows_come_first(series, old, new, newest_first=round_ is up))
            departs = round_.departs(np.where(round_.second, MISSING, places))
            departing.append(np.bincount(round_.labels, departs))
        misses = [int((a > b).sum()) for a, b in (departing, departing[::-1])]
        if (chosen := choose_row_order(blocks, misses)) is not None:
            return readings[chosen]
        row = int(rows[moved[~kept][0]])
        raise InputError(
            f"{labels.reviewers.at(row)} has several rows on "
            f"{quoted([arrivals.names[labels.objects[row]]])}, and neither times, the rows' order "
            "nor the stored answers show which is the later.",
            "Name a column of rounds with --round-column, or one of times with --time-column. "
            "Or load the new round's rows alone, with --repeat.",
        )


class _Batch:
    """The rows on stored objects that are meant for one round, the `target`."""

    def __init__(
        self,
        router: Router,
        arrivals: Arrivals,
        new: Annotations,
        past: Annotations,
        names: list[str],
        target: int,
        *,
        newest_first: bool,
    ) -> None:
        self.router, self.arrivals, self.options = router, arrivals, router.options
        self.names, self.target = names, target
        # `find_rows` takes the last match: the target's if it has one, else the latest round's.
        self.new, self.past = new, past.take(np.argsort(past.rounds == target, kind="stable"))
        labels, past = arrivals.labels, self.past
        self.given = arrivals.humans & (labels.answers.codes != MISSING)
        self.standing = self.given & labels.answered()
        self.same_rows, tagged = find_same(new, past, labels)
        self.same = pick(past.rounds, self.same_rows)
        self.by_tag = pick(past.rounds, tagged)
        comparable = self._comparable()[past.rounds]
        self.earlier_rows = find_rows(new.who, past.who, comparable)
        self.earlier = pick(past.rounds, self.earlier_rows)
        self.labels = groups(labels.questions.codes, labels.objects, labels.reviewers.codes)[0]
        in_sheet = self.given & (new.tasks == 0) & (new.tags == 0) & ~arrivals.pieces
        rows, rounds, left = pair_rows(
            new,
            past.take(comparable),
            np.where(in_sheet, self.labels, MISSING),
            self.same,
            newest_first=newest_first,
        )
        self.has_passes = len(rows) + len(left) > 0
        self.earlier[rows] = rounds
        held = pick(past.rounds, find_rows([new.objects[left]], [past.objects], comparable))
        self.earlier[left] = held
        self.second = np.isin(np.arange(len(labels)), left)  # beside the row for each stored label

    def paired_rounds(self) -> Ints:
        """Give each row the round of the stored label that it stands for; a second row is new."""
        paired = np.where(self.second, self.target, self.earlier)
        return np.where(self.same != MISSING, self.same, paired)

    def homes(self) -> Ints:
        """Give each row its round."""
        homes = np.where(self.given, self.same, MISSING)
        by_task = self._by_task()
        pending = self.given & (homes == MISSING)
        homes[pending & (self.earlier == self.target) & (by_task == MISSING)] = self.target
        pending &= (homes == MISSING) & (self.earlier != MISSING)
        proven = pending & self._shown_new(by_task)
        homes[proven] = self.target
        unproven = pending & ~proven
        second = unproven & self.second
        if self.options.repeat and not (self.options.new_only or second.any()):  # done in place
            homes[self.given & ((homes == MISSING) | self._edited())] = self.target
        elif unproven.any():
            homes[unproven] = self._unproven(unproven, second, by_task)[unproven]
        return self._with_the_rest(homes, by_task)

    def _comparable(self) -> Mask:
        """Mark the rounds that asked one of the batch's questions."""
        catalogue, questions = self.router.cache.study.catalogue, self.arrivals.labels.questions
        rounds = (catalogue.by_name.get(name) for name in self.names)
        return np.array([bool(r and r.questions.keys() & questions.values) for r in rounds])

    def _by_task(self) -> Ints:
        """Find the round of each row's task: as recorded, or else by its other annotations."""
        new, past = self.new, self.past
        task = [new.objects, new.tasks]
        found = pick(past.rounds, find_rows(task, [past.objects, past.tasks], past.tasks != 0))
        shown = self.given & (self.same != MISSING) & (new.tasks != 0)
        found = np.where(found != MISSING, found, pick(self.same, find_rows(task, task, shown)))
        # Where every annotation was made anew, the tasks were worked through a second time.
        anew = self.standing & (self.same == MISSING) & self._differ(new.tags, past.tags)
        anew &= (self.earlier == found) & (self.by_tag == MISSING)
        second_passes = np.setdiff1d(found[anew], self.same[self.standing])
        return np.where(np.isin(found, second_passes), MISSING, found)

    def _differ(self, marks: Ints, stored_marks: Ints) -> Mask:
        before = pick(stored_marks, self.earlier_rows, 0)
        differing: Mask = (marks != 0) & (before != 0) & (marks != before)
        return differing

    def _shown_new(self, by_task: Ints) -> Mask:
        """Mark the rows with another annotation id or task than their reviewer's earlier label."""
        other = self._differ(self.new.tags, self.past.tags) | self._differ(
            self.new.tasks, self.past.tasks
        )
        other &= (by_task == MISSING) & (self.by_tag == MISSING)
        if (imported := self.arrivals.labels.imported) is not None:
            other &= ~imported  # its id is another project's, and may be that of an import too
        return other

    def _unproven(self, rows: Mask, second: Mask, by_task: Ints) -> Ints:
        """Place the labels that their reviewers gave before, with nothing to show them new."""
        new, target = self.new, self.target
        tied = np.where(by_task != MISSING, by_task, self.by_tag)
        old = np.where(tied != MISSING, tied, self.earlier)
        if self.options.new_only:
            again = second.any() and (self.options.repeat or self._were_drawn(second, old))
            return np.where(second, target, old) if again else old
        # Beside annotations that are plainly the old ones, it is an edit.
        carried = self.standing & (self.same != MISSING)
        edits = self._over_half(self.same, carried)[old]
        edits |= find_rows([new.objects, old], [new.objects, self.same], carried) != MISSING
        edits = (edits & ~second) | (old == target)
        doubtful = rows & ~edits
        if self.options.repeat or not doubtful.any() or self._were_drawn(doubtful, old):
            return np.where(edits, old, target)
        returned = self._over_half(np.where(carried, self.same, old), carried | doubtful)
        if (asked := doubtful & returned[old]).any() and not self.arrivals.named:
            self.router.question = self._question(old[asked], second[asked])
        repeats = doubtful & (tied == MISSING)
        self.router.repeats.update(self.names[place] for place in old[repeats].tolist())
        return np.where(repeats, target, old)

    def _over_half(self, rounds: Ints, rows: Mask) -> Mask:
        """Mark the rounds of whose objects, among these reviewers', some rows have over half."""
        past = self.past.take(np.isin(self.past.reviewers, self.new.reviewers[self.given]))
        here = self._objects_by_round(rounds[rows], self.new.objects[rows])
        over: Mask = 2 * here > self._objects_by_round(past.rounds, past.objects)
        return over

    def _objects_by_round(self, rounds: Ints, objects: Ints) -> Ints:
        firsts = np.unique(combine([rounds, objects]), return_index=True)[1]
        return np.bincount(rounds[firsts], minlength=len(self.names))

    def _were_drawn(self, rows: Mask, old: Ints) -> bool:
        """Say whether `next` has, since their rounds began, drawn all these objects to repeat."""
        study = self.router.cache.study
        asked = (
            rq
            for place in distinct(old[rows])
            for rq in study.catalogue.of_round(self.names[place])
        )
        draws = drawn_since(study.connection, max(rq.batches[0] for rq in asked))
        return any(np.isin(self.new.objects[rows], drawn).all() for drawn in draws)

    def _question(self, old: Ints, second: Mask) -> InputError:
        name = self.names[int(np.bincount(old).argmax())]
        if second.all():
            remedy = "Each is a second row on its object. If they are edits, give --new-only."
        elif second.any():
            remedy = (
                "If the file is a running total, give --new-only, and --repeat too if the second "
                "rows on an object are repeats."
            )
        else:
            remedy = "If the file is a running total, give --new-only."
        remedy += " If those objects were labelled again, give --repeat."
        if not self.arrivals.has_texts:
            remedy += " If they are other objects and ids start again, give --ids-per-round."
        return InputError(
            f'This brings back most objects of round "{name}" from the same reviewers, and '
            f"nothing shows whether {len(old):,} of the labels on them are old or new.",
            remedy,
        )

    def _edited(self) -> Mask:
        """Mark the rows of stored annotations that have a later time or another answer now."""
        known = (self.same != MISSING) & (self.same != self.target)
        edited: Mask = self.new.changed > pick(self.past.changed, self.same_rows, 0)
        edited &= self.new.instants == pick(self.past.instants, self.same_rows, 0)
        # Rows that each hold one tick or span cannot be compared with a whole answer.
        whole = known & (np.bincount(self.labels)[self.labels] == 1)
        edited |= self.departs(np.where(whole, self.same, MISSING))
        edited &= known
        return edited

    def departs(self, rounds: Ints) -> Mask:
        """Mark the rows that have neither the blind nor the revised answer of a round for each."""
        cache, labels = self.router.cache, self.arrivals.labels
        departs = np.zeros(len(labels), bool)
        mapped = {fold(old): new for old, new in self.router.respellings}
        own = replace(labels, objects=self.new.objects, reviewers=Column(self.new.reviewers, []))
        cache.expect(())
        for place in distinct(rounds[rounds != MISSING]).tolist():
            for rq in cache.study.catalogue.of_round(self.names[place]):
                asked = np.array([name == rq.question for name in labels.questions.values])
                rows = np.flatnonzero((rounds == place) & asked[labels.questions.codes])
                stored = cache.stored(rq)
                places, standing = stored.find(own.take(rows)), stored.history.standing
                given = _coded_as(labels.answers.take(rows), stored.history.answers.values, mapped)
                before = [
                    stored.answers(pick(kept, places)) for kept in (standing.counted, standing.last)
                ]
                departs[rows] = (places != MISSING) & (given != before[0]) & (given != before[1])
        return departs

    def _with_the_rest(self, homes: Ints, by_task: Ints) -> Ints:
        """Send second labels, blanks, models' answers and rulings after their task or object."""
        new, past, target = self.new, self.past, self.target
        placed = np.flatnonzero(homes != MISSING)
        placed = placed[np.lexsort((homes[placed], homes[placed] == target))]
        beside = find_rows([new.objects, new.tasks], [new.objects[placed], new.tasks[placed]])
        choices = [homes, pick(homes[placed], beside), by_task, self.same]
        if self.options.new_only:
            held = pick(past.rounds, find_rows([new.objects], [past.objects]))
            choices.append(np.where(new.tasks == 0, held, MISSING))
        found: Ints = np.select([choice != MISSING for choice in choices], choices, target)
        # A model's answer on a task that only now has labels goes with those.
        labelled = self.given & (homes == MISSING) & (found == target)
        task = [new.objects, new.tasks]
        found[~self.given & (find_rows(task, task, labelled) != MISSING)] = target
        return found


def _coded_as(answers: Column[Answer], stored: list[Answer], mapped: dict[str, str]) -> Ints:
    """Give a file's answers the codes of the stored answers that they mean."""
    categories = {name: name for answer in stored for name in categories_of(answer)}
    trimmed = {name: tidy(name) for answer in answers.values for name in categories_of(answer)}
    meant = {name: mapped.get(fold(text), text) for name, text in trimmed.items()}
    found = match_categories(meant.values(), categories)
    names = {name: found.get(text, text) for name, text in meant.items()}
    codes = {answer: code for code, answer in enumerate(stored)}
    return recode(answers.codes, [codes.get(renamed(a, names), len(codes)) for a in answers.values])


def _added_by_outsiders(arrivals: Arrivals, new: Annotations, past: Annotations) -> Mask:
    """Mark the ground truth on a stored round's object by somebody with no other part in it."""
    if not arrivals.ground_truth.any():
        return arrivals.ground_truth
    authors = [new.rounds, arrivals.labels.reviewers.codes]
    working = arrivals.labels.answered() & ~arrivals.ground_truth
    inside = find_rows(authors, authors, working) != MISSING
    inside |= find_rows([new.rounds, new.reviewers], [past.rounds, past.reviewers]) != MISSING
    stored = find_rows([new.rounds, new.objects], [past.rounds, past.objects]) != MISSING
    outside: Mask = arrivals.ground_truth & stored & ~inside
    return outside
