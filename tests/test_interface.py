"""The Python interface names its keywords, and they stay the command line's options."""

import ast
import inspect
import os
import pickle
import pydoc
import re
import subprocess
import sys
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
import pandas as pd
import pytest

import annolab
from annolab.core.options.analysis import AgreementKeywords, AnalysisOptions, CompareKeywords
from annolab.core.options.reading import ReadingKeywords, ReadOptions
from annolab.core.options.recording import IntakeKeywords, IntakeOptions
from annolab.core.public import in_python
from annolab.render.blocks import view
from tests.test_manual import ROOT, walk

COMMANDS = dict(walk())
FUNCTIONS = [f for name in annolab.__all__ if inspect.isfunction(f := getattr(annolab, name))]
METHODS = [f for f in vars(annolab.Project).values() if inspect.isfunction(f)]
READING = set(ReadingKeywords.__annotations__)
# The options that only a command has, and the keywords that only its function has.
DIFFERENCES = {
    "codebook show": ({"source"}, set()),
    "db backup": ({"output"}, set()),
    "decide": ({"none_apply"}, {"revision"}),
    "next": ({"second_opinions", "question", "top"}, set()),
    "queue": (set(), {"texts"}),
    "serve": ({"no_token"}, {"token"}),
}
LABELS = 'object,reviewer,label\n1,ann,"Yes, fully"\n1,bo,No\n2,ann,No\n2,bo,No\n'


def parameters(function):
    return inspect.signature(function).parameters


def keywords(function):
    return {name for name, p in parameters(function).items() if p.kind == p.KEYWORD_ONLY}


def function_of(command):
    outside = {"check": annolab.check, "demo": annolab.run_demo}
    return outside.get(command) or getattr(annolab.Project, re.sub("[ -]", "_", command))


def choices_in(hint):
    if get_origin(hint) is Literal:
        return set(get_args(hint))
    return {choice for part in get_args(hint) for choice in choices_in(part)}


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"review"}))
def test_a_functions_keywords_are_its_commands_options(name):
    function = function_of(name)
    options = {
        p.name: p for p in COMMANDS[name].params if isinstance(p, click.Option) and p.expose_value
    }
    only_options, only_keywords = DIFFERENCES.get(name, (set(), set()))
    assert options.keys() - parameters(function).keys() == only_options
    assert keywords(function) - options.keys() == only_keywords
    for key in options.keys() - only_options:
        option, parameter = options[key], parameters(function)[key]
        assert choices_in(parameter.annotation) == set(getattr(option.type, "choices", ())), key
        assert option.is_flag == (parameter.annotation is bool), key
        if not option.is_flag and isinstance(option.default, str | int | float):
            assert option.default == parameter.default, key


@pytest.mark.parametrize("name", ["agreement", "pairs", "queue", "compare", "judge"])
def test_a_frames_function_takes_its_methods_keywords_and_those_for_reading(name):
    method = getattr(annolab.Project, name)
    expected = (keywords(method) | READING | {"round"} & parameters(method).keys()) - {"texts"}
    if name == "queue":  # a meeting's sheet needs a store to come back to
        expected -= {"output", "hide_names"}
    assert keywords(getattr(annolab, name)) == expected


def test_the_keywords_are_the_members_of_the_options():
    def members(options):
        return {field.name for field in fields(options)}

    project = {"limits", "codebook", "stored_questions", "remembered"}
    command = {"round", "blanks_matter", "needs_names"}
    assert READING - {"profile"} == members(ReadOptions) - project - command
    assert set(IntakeKeywords.__annotations__) == members(IntakeOptions)
    analysis = {*AgreementKeywords.__annotations__, *CompareKeywords.__annotations__}
    assert analysis == members(AnalysisOptions)


def help_on(function):
    """Give the help on one line: from Python 3.13 on, a long signature is wrapped."""
    return " ".join(pydoc.plaintext.document(function).split()).replace("( ", "(")


def test_help_names_each_function_and_all_its_keywords():
    for function in (*FUNCTIONS, *METHODS):
        assert function.__doc__
        for p in parameters(function).values():
            assert p.kind != p.VAR_KEYWORD and p.annotation is not Any, function
    project = annolab.open()
    for method, start in ((project.next, "next(pool: "), (project.plan, "plan(round: ")):
        assert help_on(method).startswith(start)
    assert help_on(annolab.Project.rounds).startswith("rounds(self, *, question")
    assert "label_column: " in pydoc.plaintext.document(annolab.read)
    assert inspect.signature(annolab.read).return_annotation is pd.DataFrame
    assert pickle.loads(pickle.dumps(annolab.read)) is annolab.read


