"""How much each kind of evidence counts against a proposal, or with a minus sign for it.

A proposal's cost is the sum of these. What the headers plainly say costs nothing.
"""

TIE = 0.1  # only orders proposals that are otherwise alike
SLIGHT = 0.25  # the rarer of two common layouts
SOME = 0.5  # values suggest it, and no header does
DOUBT = 1.0  # one fact speaks against it
ODD = 1.5  # few files are like this
CHANCE = 2.0  # it is possible, and nothing speaks for it
UNLIKELY = 3.0  # a header or the rows say something else


def when(fact: object, cost: float) -> float:
    """Return a cost if a fact holds, and else none."""
    return cost if fact else 0.0
