"""Loading labels straight from a labelling tool's server."""

from typing import Any

from annolab.api.loading import Loading
from annolab.errors import UsageError
from annolab.intake.receipt import Receipt
from annolab.options.intake import IntakeOptions
from annolab.options.reading import ReadOptions

_LONGEST_TIMEOUT = 86_400


class Pulling(Loading):
    """The whole project is read before the store is touched."""

    def pull_label_studio(
        self,
        url: str,
        project: int,
        *,
        timeout: float = 60,
        allow_http: bool = False,
        **options: Any,
    ) -> Receipt:
        """Load a Label Studio project, with the token in `LABEL_STUDIO_API_KEY`.

        `timeout` is the seconds allowed for each request. Plain HTTP is only for this machine,
        unless `allow_http`. The other keywords are those of `ingest`.
        """
        from annolab.ingest import Parsed
        from annolab.ingest.tools.label_studio.client import require_encryption
        from annolab.ingest.tools.label_studio.server import fetch_project

        intake = IntakeOptions.take(options)
        reading = ReadOptions.of(options, self.settings)
        if not str(project).isdecimal():
            raise UsageError("--project is the number in the project's address, as in /projects/3.")
        if not 0 < timeout <= _LONGEST_TIMEOUT:
            raise UsageError(f"--timeout takes seconds, above 0 and up to {_LONGEST_TIMEOUT:,}.")
        if not (reading.round or reading.round_column):
            remedy = "Give --round NAME, or --round-column if the tasks' data has it."
            raise UsageError("These labels need a round.", remedy)
        if not allow_http:
            require_encryption(url)
        raw, origin = fetch_project(url, int(project), reading, timeout)
        return self._ingest(Parsed.of_export(raw, reading, origin), reading, intake)
