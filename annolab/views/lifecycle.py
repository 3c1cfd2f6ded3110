"""What was done to a round."""

from annolab.api.lifecycle import RoundChanged
from annolab.views.blocks import Block, Next, Paragraph, view
from annolab.views.shifts import shift_blocks


@view.register
def _(result: RoundChanged) -> list[Block]:
    name = result.round_name
    done, already, meaning = {
        "close": (
            f"Closed {name}.",
            f"{name} is closed already.",
            "A first label made from now on is late: it is kept, and moves no blind figure.",
        ),
        "reopen": (
            f"Reopened {name}.",
            f"{name} is open already.",
            "New labels count as blind, unless their object has a ruling. Late ones stay late.",
        ),
        "move": (
            f"Moved {name}.",
            f"{name} is there already.",
            f"The order, which decides what is fresh, is: {', '.join(result.order)}.",
        ),
        "rename": (
            f"Renamed {result.former_name} to {name}.",
            f"{name} has that name already.",
            f"Files and commands may still call it {result.former_name}.",
        ),
    }[result.action]
    then = Next("review", name) if result.action == "close" else Next("rounds")
    lead = Paragraph(done if result.changed else already, "answer")
    return [lead, Paragraph(meaning), *shift_blocks(result.shifts), then]
