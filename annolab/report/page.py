"""The report: one HTML file with no script, and nothing to fetch."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from importlib.metadata import version

from markupsafe import Markup

from annolab.access import Access
from annolab.analysis.findings import Findings
from annolab.analysis.pair import PairReport
from annolab.output.writing import FilePath, require_suffix, write_text
from annolab.output.written import Written
from annolab.views import layout, words
from annolab.views.html import for_readers, illustrated, render, stylesheet
from annolab.views.html_findings import findings_html
from annolab.views.html_text import tag

_SUFFIXES = (".html", ".htm")
_DOCUMENT = Markup("""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ margin: 0; background: #fff; }}
@page {{ margin: 16mm; }}
{style}</style>
</head>
<body>
<main class="annolab page">
{body}
<footer>Made with annolab {version} on {today}.</footer>
</main>
</body>
</html>
""")


def write_report(output: FilePath, gather: Callable[[], Findings], access: Access) -> Written:
    """Check the file's name, then gather a round's overview and write it."""
    require_suffix(output, *_SUFFIXES)
    found = gather()
    name = found.agreement.round_name
    title = layout.dotted("Agreement report", name)
    write_text(output, _document(title, findings_html(found)), access)
    return Written(file=str(output), kind="report", round_name=name, anonymised=found.anonymised)


def write_pair_report(output: FilePath, result: PairReport, access: Access) -> None:
    """Write the two-reviewer report."""
    require_suffix(output, *_SUFFIXES)
    title = f"Agreement of {words.listed(result.reviewers)}"
    body = tag("h1", title) + render(for_readers(illustrated(replace(result, stored=False))))
    write_text(output, _document(title, body), access)


def _document(title: str, body: Markup) -> list[str]:
    page = _DOCUMENT.format(
        title=title,
        style=Markup(stylesheet()),
        body=body,
        version=version("annolab-calibration"),
        today=date.today().isoformat(),
    )
    return [page]
