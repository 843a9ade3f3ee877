"""Where the shipped files are: inside the package when installed, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "scenarios").is_dir() else _PACKAGE.parent

DOCS = _ROOT / "docs"
RESOURCES = _ROOT / "resources"
SCENARIOS = _ROOT / "scenarios"
