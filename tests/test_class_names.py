import ast
from collections import defaultdict
from pathlib import Path

import curling_env as ce

PACKAGE = Path(ce.__file__).parent


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for file in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ClassDef):
                homes[node.name.lstrip("_")].append(file.relative_to(PACKAGE).as_posix())
    assert homes["GameState"] == ["game/state.py"]
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}
