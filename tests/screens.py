"""Reading a screen in a test."""

import re


def flat(screen):
    """Return the words of a text, a result or a command's output, without breaks and borders."""
    text = screen.output if hasattr(screen, "output") else str(screen)
    return " ".join(re.sub("[─-╿]", " ", text).split())
