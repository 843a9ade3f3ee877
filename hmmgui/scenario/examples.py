"""The scenarios that ship, in the reader's language."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hmmgui.i18n import example_text
from hmmgui.paths import SCENARIOS
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.file.json_text import parse_json
from hmmgui.scenario.file.reading import from_tree

FIRST = "shanghai-trip"
_WORDED_KEYS = {
    "title", "description", "text", "name", "states", "symbols", "observations", "variable", "variables", "quantity",
}  # fmt: skip


@dataclass(frozen=True)
class Example:
    path: Path

    @property
    def title(self) -> str:
        return example_text(parse_json(self.path.read_bytes())["title"])

    def load(self) -> Scenario:
        return from_tree(map_words(parse_json(self.path.read_bytes()), example_text))


def example(name: str = FIRST) -> Example:
    return Example(SCENARIOS / f"{name}.json")


def examples() -> list[Example]:
    return [Example(path) for path in sorted(SCENARIOS.glob("*.json"), key=lambda path: (path.stem != FIRST, path))]


def course() -> list[Example]:
    return [Example(path) for path in sorted(SCENARIOS.glob("course/*.json"))]


def map_words(tree: Any, change: Callable[[str], str], key: str = "") -> Any:
    """A file's tree with every name and sentence changed."""
    if isinstance(tree, dict):
        return {change(k) if key == "positions" else k: map_words(item, change, k) for k, item in tree.items()}
    if isinstance(tree, list):
        return [map_words(item, change, key) for item in tree]
    if key == "path":
        return ", ".join(map(change, tree.split(", ")))
    return change(tree) if isinstance(tree, str) and key in _WORDED_KEYS else tree
