"""A round's split objects, grouped by the boundary on which the reviewers differ."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from annolab.core.answers import Answer, categories_of
from annolab.core.columns import MISSING, Ints, Mask
from annolab.core.mentions import VERBATIM
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Round
from annolab.core.table import Content
from annolab.core.text import fold, natural_key
from annolab.features.judge.answers import ModelAnswers, with_singles
from annolab.features.judge.figures import cell_objects
from annolab.features.meeting.subject import decision
from annolab.features.queue.compute import QueueFilter, Splits, answers_of
from annolab.store.rulings import read_ruling_columns, read_rulings
from annolab.store.study import StoredStudy
from annolab.study.questions import each_question
from annolab.study.results import Skipped
from annolab.study.rulings import Decision
from annolab.study.selection import Selection

MOST_LISTED = 1_000  # open objects, and as many settled: more than any meeting gets through
_EXCERPT = 500  # characters
_Details = tuple[tuple[Answer, ...], tuple[Decision | None, int]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Narrowing:
    """Which objects to list. Every condition given must hold on one question."""

    question: int | None = None  # the store's id
    reviewers: tuple[int, ...] = ()  # one who is not with the majority, or two who disagree
    categories: tuple[str, ...] = ()  # one or two that the reviewers differ on
    # Instead, two reviewers gave one each, or a model gave the second in place of the first.
    cell: bool = False
    search: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Listed:
    """An object, with the answers and the ruling on its group's question."""

    id: int
    name: str
    content: Content = field(metadata=VERBATIM)  # to find its media by, and not to show
    excerpt: str
    answers: tuple[Answer, ...] = field(metadata=VERBATIM)
    questions: tuple[int, ...]  # all that it is listed for
    settled: bool  # on all of those
    ruling: Decision | None
    standing: int  # that ruling's id, or 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Group:
    """The objects on one boundary. `listed` may be cut short; the counts are not."""

    question_id: int
    question: str
    boundary: tuple[str, ...] = field(metadata=VERBATIM)  # up to two categories
    single: bool  # an answer is one category
    objects: int
    left: int
    listed: tuple[Listed, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Boundaries:
    """The largest group first, and what the round can be narrowed to."""

    groups: tuple[Group, ...]
    objects: int
    left: int
    questions: dict[int, str]
    reviewers: dict[int, str] = field(metadata=VERBATIM)
    categories: tuple[str, ...] = field(metadata=VERBATIM)
    skipped: tuple[str, ...]  # why, for each question that has no queue


class _Question:
    """One question's wanted objects. Each array has a row for each of them."""

    def __init__(self, study: StoredStudy, selection: Selection, only: Narrowing) -> None:
        by_model = only.cell and len(only.reviewers) == 1
        selection = with_singles(selection) if by_model else selection
        self.selection, self.round_ = selection, selection.rounds[-1]
        rq = study.catalogue.find(self.round_.name, selection.question)
        assert rq  # it has labels
        self.rq, self._study = rq, study
        known = dict(
            zip(selection.labels.reviewer_ids.tolist(), selection.reviewer_names, strict=True)
        )
        self.reviewers = known
        fits = only.question in (None, rq.id) and (
            by_model
            or (
                known.keys() >= set(only.reviewers)
                and set(selection.scale.categories) >= set(only.categories)
            )
        )
        names = tuple(known[who] for who in only.reviewers if fits and not only.cell)
        pair, one = (names, None) if len(names) > 1 else ((), next(iter(names), None))
        self._splits = Splits(selection, QueueFilter(pair=pair, reviewer=one, ruled=True))
        objects, categories = _disputed(selection)
        self.codes = np.flatnonzero(self._wanted(only, objects, categories) if fits else [])
        self.ids, self.scores = self._splits.ids[self.codes], self._splits.scores[self.codes]
        self.settled = self._splits.ruled[self.codes]
        self.sides = _first_two(objects, categories, selection.labels.n_objects)[self.codes]

    def _wanted(self, only: Narrowing, objects: Ints, categories: Ints) -> Mask:
        selection, size = self.selection, self.selection.labels.n_objects
        if only.cell and len(only.reviewers) == 1:
            said, (model,) = ModelAnswers(selection), only.reviewers
            if model not in said.models or not selection.kind.single:
                return np.zeros(size, bool)
            return np.isin(
                self._splits.ids, cell_objects(said, said.model(model), *only.categories)
            )
        if only.cell:
            wanted = np.ones(size, bool)
            for who, name in zip(only.reviewers, only.categories, strict=False):
                gave = [name in categories_of(answer) for answer in selection.answers] + [False]
                code = selection.reviewer_code(self.reviewers[who])
                wanted &= np.array(gave)[answers_of(selection.labels, code)]
            return wanted
        wanted = np.zeros(size, bool)
        wanted[self._splits.queued] = True
        for name in only.categories:
            own = objects[categories == selection.category_code(name)]
            wanted &= np.bincount(own, minlength=size) > 0
        return wanted

    def details(self, rows: Ints, hide: bool) -> list[_Details]:
        """Give some rows their answers, the ruling that stands, and its id."""
        asked = self._study.connection, [self.rq], self.ids[rows]
        ids = read_ruling_columns(*asked, gold=False).ids.tolist()
        last: dict[int, tuple[Decision | None, int]] = {
            ruling.object_id: (decision(ruling, hide_name=hide), ruling_id)
            for ruling, ruling_id in zip(read_rulings(*asked, gold=False), ids, strict=True)
        }
        entry = self._splits.entry_maker(self.codes[rows])
        entries = (entry(at, "", None) for at in range(len(rows)))
        return [(tuple(e.labels.values()), last.get(e.object_id, (None, 0))) for e in entries]


def _disputed(selection: Selection) -> tuple[Ints, Ints]:
    """Pair objects with the categories that some gave them and not all, the most given first."""
    labels, cells = selection.labels, selection.labels.object_cells
    codes = {name: code for code, name in enumerate(selection.scale.categories)}
    used = [sorted({codes[name] for name in categories_of(one)}) for one in selection.answers]
    sizes = np.array(list(map(len, used)), np.intp)
    flat = np.array([code for own in used for code in own], np.intp)
    each = sizes[cells.columns]
    within = np.arange(each.sum()) - np.repeat(np.cumsum(each) - each, each)
    given = flat[np.repeat((np.cumsum(sizes) - sizes)[cells.columns], each) + within]
    width = max(len(codes), 1)
    keys = np.repeat(cells.rows.astype(np.int64), each) * width + given
    keys, places = np.unique(keys, return_inverse=True)
    times = np.bincount(places, np.repeat(cells.counts, each))
    objects, categories = np.divmod(keys, width)
    order = np.lexsort((-times, objects))
    order = order[(times < labels.per_object[objects])[order]]
    return objects[order], categories[order]


def _ranks(groups: Ints) -> Ints:
    """Number the members of each group from 0, where the groups are in order."""
    ranks: Ints = np.arange(len(groups)) - np.searchsorted(groups, groups)
    return ranks


def _first_two(objects: Ints, categories: Ints, size: int) -> Ints:
    sides, ranks = np.full((size, 2), MISSING), _ranks(objects)
    sides[objects[ranks < 2], ranks[ranks < 2]] = categories[ranks < 2]
    return np.sort(sides, axis=1)


def _matching(study: StoredStudy, ids: Ints, search: str) -> Ints:
    """Keep the objects whose id, text or fields hold all the words."""
    words = fold(search).split()
    shown = zip(study.names(ids), study.contents(ids), strict=True)
    texts = (fold(" ".join([name, c.text or "", *c.fields.values()])) for name, c in shown)
    found: Ints = ids[np.array([all(word in text for word in words) for text in texts], bool)]
    return found


def boundaries(study: StoredStudy, round_: Round, only: Narrowing, hide: bool) -> Boundaries:
    """List each object once, under the largest of its boundaries, the most split first.

    Rulings change neither the groups nor their order, so a meeting keeps its place.
    """
    make = partial(_Question, study, only=only)
    options = AnalysisOptions(keep_gold=not only.cell)  # as in `queue`, or else as in the matrix
    found = each_question(study, [round_], options, make, any_type=True)
    asked = [one for one in found if not isinstance(one, Skipped)]
    groups, objects, left = _groups(study, asked, only.search, hide) if asked else ((), 0, 0)
    people = {who: name for one in asked for who, name in one.reviewers.items()}
    offered = (one for one in asked if only.question in (None, one.rq.id))
    return Boundaries(
        groups=groups,
        objects=objects,
        left=left,
        questions={one.rq.id: one.rq.question for one in asked},
        reviewers=dict(sorted(people.items(), key=lambda person: natural_key(person[1]))),
        categories=tuple(dict.fromkeys(c for q in offered for c in q.selection.scale.categories)),
        skipped=tuple(f"{q.question}: {q.skipped}" for q in found if isinstance(q, Skipped)),
    )


def _groups(
    study: StoredStudy, asked: Sequence[_Question], search: str, hide: bool
) -> tuple[tuple[Group, ...], int, int]:
    # A split is one question of one object.
    questions = np.repeat(np.arange(len(asked)), [len(one.ids) for one in asked])
    rows = np.concatenate([np.arange(len(one.ids)) for one in asked])
    ids, scores, settled, sides = (
        np.concatenate([getattr(one, name) for one in asked])
        for name in ("ids", "scores", "settled", "sides")
    )
    splits = np.arange(len(ids))
    if search.strip():
        splits = splits[np.isin(ids, _matching(study, np.unique(ids), search))]
    if not len(splits):
        return (), 0, 0
    width = sides.max() + 2
    keys = (questions * width + sides[:, 0] + 1) * width + sides[:, 1] + 1
    group = np.unique(keys, return_inverse=True)[1]
    sizes = np.bincount(group[splits])
    splits = splits[np.lexsort((group[splits], -sizes[group[splits]], ids[splits]))]
    heads = splits[_ranks(ids[splits]) == 0]  # each object's split in its largest group
    is_open, total = np.bincount(ids, ~settled) > 0, np.bincount(ids, scores).round(12)
    sizes, left = np.bincount(group[heads]), np.bincount(group[heads], is_open[ids[heads]])
    heads = heads[np.lexsort((-total[ids[heads]], group[heads], -sizes[group[heads]]))]

    places = np.cumsum(np.diff(group[heads], prepend=MISSING) != 0)
    kept = []
    for part in map(np.flatnonzero, (is_open[ids[heads]], ~is_open[ids[heads]])):
        kept.append(part[np.argsort(_ranks(places[part]), kind="stable")[:MOST_LISTED]])
    shown = heads[np.sort(np.concatenate(kept))]

    listed_for: dict[int, list[int]] = {}
    for split in splits[np.isin(ids[splits], ids[shown])].tolist():
        listed_for.setdefault(int(ids[split]), []).append(asked[questions[split]].rq.id)
    details: dict[int, _Details] = {}
    for number in np.unique(questions[shown]):
        own = shown[questions[shown] == number]
        details |= dict(zip(own.tolist(), asked[number].details(rows[own], hide), strict=True))
    members: dict[int, list[Listed]] = {}
    firsts: dict[int, int] = {}
    names, contents = study.names(ids[shown]), study.contents(ids[shown])
    for split, name, content in zip(shown.tolist(), names, contents, strict=True):
        object_id, (answers, (ruling, standing)) = int(ids[split]), details[split]
        firsts.setdefault(group[split], split)
        members.setdefault(group[split], []).append(
            Listed(
                id=object_id,
                name=name,
                content=content.shown(),
                excerpt=(content.text or " · ".join(content.shown().fields.values()))[:_EXCERPT],
                answers=answers,
                questions=tuple(listed_for[object_id]),
                settled=not is_open[object_id],
                ruling=ruling,
                standing=standing,
            )
        )
    groups = []
    for number, split in firsts.items():
        one = asked[questions[split]]
        categories = one.selection.scale.categories
        groups.append(
            Group(
                question_id=one.rq.id,
                question=one.rq.question,
                boundary=tuple(categories[code] for code in sides[split] if code != MISSING),
                single=one.selection.kind.single,
                objects=int(sizes[number]),
                left=int(left[number]),
                listed=tuple(members[number]),
            )
        )
    return tuple(groups), len(heads), int(left.sum())
