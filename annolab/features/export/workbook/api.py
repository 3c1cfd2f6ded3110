"""Writing the audit workbook."""

from typing import Unpack

from annolab.core.options.analysis import AnalysisOptions, ScaleKeywords
from annolab.features.export.workbook.compute import audit
from annolab.render.files import FilePath, Written
from annolab.workspace import Workspace, keep_sources


def export_workbook(
    project: Workspace, output: FilePath, round: str | None = None, **options: Unpack[ScaleKeywords]
) -> Written:
    """Write an XLSX file whose live formulas lead from one question's labels to kappa."""
    from annolab.features.export.workbook.steps import write_workbook  # loads XlsxWriter

    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as study:
        keep_sources(study, output)
        found = audit(study, round, chosen)
    return write_workbook(output, found, project.database.access)
