"""The `serve` command."""

import click

from annolab.cli.completion import FILE
from annolab.cli.shared import db_option, project


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8765, help="0 takes any free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--media", type=FILE, metavar="FOLDER", help="Show images, audio and video from this folder."
)
@click.option("--no-token", is_flag=True, help="Let anyone on this machine in, with no token.")
@db_option
def serve(port: int, host: str, media: str | None, no_token: bool) -> None:
    """Open the overview and the queue in a browser, for a meeting.

    It prints your link and one for colleagues to follow, and runs until Ctrl-C.
    The port defaults to 8765.

    \b
    Example:
      annolab serve --media images/
    """
    from annolab.web import api

    api.serve(project(), port=port, host=host, media=media, token=not no_token)
