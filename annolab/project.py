"""A project: a store, with a method for each command."""

import os
from inspect import isfunction

from annolab.core.public import public
from annolab.features.admin.database import db_backup, db_copy, db_upgrade
from annolab.features.admin.erase import erase
from annolab.features.admin.overview import overview
from annolab.features.admin.reviewers import reviewer_merge, reviewer_rename, reviewer_unmerge
from annolab.features.admin.rounds import round_close, round_move, round_rename, round_reopen
from annolab.features.admin.status import round_status
from annolab.features.agreement.api import agreement
from annolab.features.categories.api import categories
from annolab.features.codebooks.revisions import codebook_diff, codebook_draft, codebook_log
from annolab.features.codebooks.versions import codebook_add, codebook_show, codebook_withdraw
from annolab.features.compare.api import compare
from annolab.features.export.api import export_labels, export_rulings
from annolab.features.export.consensus.api import export_consensus
from annolab.features.export.dataset.api import export_dataset
from annolab.features.export.workbook.api import export_workbook
from annolab.features.gate.api import gate
from annolab.features.judge.api import judge
from annolab.features.loading.api import batches, ingest, pull_label_studio, undo
from annolab.features.loading.init import init
from annolab.features.meeting.feedback import feedback
from annolab.features.meeting.rulings import card, decide, history
from annolab.features.monitor.api import monitor
from annolab.features.pair.api import pair
from annolab.features.pairs.api import pairs
from annolab.features.planning.api import calc, project_plan
from annolab.features.queue.api import queue
from annolab.features.report.api import report
from annolab.features.reviewers.api import reviewers
from annolab.features.rounds.api import rounds
from annolab.features.sampling.api import next_round, stale
from annolab.features.sampling.second_opinions import second_opinions
from annolab.features.server.push import push_label_studio
from annolab.features.server.sync import sync
from annolab.web.api import serve
from annolab.workspace import Workspace


class Project(Workspace):
    """A team's labels, codebooks and rulings. Methods take their command's options as keywords.

    A round left out means the latest. Lists are whole unless `top` cuts them.
    """

    db_upgrade = db_upgrade
    db_backup = db_backup
    db_copy = db_copy
    erase = erase
    overview = overview
    reviewer_rename = reviewer_rename
    reviewer_merge = reviewer_merge
    reviewer_unmerge = reviewer_unmerge
    round_close = round_close
    round_reopen = round_reopen
    round_move = round_move
    round_rename = round_rename
    round_status = round_status
    agreement = agreement
    categories = categories
    codebook_log = codebook_log
    codebook_diff = codebook_diff
    codebook_draft = codebook_draft
    codebook_add = codebook_add
    codebook_withdraw = codebook_withdraw
    codebook_show = codebook_show
    compare = compare
    export_labels = export_labels
    export_rulings = export_rulings
    export_consensus = export_consensus
    export_dataset = export_dataset
    export_workbook = export_workbook
    gate = gate
    judge = judge
    monitor = monitor
    ingest = ingest
    batches = batches
    undo = undo
    pull_label_studio = pull_label_studio
    push_label_studio = push_label_studio
    sync = sync
    init = init
    feedback = feedback
    history = history
    card = card
    decide = decide
    pair = pair
    pairs = pairs
    plan = project_plan
    queue = queue
    report = report
    reviewers = reviewers
    rounds = rounds
    stale = stale
    second_opinions = second_opinions
    next = next_round
    serve = serve
    calc = staticmethod(public(calc, "calc"))

    def exists(self) -> bool:
        """Say whether the store has been created."""
        return self.database.exists()


for _name, _member in list(vars(Project).items()):
    if isfunction(_member):
        setattr(Project, _name, public(_member, f"Project.{_name}"))


def open(url: str | os.PathLike[str] | None = None) -> Project:  # noqa: A001
    """Open the store at a path or a `postgresql://` URL; by default, the command line's store."""
    return Project(url)
