"""Starting the server."""

from annolab.render.files import FilePath
from annolab.workspace import Workspace


def serve(
    project: Workspace,
    *,
    port: int = 8765,
    host: str = "127.0.0.1",
    media: FilePath | None = None,
    token: bool = True,
) -> None:
    """Serve the overview and the queue, and print the links. It runs until interrupted."""
    from annolab.web.server import run_server  # loads Flask

    run_server(project, port=port, host=host, media=media, token=token)
