"""Who may read a file that is written from a store: nobody who may not read the store."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_OWNER = 0o600
_EVERYONE = 0o666


@dataclass(frozen=True, slots=True)
class Access:
    """The most that a file may allow, if it belongs to `group`."""

    mode: int
    group: int | None = None

    @staticmethod
    def of(path: Path) -> "Access":
        """Allow what a file does. One that does not exist has nothing to keep private."""
        try:
            status = path.stat()
        except OSError:
            return UNRESTRICTED
        if _has_acl(path):  # its group bits are then a mask, and not what its group may do
            return OWNER_ONLY
        return Access(status.st_mode & _EVERYONE | _OWNER, status.st_gid)

    def create(self, path: Path) -> None:
        """Make a new, empty file that is at no moment more readable than this allows."""
        path.touch(_OWNER, exist_ok=False)
        umask = os.umask(0o077)
        os.umask(umask)
        with suppress(OSError):  # some file systems have no modes
            self.restrict(path, _EVERYONE & ~umask)

    def restrict(self, path: Path, mode: int) -> None:
        """Give a file as much of `mode` as this allows."""
        allowed = self.mode
        if self.group not in (None, path.stat().st_gid) and not self._give_group(path):
            # Under another group, anybody may be in either class.
            both = allowed >> 3 & allowed & 0o007
            allowed = _OWNER | both << 3 | both
        path.chmod(mode & allowed)

    def _give_group(self, path: Path) -> bool:
        """Hand a file to the group if that decides who may read, and say whether it was done."""
        if self.group is not None and bool(self.mode & 0o040) != bool(self.mode & 0o004):
            with suppress(OSError):  # only a member may
                os.chown(path, -1, self.group)
                return True
        return False


OWNER_ONLY = Access(_OWNER)
UNRESTRICTED = Access(_EVERYONE)


def _has_acl(path: Path) -> bool:
    with suppress(OSError):
        return hasattr(os, "listxattr") and "system.posix_acl_access" in os.listxattr(path)
    return False
