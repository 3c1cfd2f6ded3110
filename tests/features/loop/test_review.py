"""`review`, as a real process on a real pseudo-terminal."""

import os
import select
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.features.loop.support import queued, start
from tests.labels import write
from tests.screens import flat

pty = pytest.importorskip("pty")
termios = pytest.importorskip("termios")
PROMPT = "[q] quit"
# Ctrl-C reaches only a process whose controlling terminal this is.
PROGRAM = """
import fcntl, signal, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
signal.signal(signal.SIGINT, signal.default_int_handler)
from annolab.cli import main
main()
"""


class Terminal:
    def __init__(self, master, process):
        self.master, self.process = master, process

    def until(self, wanted):
        seen, deadline = b"", time.monotonic() + 60
        while wanted.encode() not in seen:
            assert time.monotonic() < deadline, seen.decode()
            if select.select([self.master], [], [], 0.1)[0]:
                seen += os.read(self.master, 65536)
            else:
                assert self.process.poll() is None, seen.decode()
        self.raw = seen.decode()
        return flat(self.raw)

    def press(self, keys, wanted=PROMPT):
        os.write(self.master, keys.encode())
        return self.until(wanted)


@contextmanager
def review(*words, lines=40):
    master, slave = pty.openpty()
    before = termios.tcgetattr(slave)
    process = subprocess.Popen(
        [sys.executable, "-c", PROGRAM, "review", *words],
        **dict.fromkeys(("stdin", "stdout", "stderr"), slave),
        env={
            **os.environ,
            "TERM": "xterm",
            "NO_COLOR": "1",
            "LINES": str(lines),
            "PYTHONUTF8": "1",
        },
        start_new_session=True,
    )
    try:
        yield Terminal(master, process)
        assert process.wait(60) == 0
        assert termios.tcgetattr(slave) == before
    finally:
        process.kill()
        process.wait()
        os.close(master)
        os.close(slave)


def rulings(run, name):
    found = run("history", name, "--json").json["rounds"][0]["rulings"]
    return [(r["category"], r["cause"], r["clause"], r["reason"], r["by"]) for r in found]


def test_keys_rule_skip_go_back_and_hide_names(run):
    start(run)
    with review("--by", "lead") as terminal:
        first = terminal.until(PROMPT)
        for part in ("1 of 4", "essay called e1", "No reason is given.", "clause 2.1", "cyd"):
            assert part in first
        assert "cyd" not in terminal.press("h")
        assert "2 of 4" in terminal.press("s")
        assert "1 of 4" in terminal.press("\x1b[D")
        assert "1 of 4" in terminal.press("\x1b[15~")  # F5 holds digits
        assert "Choose a category" in terminal.press("\r")
        terminal.press("c")
        terminal.press("r", "Reason:")
        terminal.press("A hint will do.\r")
        terminal.press("n", "Clause number:")
        terminal.press("2.2\r")
        assert "Saved e1" in terminal.press("2")
        assert "A hint will do." in terminal.press("b")
        terminal.press("s")
        assert "ruled before" in terminal.press("1")
        assert "Ruled on 3 of 4" in terminal.press("a\rq", "Next:")  # quicker than it draws
    assert rulings(run, "e1") == [("implied", "codebook", "2.2", "A hint will do.", "lead")]
    assert rulings(run, "e2") == [("absent", None, None, None, "lead")]
    assert rulings(run, "e3") == [(None, "ambiguous", None, None, "lead")]
    assert queued(run) == {"reason": ["e4"]}


@pytest.mark.parametrize("typing", [False, True])
def test_ctrl_c_loses_no_ruling(run, typing):
    start(run)
    with review("--hide-names") as terminal:
        assert "ana" not in terminal.until(PROMPT)
        terminal.press("3")
        assert queued(run) == {"reason": ["e2", "e3", "e4"]}  # while it is still running
        if typing:
            terminal.press("r", "Reason:")
            terminal.press("Half a", "Half a")
        # Python misses a signal that lands between showing a prompt and starting to read.
        # No person is that quick.
        time.sleep(0.5)
        screen = terminal.press("\x03", "Next:")
        assert "Ruled on 1 of 4" in screen
        assert "Traceback" not in screen
    assert rulings(run, "e1") == [("explicit", None, None, None, None)]
    assert rulings(run, "e2") == []


def test_a_ruling_made_elsewhere_is_shown_before_it_can_be_replaced(run):
    start(run)
    with review("--top", "1") as terminal:
        terminal.until(PROMPT)
        run("decide", "w1", "e1", "--category", "explicit")
        screen = terminal.press("1")
        assert "Somebody else ruled" in screen
        assert "Ruled: explicit" in screen
        terminal.press("1", "Next:")
    assert [ruling[0] for ruling in rulings(run, "e1")] == ["explicit", "absent"]


