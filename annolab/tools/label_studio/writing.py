"""Writing to a running Label Studio: its project, its tasks and its ground truth."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from html import escape
from typing import Any

from annolab.core.answers import Answer
from annolab.core.codebook import Codebook
from annolab.core.errors import InputError
from annolab.core.settings import ServerSettings
from annolab.core.table import ROUND_FIELD, TEXT_FIELD
from annolab.core.text import quoted
from annolab.ingest.cells import cell_text
from annolab.tools.fields import OWN_ID, without_credentials
from annolab.tools.files import Record
from annolab.tools.label_studio.config import (
    Config,
    digest,
    make_config,
    options_key,
    plain_key,
    tag_showing,
)
from annolab.tools.label_studio.rulings import offered, ruling_results, seal_of, stamp_of
from annolab.tools.label_studio.server import Project
from annolab.tools.label_studio.tasks import OPTIONS_OF, is_ruling, task_data
from annolab.tools.servers import Act, Offer, RemoteTask, Step, UnsendableError

_IMPORT_SIZE = 500
# The server rewrites HTML, so annolab's part of the instructions is known by its words.
_OWN_INSTRUCTIONS = re.compile(
    r"<h1>Codebook v\d+</h1>.*?<p>Sent by annolab \(\w+\)</p>", re.DOTALL
)
_SETTINGS = "Change it under Settings, Labeling Interface, or make another project with --create."


class Studio(Project):
    """Label Studio as a `Server`."""

    def __init__(self, settings: ServerSettings, timeout: float) -> None:
        super().__init__(settings, timeout)
        self.notes: list[str] = []
        self._record: Record = {}
        self._config = Config("<View/>")
        self._tasks: dict[str, Record] = {}
        self._since: str | None = None

    def find(self, title: str) -> None:
        found = self.one("/api/projects/", "results", title=title, page_size=1000)["results"]
        numbers = [project["id"] for project in found if project["title"] == title]
        if len(numbers) > 1:
            cause = f"Projects {quoted(map(str, numbers))} all have the title {quoted([title])}."
            raise InputError(cause, "Choose one with --project, and leave out --create.")
        self.project = numbers[0] if numbers else None

    def tasks(self) -> list[RemoteTask]:
        if self.project is None:
            return []
        self._record = self.settings()
        self._config = Config(self._record["label_config"] or "<View/>")
        since, self._since = self._since, self.now()
        self._tasks |= {str(task["id"]): task for task in self.listed(since)}
        return [
            RemoteTask(
                id=number,
                round_name=cell_text(task["data"].get(ROUND_FIELD)),
                name=cell_text(task["data"].get(OWN_ID)),
                texts=[
                    without_credentials(t)
                    for t in map(cell_text, task_data(task["data"]).values())
                    if t
                ],
                overlap=task.get("overlap", 1),
                is_done=bool(task.get("is_labeled")),
            )
            for number, task in self._tasks.items()
        ]

    def set_up(self, offer: Offer) -> list[Step]:
        steps, path = [], f"/api/projects/{self.project}/"
        if offer.records and (self.project is None or self._config.is_own):
            config = self._made(offer)
            if self.project is None:
                steps.append(Step("project", partial(self._create, offer, config)))
            elif config.source != self._config.source:
                steps.append(self._step("interface", "PATCH", path, label_config=config.source))
                self._check_finished(config)
            self._config = config
        elif offer.records:
            self._check_questions(offer.codebook)
        if self._record.get("overlap_cohort_percentage", 100) < 100 and offer.round_name:
            self._note(
                "The project draws its overlap anew at each import, which undoes that of earlier "
                "rounds. Set its overlap_cohort_percentage to 100."
            )
        heading, body = offer.instructions
        seal = f"<p>Sent by annolab ({digest(offer.instructions)})</p>"
        if seal not in (old := self._record.get("expert_instruction") or ""):
            own = f"<h1>{escape(heading)}</h1>{body}{seal}"
            text, replaced = _OWN_INSTRUCTIONS.subn(lambda _: own, old, 1)
            text = text if replaced else old + own
            steps.append(Step("instructions", partial(self._instruct, text)))
        return steps

    def _check_finished(self, config: Config) -> None:
        """Refuse other questions while labels are still to come under the earlier codebook."""
        waiting = [task for task in self._tasks.values() if not task.get("is_labeled")]
        if waiting and config.controls != self._config.controls:
            rounds = dict.fromkeys(str(task["data"].get(ROUND_FIELD)) for task in waiting)
            raise InputError(
                f"This round's codebook changes the interface, and {len(waiting):,} task(s) of "
                f"{quoted(rounds)} are still to be labelled under the old one.",
                "Have them finished or delete them, or make another project with --create.",
            )

    def _create(self, offer: Offer, config: Config) -> None:
        body = {"label_config": config.source, "maximum_annotations": offer.overlap}
        self.client.write("POST", "/api/projects/", {"title": offer.title, **body})
        self.find(offer.title or "")
        if self.project is None:
            raise InputError("The server did not keep the new project.", "Run this again.")

    def _instruct(self, text: str) -> None:
        body = {"expert_instruction": text, "show_instruction": True}
        self.client.write("PATCH", f"/api/projects/{self.project}/", body)

    def _made(self, offer: Offer) -> Config:
        """Make the interface. It goes on showing what it did, which earlier tasks need."""
        shown = {k: tag for k, tag in self._config.shown.items() if not k.startswith(OPTIONS_OF)}
        keys = self._keys(offer)
        for field, key in keys.items():
            shown.setdefault(key, tag_showing(key, [record[field] for record in offer.records]))
        marked = {
            question: keys[field] for question, field in offer.marked.items() if field in keys
        }
        titles = {key: field for field, key in keys.items()}
        config, notes = make_config(offer.codebook, shown or {OWN_ID: "Text"}, marked, titles)
        for note in notes:
            self._note(note)
        return config

    def _keys(self, offer: Offer) -> dict[str, str]:
        """Give each field the key that the project has for it. The text takes one that is over."""
        wanted = [key for key in self._config.shown if not key.startswith((OPTIONS_OF, OWN_ID))]
        keys = {f: f if f in wanted else plain_key(f) for f in offer.records[0] if f != OWN_ID}
        over = [key for key in wanted if key not in keys.values()]
        if self._config.is_own:  # its first is the text
            over = [key for key in wanted[:1] if key in over]
        if len(over) == 1 and offer.text_key in keys and keys[offer.text_key] not in wanted:
            keys[offer.text_key] = over[0]
        return keys

    def _check_questions(self, book: Codebook) -> None:
        controls = {q.name: self._config.control(q.name, book) for q in book.questions}
        if not any(controls.values()):
            raise InputError(f"The project asks none of {quoted(controls)}.", _SETTINGS)
        for question in book.questions:
            if (control := controls[question.name]) is None:
                self._note(f'The project does not ask "{question.name}".')
            elif control.options and control.tag != "taxonomy":
                options = offered(control, book)
                if lacking := [c.id for c in question.categories if c.id not in options]:
                    cause = f'For "{question.name}", the project does not offer {quoted(lacking)}.'
                    raise InputError(cause, _SETTINGS)

    def add_tasks(self, offer: Offer) -> list[Step]:
        if not offer.records:
            return []
        keys, shown = self._keys(offer), self._config.shown
        common: dict[str, Any] = {ROUND_FIELD: offer.round_name}
        if (text := keys.get(offer.text_key, "text")) != "text":
            common[TEXT_FIELD] = text
        for question in offer.codebook.questions:
            if (key := options_key(question)) in shown:
                common[key] = [{"id": c.id, "title": c.id} for c in question.categories]
        lacking = [key for key in shown if key not in (*keys.values(), *common, OWN_ID)]
        if lacking and not self._config.is_own:
            held = quoted(keys or [OWN_ID])
            cause = f"The project shows {quoted(lacking)}, and the tasks have {held}."
            raise InputError(cause, _SETTINGS)
        common |= dict.fromkeys(lacking, "")

        def data(record: Mapping[str, Any]) -> Record:
            cells = {
                key: cell_text(record[field]) or "" if shown.get(key) == "Text" else record[field]
                for field, key in keys.items()
            }
            return {"data": {OWN_ID: record[OWN_ID], **cells, **common}}

        def send(records: Sequence[Mapping[str, Any]]) -> None:
            self.client.write("POST", f"/api/projects/{self.project}/import", [*map(data, records)])

        parts = (
            offer.records[at : at + _IMPORT_SIZE]
            for at in range(0, len(offer.records), _IMPORT_SIZE)
        )
        return [Step("tasks", partial(send, part), len(part)) for part in parts]

    def set_overlap(self, task: RemoteTask, overlap: int) -> Step:
        annotations = self._tasks[task.id].get("annotations") or ()
        people = {str(a.get("completed_by")) for a in annotations if not a.get("was_cancelled")}
        path = f"/api/tasks/{task.id}/"
        return self._step(
            "overlap", "PATCH", path, overlap=overlap, is_labeled=len(people) >= overlap
        )

    def rule(
        self, task: RemoteTask, book: Codebook | None, answers: Mapping[str, Answer]
    ) -> Step | None:
        record = self._tasks[task.id]
        annotations = record.get("annotations") or ()
        own = next(filter(is_ruling, annotations), None)
        if own and not str(own["result"][0].get("id")).startswith(seal_of(own["result"])):
            raise UnsendableError("somebody has edited the one that was sent")
        path = f"/api/annotations/{own['id']}/" if own else f"/api/tasks/{task.id}/annotations/"
        withdrawal = Step("withdrawal", partial(self.client.write, "DELETE", path)) if own else None
        if not answers:
            return withdrawal
        # The server would take the mark off theirs.
        if any(other.get("ground_truth") for other in annotations if other is not own):
            raise UnsendableError("a person's annotation is the ground truth")
        try:
            results = ruling_results(answers, self._config, book, record["data"])
        except UnsendableError as error:
            if own and own["result"][0]["id"].endswith(stamp_of(answers)):
                return None  # it was sent before the interface changed
            error.instead = withdrawal
            raise
        if own and own.get("ground_truth") and own["result"][0]["id"] == results[0]["id"]:
            return None
        return self._step(
            "ruling", "PATCH" if own else "POST", path, result=results, ground_truth=True
        )

    def _step(self, act: Act, method: str, path: str, **body: Any) -> Step:
        return Step(act, partial(self.client.write, method, path, body))

    def _note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)
