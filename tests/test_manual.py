"""The manual and the help stay true to the commands."""

import re
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import annolab
from annolab.cli.group import commands
from docs import commands_page
from docs.commands_page import walk
from tests.manual_study import write_files

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These bring their own files. tests/test_guides.py follows the last two kinds.
OWN_FILES = ("README.md", "python.md", "loop.md", "guide-")
REFERENCE = [page for page in PAGES if not page.name.startswith(OWN_FILES)]
EXAMPLE_STORE = "postgresql://lead@db.example.com/labels"
# Examples that build the project, or name somebody else's server. `serve` is in a console block.
NOT_RUN = ("make ", "example.com")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def examples(text):
    lines = re.findall(r"^[ $]*annolab (.*)", text.replace("\\\n", " "), re.M)
    return [shlex.split(re.split(r" [|>] ", line)[0], comments=True) for line in lines]


def parse(words):
    """Raise a usage error if the words are no valid command line."""
    command = commands
    while isinstance(command, click.Group) and words:
        _, words, _ = command.make_parser(click.Context(command)).parse_args(list(words))
        _, command, words = command.resolve_command(click.Context(command), words)
    command.make_context(command.name, list(words))


def test_the_command_reference_is_what_the_help_says():
    written = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert written == commands_page.page(), "Run: python docs/commands_page.py"


@pytest.mark.parametrize(("name", "command"), list(walk()), ids=[name for name, _ in walk()])
def test_every_command_has_an_example(name, command):
    found = examples(command.help.partition("Example")[2])
    assert found
    for words in found:
        parse(words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_parse_and_its_links_lead_somewhere(page):
    for words in examples("".join(blocks(page, "(?:sh|console)"))):
        parse(words)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.fixture
def essays(run):
    """A store of two simulated rounds, and the other files that the examples name."""
    write_files()
    Path("codebook.yaml").write_text(blocks(ROOT / "docs/codebook.md", "yaml")[0])
    run("ingest", "week1.csv", "--round", "week-1")
    run("ingest", "week2.csv", "--round", "week-2")


def follow(page, run):
    """Run a page's shell and Python examples in order, and return the commands' screens."""
    screens, names = [], {"annolab": annolab}
    text = page.read_text(encoding="utf-8")
    for language, block in re.findall(r"^```(sh|python)\n(.*?)^```", text, re.M | re.S):
        if language == "python":
            exec(block, names)
        elif not any(sign in block for sign in NOT_RUN):
            assert len(examples(block)) == len(block.splitlines()), block
            screens += [run(*words).stdout for words in examples(block)]
    return screens


@pytest.mark.parametrize("page", REFERENCE, ids=lambda page: page.name)
def test_a_pages_examples_run(page, run, essays):
    assert all(follow(page, run))


def test_the_readmes_commands_run(run):
    run("demo")
    for name in ("round-1.csv", "round-2.csv"):
        Path("annolab-demo", name).rename(name)
    assert "The gain is memory" in follow(ROOT / "README.md", run)[3]


def test_the_python_page_runs(run, capsys):
    run("demo")
    follow(ROOT / "docs/python.md", run)
    assert "The gain is memory" in capsys.readouterr().out


def test_the_postgres_example_runs_on_a_throwaway_server(run, essays, postgres, monkeypatch):
    (block,) = [one for one in blocks(ROOT / "docs/store.md", "sh") if EXAMPLE_STORE in one]
    address = postgres.new_database()
    (words,) = examples(block.replace(EXAMPLE_STORE, shlex.quote(address)))
    run(*words)
    assert f"export ANNOLAB_DB={EXAMPLE_STORE}" in block
    monkeypatch.setenv("ANNOLAB_DB", address)
    assert len(run("rounds", "--json").json["rounds"]) == 2


def test_the_files_that_the_manual_shows_are_read_as_it_says(run, essays):
    assert len(run("codebook", "add", "codebook.yaml", "--json").json["questions"]) == 2
    Path("weights.csv").write_text(blocks(ROOT / "docs/analyses.md", "csv")[0])
    assert "custom weights" in run("agreement", "--weights", "weights.csv").stdout


def test_each_layout_of_the_gallery_is_read_by_its_command(run):
    gallery = [block for block in blocks(ROOT / "docs/input.md", "text") if block.startswith("[")]
    assert len(gallery) > 15
    for block in gallery:
        files, _, command = block.partition("$ annolab ")
        _, *parts = re.split(r"^\[(\w+\.\w+)\]\n", files, flags=re.M)
        for name, content in zip(parts[::2], parts[1::2], strict=True):
            Path(name).write_text(content)
        questions = run(*shlex.split(command), "--json").json["questions"]
        assert all(question["pairable"] == question["objects"] for question in questions), block


def complete(typed):
    asked = {"_ANNOLAB_COMPLETE": "bash_complete", "COMP_WORDS": typed}
    environment = {**asked, "COMP_CWORD": str(typed.count(" "))}
    return CliRunner().invoke(commands, env=environment, catch_exceptions=False).stdout.split()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("annolab agr", "plain,agreement"),
        ("annolab round st", "plain,status"),
        ("annolab pairs --bel", "plain,--below"),
        ("annolab agreement --weights q", "plain,quadratic"),
        ("annolab ingest wee", "file,wee"),
        ("annolab report -o ", "file,"),
        ("annolab queue --db ", "file,"),
    ],
)
def test_the_shell_completes_commands_options_and_files(typed, offered):
    assert complete(typed) == [offered]


