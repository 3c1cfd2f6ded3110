"""A YAML file as text scalars that remember their lines.

Loading YAML the usual way would turn `yes`, `010` and `1.10` into other things, and keep only the
last of two equal keys.
"""

from collections.abc import Collection
from dataclasses import dataclass

import yaml

from annolab.core.errors import InputError
from annolab.core.text import fold, suggest, tidy


@dataclass(frozen=True, slots=True)
class Node:
    """A place in the file. `what` names it in messages."""

    node: yaml.Node
    file: str
    what: str

    def error(self, cause: str, remedy: str = "") -> InputError:
        """Return an error at this node's line."""
        return InputError(cause, remedy, file=self.file, line=self.node.start_mark.line + 1)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    @property
    def is_blank(self) -> bool:
        return not self.node.value

    def text(self) -> str:
        """Read a scalar."""
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error(
                f"{self.what} must be text.", "If it holds a colon or a bracket, quote it."
            )
        if "\0" in self.node.value:
            raise self.error(f"{self.what} holds a NUL character.", "Remove it.")
        return tidy(self.node.value)

    def items(self) -> list["Node"]:
        """Read a list; a lone scalar is a list of one."""
        if self.is_mapping:
            raise self.error(f"{self.what} must be a list.", 'Start each entry with "- ".')
        if isinstance(self.node, yaml.ScalarNode) and not self.node.style and "," in self.text():
            raise self.error(
                f"{self.what} has a comma, and could be one entry or several.",
                "Put several in square brackets, as in [a, b], or one in quotes.",
            )
        members = self.node.value if self.is_list else [self.node] * (not self.is_blank)
        return [Node(member, self.file, f"Each of {self.what}") for member in members]

    def entries(self, allowed: Collection[str] | None = None) -> dict[str, "Node"]:
        """Read a mapping, refusing a key that comes twice or is not among those allowed."""
        if self.is_blank:
            return {}
        if not self.is_mapping:
            raise self.error(f'{self.what} must be a set of "name: value" lines.')
        found: dict[str, Node] = {}
        seen = set()
        for key_node, value in self.node.value:
            place = Node(key_node, self.file, "A name")
            key = place.text()
            if not key or fold(key) in seen:
                raise place.error(
                    f'"{key}" is given twice.' if key else "A name is blank.", "Mend it."
                )
            if allowed is not None and key not in allowed:
                raise place.error(f'"{key}" is not a key that belongs here.', suggest(key, allowed))
            seen.add(fold(key))
            found[key] = Node(value, self.file, f'"{key}"')
        return found


def compose(source: str, file: str) -> Node:
    """Parse a whole file."""
    try:
        root = yaml.compose(source, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        raise InputError(
            f"This is not valid YAML: {error.problem}.",
            "Indent with spaces, and quote text that holds a colon.",
            file=file,
            line=error.problem_mark.line + 1 if error.problem_mark else None,
        ) from None
    except (yaml.YAMLError, RecursionError):
        cause = "This is not valid YAML: it holds control characters or is nested too deep."
        raise InputError(cause, "Save it as plain text in UTF-8.", file=file) from None
    if root is None:
        raise InputError(
            "The codebook is empty.", "annolab init writes one to start from.", file=file
        )
    return Node(root, file, "The codebook")
