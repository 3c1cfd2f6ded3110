"""Writing the audit workbook."""

from typing import Any

from annolab.render.files import FilePath, Written
from annolab.workspace import Workspace, keep_sources


def export_workbook(
    project: Workspace, output: FilePath, round_name: str | None = None, **options: Any
) -> Written:
    """Write an XLSX file whose live formulas lead from one question's labels to kappa."""
    from annolab.features.export.workbook.compute import audit
    from annolab.features.export.workbook.steps import write_workbook

    named, chosen = project.round_and_options(round_name, options)
    with project.reading() as study:
        keep_sources(study, output)
        found = audit(study, named, chosen)
    return write_workbook(output, found, project.database.access)
