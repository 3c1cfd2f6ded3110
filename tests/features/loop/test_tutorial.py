import re
import shlex
from pathlib import Path

from tests.screens import flat

TUTORIAL = Path(__file__).resolve().parents[3] / "docs" / "tutorial.md"


def test_the_tutorials_commands_run_and_print_what_it_quotes(run):
    screens, quotes = [], 0
    text = TUTORIAL.read_text(encoding="utf-8")
    for commands, quote in re.findall(r"^```sh\n(.*?)^```|^> (.*?)$", text, re.M | re.S):
        for command in commands.splitlines():
            program, *words = shlex.split(command)
            assert program == "annolab"
            screens.append(flat(run(*words)))
        if quote:
            assert quote in screens[-1]
            quotes += 1
    assert quotes == 2
    assert any(re.search(r"delivery / product 1 [^a-z]* fell", screen) for screen in screens)
