"""Writing the methods paragraph and its table to a file."""

from dataclasses import replace

from annolab.core.access import Access
from annolab.core.errors import InputError
from annolab.features.agreement.compute import AgreementReport
from annolab.features.agreement.view import paper_blocks
from annolab.render.files import FilePath, write_text
from annolab.render.manuscript import manuscript


def write_paper(report: AgreementReport, output: FilePath, access: Access) -> AgreementReport:
    """Write HTML or LaTeX, as the file's name says."""
    if report.methods is None:
        cause = f'No object in "{report.round_name}" has two labels, so there is nothing to report.'
        raise InputError(cause, "Name a round in which reviewers shared objects.")
    write_text(output, manuscript(paper_blocks(report), output), access)
    return replace(report, file=str(output))
