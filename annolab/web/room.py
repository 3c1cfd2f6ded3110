"""What all the screens of one meeting share."""

import secrets
from collections.abc import Callable
from typing import Any, NamedTuple

from annolab.store.study import StoredStudy
from annolab.web.media import MediaFolder
from annolab.workspace import Workspace, mentions_in

Hider = Callable[[Any], Any]


class Screen(NamedTuple):
    """What the lead was last sent."""

    html: str
    hidden: bool
    version: str


class Room:
    """Names are hidden here and not by a page, so that no address or other screen can show them."""

    def __init__(self, project: Workspace, media: MediaFolder) -> None:
        self.project, self.media = project, media
        self.id = secrets.token_hex(4)  # so that a browser keeps each meeting's drafts apart
        self.hidden = False
        self._screen: Screen | None = None

    def share(self, html: str, hidden: bool) -> None:
        """Show the followers what the lead is about to see."""
        self._screen = Screen(html, hidden, secrets.token_hex(4))

    def shared(self) -> Screen:
        """Return the lead's screen, unless it was drawn with names that are now hidden."""
        screen = self._screen
        if screen and (screen.hidden or not self.hidden):
            return screen
        return Screen('<p class="note">Waiting for the lead.</p>', True, "none")


def hider(study: StoredStudy, hide: bool) -> Hider:
    """Return what takes the names out of a value's texts, if they are hidden."""
    return mentions_in(study).hide if hide else lambda value: value
