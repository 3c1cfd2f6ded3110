"""A page to send round: one HTML file with no script, and nothing to fetch."""

from datetime import date
from importlib.metadata import version

from markupsafe import Markup

from annolab.render.html import stylesheet

SUFFIXES = (".html", ".htm")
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


def document(title: str, body: Markup) -> list[str]:
    page = _DOCUMENT.format(
        title=title,
        style=Markup(stylesheet()),
        body=body,
        version=version("annolab-calibration"),
        today=date.today().isoformat(),
    )
    return [page]
