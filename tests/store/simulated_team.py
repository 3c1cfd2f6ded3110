"""A simulated team that keeps one running sheet or one Label Studio project for some weeks.

It knows the truth: which labels were blind, in which round, and which objects were fresh.
"""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from annolab import InputError
from tests.labels import write
from tests.store.weeks import export
from tests.tools.support import annotation, picked, task

CATEGORIES = "abc"
ZONES = ["UTC", "America/Los_Angeles", "Asia/Tokyo"]
FRESH, REPEATS = 12, 4
MEDIA = ["sheet", "timed sheet", "shifting sheet", "project", "project with our ids"]


@dataclass
class Task:
    number: int
    item: int  # what it shows
    name: str
    week: int
    due: datetime | None = None  # when its labels stopped being blind
    work: list["Work"] = field(default_factory=list)


@dataclass
class Work:
    number: int
    who: int
    first: str
    answer: str
    created: datetime
    updated: datetime
    blind: bool
    import_id: int | None = None
    deleted: bool = False


class Team:
    def __init__(self, project, dice, medium):
        self.project, self.dice, self.medium = project, dice, medium
        self.is_tool = medium.startswith("project")
        self.now, self.numbers = datetime(2026, 3, 2, tzinfo=UTC), count(1)
        self.tasks, self.owed, self.weeks, self.questions = [], [], [], 0
        self.names = {1: "ana", 2: "ben", 3: "cy"}  # in the files
        self.aliases, self.zone, self.stragglers_are_blind = {}, "UTC", True

    def tick(self, **time):
        self.now += timedelta(**time or {"seconds": self.dice.randint(61, 200)})
        return self.now

    def week(self):
        """Label, load everything so far, meet, and do what teams do after a meeting."""
        self.label()
        self.load()
        self.tick(hours=1)
        self.stragglers_are_blind = self.dice.random() < 0.5
        if self.stragglers_are_blind:
            self.catch_up()
        self.meet()
        self.catch_up()
        self.tick(days=3)

    def label(self):
        week, old = len(self.weeks), [t for t in self.tasks if len(t.work) == 3]
        items = [(next(self.numbers), None) for _ in range(FRESH)]
        if self.dice.random() < 0.7:
            last = {t.item: t for t in old if t.week == week - 1}
            items += [
                (t.item, t.name)
                for t in self.dice.sample(list(last.values()), min(REPEATS, len(last)))
            ]
        same_ids = self.medium != "project" and self.dice.random() < 0.6
        for item, name in items:
            number = next(self.numbers)
            own = str(number) if self.medium == "project" else f"o{number}"
            self.tasks.append(new := Task(number, item, name if name and same_ids else own, week))
            slow = self.dice.choice([1, 2, 3]) if self.dice.random() < 0.2 else None
            if name and same_ids and not self.is_tool:
                slow = None  # in a sheet, nothing would say which of two passes a lone row is
            for who in self.names:
                if who == slow:
                    self.owed.append((new, who))
                else:
                    self.annotate(new, who)
        self.weeks.append(f"week-{week + 1}")

    def annotate(self, one, who):
        right = CATEGORIES[one.item % 3]
        answer = right if self.dice.random() < 0.6 else self.dice.choice(CATEGORIES)
        at = self.tick()
        one.work.append(Work(next(self.numbers), who, answer, answer, at, at, one.due is None))

    def catch_up(self):
        for one, who in self.owed:
            self.annotate(one, who)
        self.owed = []
        self.tick(hours=1)

    def meet(self):
        """Rule on split objects or close the round; then people edit and delete what was loaded."""
        tasks, name = [t for t in self.tasks if t.week == len(self.weeks) - 1], self.weeks[-1]
        split = [t for t in tasks if len({w.answer for w in t.work}) > 1]
        if self.dice.random() < 0.5:
            self.project.round_close(name)
        else:
            tasks = split
            for one in split:
                self.project.decide(name, one.name, category=CATEGORIES[one.item % 3])
        for one in tasks:
            one.due = self.now
        self.tick(hours=1)
        for one in split:
            for work in (w for w in one.work if w.number in self.loaded):
                if self.dice.random() < 0.8 and work.answer != CATEGORIES[one.item % 3]:
                    work.answer, work.updated = CATEGORIES[one.item % 3], self.tick()
                elif self.is_tool and self.dice.random() < 0.1:
                    work.deleted = True

    def load(self):
        """Load the week, with the mishaps and second thoughts of a lead."""
        dice, project, name = self.dice, self.project, self.weeks[-1]
        if len(self.weeks) > 1:
            self.drift()
        file = self.export()
        if dice.random() < 0.2:  # under the wrong name, which is then mended one way or another
            batch = self.ingest(file, "oops" + name)
            if dice.random() < 0.5:
                project.round_rename("oops" + name, name)
            else:
                project.undo(batch)
        batch = self.ingest(file, name)
        if dice.random() < 0.2:
            self.ingest(file, name)
            self.try_undo(batch)
        if dice.random() < 0.3:
            self.try_undo(dice.choice([one.batch for one in project.batches().batches][:-1] or [0]))
        self.loaded = {work.number for one in self.tasks for work in one.work}

    def try_undo(self, batch):
        """A later batch holds all that this one does, so no blind figure may move."""
        try:
            self.project.undo(batch)
        except InputError as error:
            assert re.search("keep batch|no batch|already undone", str(error))

    def drift(self):
        """Change what a week can change in the files."""
        dice = self.dice
        if self.medium == "shifting sheet":
            self.zone = dice.choice([*ZONES, None])
        if dice.random() < 0.2:
            old = self.names[who := dice.choice([1, 2, 3])]
            self.names[who] = self.aliases[old] = f"{old}x"
        if dice.random() < 0.2:
            at = dice.randrange(len(self.weeks) - 1)
            self.project.round_rename(self.weeks[at], new := f"{self.weeks[at]}b")
            self.weeks[at] = new
        if self.medium == "project with our ids" and dice.random() < 0.3:
            for one in self.tasks[: -FRESH - REPEATS]:  # into a new project
                one.number = next(self.numbers)
                for work in one.work:
                    work.import_id, work.number = work.number, next(self.numbers)
                    work.created = work.updated = self.tick(seconds=1)

    def export(self):
        if self.is_tool:
            return export(list(map(self.exported, self.tasks)))
        rows = [
            (
                one.name,
                self.names[work.who],
                work.answer,
                f"Item {one.item}",
                self.spelt(work.updated),
            )
            for one in self.tasks
            for work in one.work
        ]
        return write("sheet.csv", rows, "text", "time")

    def spelt(self, moment):
        if self.medium == "sheet" or self.zone is None:
            return ""
        return moment.astimezone(ZoneInfo(self.zone)).replace(tzinfo=None)

    def exported(self, one):
        work = [
            annotation(
                w.number,
                {"id": w.who, "email": self.names[w.who]},
                picked(w.answer, question="label"),
                created_at=w.created.isoformat(),
                updated_at=w.updated.isoformat(),
                import_id=w.import_id,
            )
            for w in one.work
            if not w.deleted
        ]
        ours = {"annolab_id": one.name} if self.medium == "project with our ids" else {}
        return task(one.number, *work, data={"text": f"Item {one.item}", **ours})

    def ingest(self, file, name):
        """Give no option but those that a question offers, and that are true."""
        options = {}
        while True:
            try:
                return self.project.ingest(file, round=name, **options).batch
            except InputError as error:
                answer = self.answer(error.remedy)
                assert answer and answer | options != options, f"{error} Given: {options}"
                options |= answer
                self.questions += 1

    def answer(self, remedy):
        if offered := re.findall(r'"(\w+)=(\w+)"', remedy.partition("alias=")[2]):
            assert all(self.aliases.get(old) == new for old, new in offered), remedy
            return {"alias": dict(offered)}
        if "timezone=" in remedy:
            return {"timezone": self.zone}
        if "blind=" in remedy:
            return {"blind" if self.stragglers_are_blind else "late": True}
        if "If they are edits" in remedy:
            return {"repeat": True}
        if "new_only=" in remedy:
            return {"new_only": True, "repeat": "repeat=True too" in remedy}
        return None

    def truth(self, week):
        """Return a week's blind labels as loaded so far, and how many of its objects were fresh."""
        tasks = [one for one in self.tasks if one.week == week]
        seen = {one.item for one in self.tasks if one.week < week}
        labels = {
            (one.name, self.names[work.who].rstrip("x")): work.first
            for one in tasks
            for work in one.work
            if work.blind and work.number in self.loaded
        }
        return labels, sum(one.item not in seen for one in tasks) / len(tasks)