SCRIPT = """
import annolab

frame = annolab.read("a.csv", label_column="tone", alias={"2": "bo"}, on_conflict="last")
annolab.read("a.csv", label_colum="tone")  # call-arg
annolab.agreement(frame, weights="linear", categories=[1, 2, 3], round="1").kappa
annolab.agreement(frame, interval="bootstrp")  # arg-type
annolab.judge(frame, models=["large"], score="rmse")
annolab.judge(frame, score="rsme")  # arg-type
annolab.chekc("a.csv")  # attr-defined
with annolab.open() as project:
    added: int = project.ingest("a.csv", round="1", dry_run=True).added
    project.ingest("a.csv", dryrun=True)  # call-arg
    project.queue(round="1", top=3, without=["ana"]).question().queue
    project.queue(top="3")  # arg-type
    project.next("pool.csv", "tasks.csv", fresh=5, text_column="body").fresh
    project.decide("1", "a", category="No", cause="slip").revision
    project.decide("1", "a", cause="slipp")  # call-overload
    project.calc(0.8, [0.2, 0.3])
"""


def test_mypy_catches_wrong_calls_and_passes_right_ones():
    Path("script.py").write_text(SCRIPT)
    settings = ["--config-file", ROOT / "pyproject.toml", "--cache-dir", ROOT / ".mypy_cache"]
    command = [sys.executable, "-m", "mypy", *settings, "script.py"]
    environment = {**os.environ, "MYPYPATH": str(ROOT)}
    said = subprocess.run(command, capture_output=True, text=True, env=environment).stdout
    found = re.findall(r"script\.py:(\d+): error: .*\[([a-z-]+)\]$", said, re.M)
    lines = enumerate(SCRIPT.splitlines(), 1)
    assert found == [(str(n), line.split("# ")[1]) for n, line in lines if "# " in line], said


def test_a_mistyped_keyword_is_refused_with_a_suggestion():
    with pytest.raises(annolab.UsageError, match=r'read\(\) has no .* mean "label_column"'):
        annolab.read("a.csv", label_colum="tone")
    with pytest.raises(annolab.UsageError, match=r'Project.erase\(\) has no .* mean "reviewer"'):
        annolab.open().erase(reviewr="ana")


def test_python_names_keywords_and_the_command_line_flags(run):
    Path("a.csv").write_text(LABELS)
    assert "--label-column" in run("check", "a.csv", "--label-column", "x", code=1).stderr
    for call in (annolab.read, annolab.check, annolab.open().ingest):
        with pytest.raises(annolab.InputError, match="label_column=") as raised:
            call("a.csv", label_column="x")
        assert "--" not in str(raised.value) + repr(raised.value)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "Name it with --label-column (or --one-hot).",
            "Name it with label_column= (or one_hot=).",
        ),
        ("--blind and --late clash.", "blind=True and late=True clash."),
        ("Give --round NAME, or --seed 3.", 'Give round="NAME", or seed=3.'),
        ("--level must be as in --level 0.9.", "level= must be as in level=0.9."),
        ("Give --wide '{object}' or --format table.", 'Give wide="{object}" or format="table".'),
        ("Give --on-conflict first or last.", 'Give on_conflict="first" or last.'),
        ("Leave --type out, or give -o FILE.", 'Leave type= out, or give output="FILE".'),
        ("Give --alias a=b --alias 'c d=--seed'.", 'Give alias=["a=b", "c d=--seed"].'),
        ("""Give --keep 'it'"'"'s'.""", """Give keep="it's"."""),
        ('The tasks\' "a --seed" needs --fresh.', 'The tasks\' "a --seed" needs fresh=True.'),
        (
            "Run annolab ingest a.csv --round 1, or --late.",
            "Run annolab ingest a.csv --round 1, or late=True.",
        ),
        ('"--fresh" and --foo are labels in a--seed.csv.', None),
        ("To change it: annolab codebook add FILE --round NAME", None),
    ],
)
def test_flags_are_respelt_but_not_users_text_or_commands(message, expected):
    assert in_python(message, {}) == (expected or message)


def test_a_comma_list_is_read_alike_everywhere():
    Path("a.csv").write_text(LABELS)
    categories = '"Yes, fully",No'
    assert annolab.check("a.csv", categories=categories).receipt.added == 4
    assert set(annolab.read("a.csv", categories=categories)["label"]) == {"Yes, fully", "No"}
    assert annolab.open().ingest("a.csv", round="1", categories=categories).added == 4
    Path("b.csv").write_text('object,"Lee, B.",Ann,Cy\n1,x,y,x\n2,x,x,y\n')
    assert set(annolab.read("b.csv", wide='"Lee, B.",Ann')["reviewer"]) == {"Lee, B.", "Ann"}


@cache
def top_imports(module):
    """List the annolab modules that a module's top level imports, and its package."""
    names = [module.rpartition(".")[0]]
    for node in ast.parse(Path(sys.modules[module].__file__).read_text("utf-8")).body:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return {name for name in names if name.startswith("annolab.") and name in sys.modules}


def test_importing_a_function_registers_the_view_of_its_result():
    """This process has every view by now, so follow the imports that a fresh one would make."""
    for function in map(inspect.unwrap, (*FUNCTIONS, *METHODS)):
        loaded, new = set(), {function.__module__}
        while new:
            loaded |= new
            new = set().union(*map(top_imports, new)) - loaded
        returned = function.__annotations__["return"]
        for result in get_args(returned) or [returned]:
            if hasattr(result, "to_dict") and result is not pd.DataFrame:
                assert view.dispatch(result) is not view.dispatch(object), result
                assert view.dispatch(result).__module__ in loaded, function