def test_a_category_without_a_key_can_be_typed(run):
    rows = [(f"o{n}", who, f"kind {n}") for n in range(12) for who in ("ana", "ben")]
    rows += [("x", "ana", "kind 10"), ("x", "ben", "kind 11")]
    run("ingest", write("many.csv", rows), "--round", "w1")
    with review() as terminal:
        assert "[1] kind 10 [2] kind 11 [/]" in terminal.until(PROMPT)
        terminal.press("/", "Category:")
        assert "has no category" in terminal.press("kind 40\r")
        terminal.press("/", "Category:")
        terminal.press("Kind 4\r", "Next:")
    assert rulings(run, "x")[0][0] == "kind 4"


def test_ticks_are_toggled_and_spans_chosen(run):
    rows = [("o1", "ana", "a|b", "topics"), ("o1", "ben", "c", "topics")]
    run("ingest", write("m.csv", rows, "question"), "--round", "w1", "--multi", "|")
    rows = [
        ("o1", who, "PER", 0, end, "Ann Lee ran", "names") for who, end in (("ana", 3), ("ben", 7))
    ]
    run("ingest", write("s.csv", rows, "start", "end", "text", "question"), "--round", "w1")
    with review() as terminal:
        terminal.until(PROMPT)
        for key in "1232":
            screen = terminal.press(key)
        assert "[1] a ✓ [2] b [3] c ✓" in screen
        assert "[2] as ben" in terminal.press("\r")
        terminal.press("2", "Next:")
    stops = run("history", "o1", "--json").json["rounds"]
    assert [stop["rulings"][0]["category"] for stop in stops] == [["a", "c"], [[0, 7, "PER"]]]


@pytest.mark.parametrize(("lines", "boxed"), [(40, True), (22, False)])
def test_tables_lose_their_boxes_where_the_card_would_not_fit(run, lines, boxed):
    start(run)
    with review(lines=lines) as terminal:
        terminal.until(PROMPT)
        assert ("╭" in terminal.raw) == boxed
        assert terminal.raw.count("\n") < lines
        terminal.press("q", "Next:")


def test_on_a_short_screen_the_object_stays_beside_the_keys(run):
    start(run)
    with review(lines=12) as terminal:
        screen = terminal.until(PROMPT)
        assert screen.index("No reason is given.") < screen.index("essay called e1")
        terminal.press("q", "Next:")


def test_the_queue_suggests_a_review_of_the_same_objects(run):
    start(run)
    screen = run("queue", "--without", "ben", "--between", "absent,implied").stdout
    words = shlex.split(screen.splitlines()[-1])
    assert words[:3] == ["Next:", "annolab", "review"]
    with review(*words[3:]) as terminal:
        assert "1 of 2 · w1 · e2" in terminal.until(PROMPT)
        terminal.press("q", "Next:")


def test_without_a_terminal_it_points_to_decide(run):
    start(run)
    assert "decide" in run("review", code=2, stdin="1").output
    assert len(queued(run)["reason"]) == 4


def test_an_objects_split_questions_come_together(run):
    answers = {"e1": ("ab", "xy"), "e2": ("ab", "xy"), "e3": ("aa", "xy")}
    rows = [
        (name, who, pair[at], question)
        for name, pairs in answers.items()
        for question, pair in zip(("first", "second"), pairs, strict=True)
        for at, who in enumerate(("ana", "ben"))
    ]
    run("ingest", write("w1.csv", rows, "question"), "--round", "w1")
    with review() as terminal:
        screen = terminal.until(PROMPT)
        assert "1 of 3 · w1 · e1 · first" in screen and "second x ×1, y ×1" in screen
        screen = terminal.press("2")
        assert "1 of 3 · w1 · e1 · second" in screen and "first ✓ b" in screen
        assert "2 of 3 · w1 · e2 · first" in terminal.press("1")
        assert "3 of 3 · w1 · e3 · second" in terminal.press("o")
        assert "Ruled on 2 of 5 split answers" in terminal.press("q", "Next")
    assert queued(run) == {"first": ["e2"], "second": ["e2", "e3"]}


def test_a_ruling_on_the_parent_passes_over_a_question_that_no_longer_applies(run):
    book = [("barrier", "yes", ""), ("barrier", "no", "")]
    book += [("type", name, "barrier = yes") for name in ("cost", "time")]
    run("codebook", "add", write("book.csv", book, columns=("question", "category", "only if")))
    given = {"ana": ("yes", "cost"), "ben": ("yes", "time"), "cyd": ("no", "")}
    rows = [
        (name, who, label, question)
        for name in ("e1", "e2")
        for who, labels in given.items()
        for question, label in zip(("barrier", "type"), labels, strict=True)
        if label
    ]
    run("ingest", write("w1.csv", rows, "question"), "--round", "w1")
    with review() as terminal:
        terminal.until(PROMPT)
        assert "e2 · barrier" in terminal.press("2")
        assert "e2 · type" in terminal.press("1")
        terminal.press("q", "Next")
    assert "rulings settled 3, which left 1" in flat(run("agreement", "--methods"))
