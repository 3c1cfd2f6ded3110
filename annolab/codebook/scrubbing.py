"""Taking erased names and texts out of a codebook, so that its file still reads as it is stored."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from annolab.codebook.drafting import double_quoted
from annolab.core.erasure import Scrubber
from annolab.core.text import tidy

Rule = Callable[[str], str]
_COMMENTS = re.compile(r"#.*(\n[ \t]*#.*)*")


def scrub_questions(value: Any, scrubber: Scrubber, key: str = "") -> Any:
    """Scrub a version's questions, in the form that the store keeps."""
    if isinstance(value, list):
        return [scrub_questions(member, scrubber, key) for member in value]
    if key == "clauses":
        return {scrubber.identifier(name): scrubber.prose(text) for name, text in value.items()}
    if isinstance(value, dict):
        return {name: scrub_questions(member, scrubber, name) for name, member in value.items()}
    return _rule(key, scrubber)(value) if isinstance(value, str) else value


def scrub_source(source: str, scrubber: Scrubber) -> str:
    """Scrub a codebook's file, comments included, and leave the rest as its author wrote it."""
    if not scrubber or not (root := yaml.compose(source, yaml.BaseLoader)):
        return source
    rules = dict(_rules(root, "", scrubber))
    pieces, done = [], 0
    for token in yaml.scan(source, yaml.BaseLoader):
        if isinstance(token, yaml.ScalarToken) and token.start_mark and token.end_mark:
            start, end, old = token.start_mark.index, token.end_mark.index, tidy(token.value)
            written, new = source[start:end], rules.get(end, str)(old)
            if new != old:
                written = double_quoted(new) + written[len(written.rstrip()) :]
            elif token.style in ("|", ">"):  # its first line may have a comment
                first, line_break, rest = written.partition("\n")
                written = _comments(first, scrubber) + line_break + rest
            pieces += [_comments(source[done:start], scrubber), written]
            done = end
    return "".join([*pieces, _comments(source[done:], scrubber)])


def _comments(between: str, scrubber: Scrubber) -> str:
    """Scrub each run of comment lines, so that no quotation reaches over the file's structure."""
    return _COMMENTS.sub(lambda found: scrubber.prose(found[0]), between)


def _rule(key: str, scrubber: Scrubber) -> Rule:
    """Questions and categories are left alone."""

    def example(text: str) -> str:
        as_id = scrubber.object_id(text)
        return scrubber.prose(text) if as_id == text and " " in text else as_id

    return {"definition": scrubber.prose, "examples": example}.get(key, str)


def _rules(node: yaml.Node, key: str, scrubber: Scrubber) -> Iterator[tuple[int, Rule]]:
    """Give each scalar, by where it ends, the rule for its place."""
    if isinstance(node, yaml.ScalarNode):
        yield node.end_mark.index, _rule(key, scrubber)
    elif isinstance(node, yaml.SequenceNode):
        for member in node.value:
            yield from _rules(member, key, scrubber)
    else:
        for name, member in node.value:
            if key == "clauses":
                yield name.end_mark.index, scrubber.identifier
            inner = {"questions": "", "clauses": "definition"}.get(key, tidy(name.value))
            yield from _rules(member, inner, scrubber)
