"""The helpers that these scripts share with those of examples/papers."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from papers.tools import markdown, read, replace_section, run, use_built_programs  # noqa: E402

__all__ = ["markdown", "read", "replace_section", "run", "use_built_programs"]