def test_the_shell_completes_the_stores_names(essays):
    assert complete("annolab queue w") == ["plain,week-1", "plain,week-2"]
    assert complete("annolab feedback b") == ["plain,ben"]
    assert complete("annolab agreement --question j") == ["plain,justification"]
    assert complete("annolab queue --db none.db w") == []
    assert not Path("none.db").exists()


def test_bash_is_offered_a_name_as_one_quoted_word(essays, run):
    run("reviewer", "rename", "ben", "b$(ls)")
    assert complete("annolab feedback b") == ["plain,'b$(ls)'"]


def test_completion_gives_up_on_a_store_that_does_not_answer(essays, monkeypatch):
    monkeypatch.setattr("annolab.cli.completion._PATIENCE_SECONDS", 0.2)
    with closing(sqlite3.connect("annolab.db")) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        assert complete("annolab queue w") == []


def test_no_summary_in_the_help_is_cut_short(run):
    groups = {name.split()[0] for name, _ in walk() if " " in name}
    for words in [[], *([name] for name in groups)]:
        assert not re.search(r"[a-z]\.\.\.$", run(*words, "--help").stdout, re.M)


SLOW = {"numpy", "sqlalchemy", "pandas", "pyarrow", "scipy", "alembic", "yaml", "jinja2"}
SLOW |= {"flask", "httpx", "xlsxwriter", "annolab.kinds.spans.view", "annolab.tools.prodigy"}


@pytest.mark.parametrize(
    ("words", "needed"),
    [
        ("-m annolab --help", set()),
        ("-m annolab agreement --db annolab-demo/annolab.db", {"numpy", "scipy", "sqlalchemy"}),
        ("-m annolab check annolab-demo/round-1.csv", {"numpy", "scipy", "pyarrow"}),
        ("-c 'import annolab; annolab.open()'", {"numpy", "sqlalchemy"}),
    ],
)
def test_commands_load_only_what_they_need(run, words, needed):
    run("demo")
    command = [sys.executable, "-v", *shlex.split(words)]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = set(re.findall(r"^import '([\w.]+)'", log, re.M))
    assert "annolab" in loaded
    assert loaded & SLOW <= needed


def test_every_command_has_its_help(run):
    for name, _ in walk():
        assert f"Usage: annolab {name}" in run(*name.split(), "--help").stdout
