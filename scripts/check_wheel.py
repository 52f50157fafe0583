"""Install the wheel, and the last commit by its git URL, in empty environments, and use them."""

import argparse
import shutil
import sys
import tempfile
import tomllib
import venv
import zipfile
from collections.abc import Iterable
from pathlib import Path

from bootstrap import ROOT, Failure, call, heading, pins, program, run_main


def wheel_faults(names: list[str], package: Path, copied: Iterable[str] = ()) -> list[str]:
    """What a wheel with these files lacks of the package, or holds beyond it.

    The package is its folder, and the files that are `copied` into it as the wheel is built.
    """
    held = {name for name in names if not name.split("/")[0].endswith(".dist-info")}
    files = (path.relative_to(package.parent) for path in package.rglob("*") if path.is_file())
    wanted = {f.as_posix() for f in files if "__pycache__" not in f.parts and f.name[0] != "."}
    wanted.update(copied)
    return [f"lacks {name}" for name in sorted(wanted - held)] + [
        f"holds {name}" for name in sorted(held - wanted)
    ]


def _build(folder: Path) -> Path:
    heading("Building the wheel from the source archive")
    if call([sys.executable, "-m", "build", "--quiet", "--outdir", folder, ROOT], folder):
        raise Failure("The wheel did not build.")
    (wheel,) = folder.glob("*.whl")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    copied = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"].values()
    with zipfile.ZipFile(wheel) as archive:
        faults = wheel_faults(archive.namelist(), ROOT / "curling_env", copied)
    if faults:
        raise Failure(f"The wheel {', '.join(faults)}.")
    return wheel


class _Environment:
    """An empty virtual environment in a folder outside the checkout."""

    def __init__(self, folder: Path) -> None:
        venv.create(folder / "venv", symlinks=sys.platform != "win32")
        self._folder = folder
        self._python = program(folder / "venv")
        lines = pins((ROOT / "constraints.txt").read_text("utf-8"), sys.version_info[:2], None)
        (folder / "constraints.txt").write_text("\n".join(lines), "utf-8")
        shutil.copy(ROOT / "scripts" / "smoke.py", folder)

    def check(self, requirement: str, *trials: str) -> None:
        """Install something, and run some of smoke.py's trials on it."""
        heading(f"Installing {requirement}")
        pip = [sys.executable, "-m", "pip", "--python", self._python, "install", "--quiet"]
        if call([*pip, "--no-compile", "-c", "constraints.txt", requirement], self._folder):
            raise Failure(f"pip could not install {requirement}.")
        if call([self._python, "-I", "smoke.py", *trials], self._folder):
            raise Failure(f"{requirement} does not work once installed.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-git", action="store_true", help="leave out the git URL")
    parser.add_argument("--train", action="store_true", help="also install [train], and train")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        wheel = _build(folder)
        environment = _Environment(folder / "wheel")
        environment.check(str(wheel), "core", "tournament", "no-extras")
        environment.check(f"{wheel}[web]", "web")
        if arguments.train:
            environment.check(f"{wheel}[train]", "train")
        if not arguments.no_git:
            _Environment(folder / "git").check(f"git+{ROOT.as_uri()}", "levels")


if __name__ == "__main__":
    run_main(main)
