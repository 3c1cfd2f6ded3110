"""A project's pages: the report, the queue in a browser, and the audit workbook."""

from typing import Any

from annolab.api.base import ProjectBase
from annolab.loop.sources import keep_sources
from annolab.output.writing import FilePath
from annolab.output.written import Written


class Pages(ProjectBase):
    """Pages are drawn by the layers above this one, which load only when one is asked for."""

    def report(self, output: FilePath, round_name: str | None = None, **options: Any) -> Written:
        """Write a round's report as one HTML file. It takes `top` and `anonymise` too."""
        from annolab.api.site import Site
        from annolab.report.page import write_report

        return write_report(
            output, lambda: Site(self).findings(round_name, **options), self._database.access
        )

    def export_workbook(
        self, output: FilePath, round_name: str | None = None, **options: Any
    ) -> Written:
        """Write an XLSX file whose live formulas lead from one question's labels to kappa."""
        from annolab.analysis.audit import audit
        from annolab.report.workbook import write_workbook

        named, chosen = self._round_and_options(round_name, options)
        with self._study() as study:
            keep_sources(study, output)
            found = audit(study, named, chosen)
        return write_workbook(output, found, self._database.access)

    def serve(
        self,
        *,
        port: int = 8765,
        host: str = "127.0.0.1",
        media: FilePath | None = None,
        token: bool = True,
    ) -> None:
        """Serve the overview and the queue, and print their link. It runs until interrupted."""
        from annolab.api.site import Site
        from annolab.web.server import serve

        serve(Site(self), port=port, host=host, media=media, token=token)
