"""annolab's server on a free loopback port, in a thread of this process."""

import threading
from contextlib import contextmanager

from waitress import wasyncore

from annolab.web.server import listen


class Link(str):
    following: str  # the link for colleagues


@contextmanager
def serving(project, media=None, token=False):
    """Serve a project, and give the lead's link."""
    server, link, following = listen(project, port=0, host="127.0.0.1", media=media, token=token)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        link = Link(link)
        link.following = following
        yield link
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: wasyncore.close_all(server._map))
        thread.join(5)
