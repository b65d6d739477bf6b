# SPDX-License-Identifier: MIT
"""Adds the module to a user's own Mesa or virglrenderer tree, or takes it out.

Patches are tried on copies of the files that they touch, so a refusal leaves the tree as it was.
The tree keeps the patches that it was given, so any later virglprof can take them out again.
A hook may have moved by any number of lines, but the two on each side of it must match.
"""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MODULE = Path("src/virglprof")
MANIFEST = MODULE / "manifest.json"


class Refusal(Exception):
    """Its text is for the user."""


@dataclass(frozen=True)
class Project:
    name: str
    landmark: str
    folders: tuple[str, ...]
    version_file: str
    variable: str


PROJECTS = (
    Project("Mesa", "src/gallium/include", ("common", "gallium", "hud"), "VERSION", "MESA"),
    Project("virglrenderer", "vtest", ("common", "virgl"), "meson.build", "VIRGLRENDERER"),
)


def identify(tree: Path) -> Project:
    if not tree.is_dir():
        raise Refusal(f"{tree} is not a folder")
    for project in PROJECTS:
        if (tree / project.landmark).is_dir() and (tree / project.version_file).is_file():
            return project
    raise Refusal(f"{tree} is not the top of a Mesa or virglrenderer source tree")


def version_in(text: str) -> tuple[int, ...]:
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", text)
    return tuple(int(part) for part in found.groups()) if found else (0, 0, 0)


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def patch_sets(project: Project, version: tuple[int, ...]) -> list[Path]:
    """The folders of patches for this project, the nearest in version first."""

    def distance(folder: Path) -> int:
        theirs = version_in(folder.name)
        return abs((theirs[0] - version[0]) * 4 + theirs[1] - version[1])

    return sorted((ROOT / "patches").glob(f"{project.name.lower()}-*"), key=distance)


def patches_in(folder: Path, fixes: bool = True) -> list[Path]:
    """The series comes first, then the fixes to upstream's own bugs in fixes/."""
    return sorted(folder.glob("**/*.patch" if fixes else "*.patch"))


def touched_by(patch: Path) -> list[str]:
    return re.findall(r"^\+\+\+ b/(\S+)", patch.read_text(), re.MULTILINE)


class Draft:
    """Changes to a tree's files, made on copies."""

    def __init__(self, tree: Path, scratch: Path) -> None:
        self.tree = tree
        self.folder = Path(tempfile.mkdtemp(dir=scratch))
        self.names: set[str] = set()
        self.failures: list[str] = []
        self.rejects: dict[Path, bytes] = {}

    def apply(self, patch: Path, reverse: bool = False) -> None:
        for name in set(touched_by(patch)) - self.names:
            self.names.add(name)
            if (self.tree / name).is_file():
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.tree / name, self.folder / name)

        # No fuzz: a hook in the wrong place would compile, and measure the wrong thing.
        result = subprocess.run(
            ["patch", "-p1", "--force", "--fuzz=0", "--no-backup-if-mismatch", f"--input={patch}"]
            + (["--reverse"] if reverse else []),
            cwd=self.folder,
            env={"LC_ALL": "C", "PATH": str(Path(shutil.which("patch") or "patch").parent)},
            capture_output=True,
            text=True,
            check=False,
        )
        # The next patch to the same file would write over these.
        for reject in self.folder.rglob("*.rej"):
            self.rejects[reject] = self.rejects.get(reject, b"") + reject.read_bytes()
            reject.unlink()
        if result.returncode:
            self.failures += [f"{patch.name}: {why}" for why in self.explain(patch, result.stdout)]

    def explain(self, patch: Path, output: str) -> list[str]:
        reasons = [
            f"there is no {name}" for name in touched_by(patch) if not (self.folder / name).exists()
        ]
        name = ""
        for line in output.splitlines():
            name = line.removeprefix("patching file ") if line.startswith("patching ") else name
            if failed := re.match(r"Hunk #(\d+) FAILED at (\d+)(.*)\.", line):
                reasons.append(f"{name} differs near line {failed[2]}{failed[3]}")
        return reasons or ["it is not a patch that can be read"]

    def misfit(self) -> tuple[int, int]:
        """A file that is not there is one failure, though all its hunks are lost."""
        return sum(not (self.folder / name).exists() for name in self.names), len(self.failures)

    def commit(self) -> None:
        """Writes only what differs, so that the next build compiles no more than it must."""
        for name in self.names:
            if not (self.folder / name).exists():
                (self.tree / name).unlink(missing_ok=True)
        for reject, hunks in self.rejects.items():
            reject.write_bytes(hunks)
        for copy in sorted(path for path in self.folder.rglob("*") if path.is_file()):
            target = self.tree / copy.relative_to(self.folder)
            if not target.exists() or target.read_bytes() != copy.read_bytes():
                target.write_bytes(copy.read_bytes())


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def module_files(tree: Path) -> dict[str, str]:
    return {
        str(path.relative_to(tree)): digest(path)
        for path in sorted((tree / MODULE).rglob("*"))
        if path.is_file() and path != tree / MANIFEST
    }


def listed(heading: str, lines: list[str], advice: str) -> str:
    return "\n".join([heading, *(f"    {line}" for line in lines), advice])


def check_module_unchanged(tree: Path) -> None:
    """What the user has written there would be lost."""
    try:
        manifest = dict(json.loads((tree / MANIFEST).read_text()))
    except (OSError, ValueError, TypeError) as error:
        raise Refusal(f"{tree / MODULE} was not put there by './dev add-to'") from error

    changed = [name for name, value in module_files(tree).items() if manifest.get(name) != value]
    if changed:
        advice = "Nothing was changed. Move them out of the tree, and try again."
        raise Refusal(listed("these files were edited or added since add-to:", changed, advice))


def draft_without_module(tree: Path, scratch: Path) -> Draft:
    draft = Draft(tree, scratch)
    for patch in reversed(patches_in(tree / MODULE / "patches")):
        draft.apply(patch, reverse=True)
    return draft


def settle(draft: Draft, partial: bool, heading: str) -> None:
    """Commits the draft, unless some of it failed and the user wants all or nothing."""
    if draft.failures and not partial:
        advice = (
            "Nothing was changed. --partial does what it can, and leaves the rest in .rej files."
        )
        raise Refusal(listed(heading, draft.failures, advice))
    draft.commit()
    if draft.failures:
        advice = (
            "Make those changes by hand: each is in a .rej file beside its source,\n"
            f"or for a file that is not there in the patch itself, under {ROOT / 'patches'}."
        )
        print(listed(f"dev: {heading}", draft.failures, advice), file=sys.stderr)


def copy_module(tree: Path, project: Project, series: Path, fixes: bool) -> None:
    shutil.rmtree(tree / MODULE, ignore_errors=True)
    for folder in project.folders:
        shutil.copytree(ROOT / folder, tree / MODULE / folder, copy_function=shutil.copyfile)
    for patch in patches_in(series, fixes):
        copy = tree / MODULE / "patches" / patch.relative_to(series)
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(patch, copy)
    shutil.copyfile(ROOT / "LICENSE", tree / MODULE / "LICENSE")
    (tree / MANIFEST).write_text(json.dumps(module_files(tree), indent=1) + "\n")


def add(tree: Path, scratch: Path, partial: bool, fixes: bool) -> bool:
    project = identify(tree)
    if (tree / MODULE).exists():
        check_module_unchanged(tree)
        fixes = fixes or any((tree / MODULE / "patches").glob("*fix*"))

    tries = []
    version = version_in((tree / project.version_file).read_text(errors="replace"))
    for folder in patch_sets(project, version):
        draft = draft_without_module(tree, scratch)
        for patch in patches_in(folder, fixes):
            draft.apply(patch)
        tries.append((draft, folder))

    draft, folder = min(tries, key=lambda attempt: attempt[0].misfit())
    ours = f"{project.name} {dotted(version)}"
    releases = sorted(version_in(tried.name) for _, tried in tries)
    known = " and ".join(map(dotted, releases))
    cause = (
        "It has been changed where the hooks go"
        if version in releases
        else f"virglprof has patches for {known} only"
    )
    heading = f"this {ours} does not fit. {cause}. Of the patches for {folder.name}:"
    settle(draft, partial, heading)
    copy_module(tree, project, folder, fixes)
    if version not in releases:
        print(f"dev: {ours} has not been tried, and may not compile; {known} do", file=sys.stderr)
    print(
        f"Added {'part of ' if draft.failures else ''}virglprof to {ours}, "
        f"with the patches for {folder.name}.\n"
        "Configure it with -Dvirglprof=true, and build and install it into a prefix of its own.\n"
        f"Then set VIRGLPROF_{project.variable} to that prefix's folder of libraries."
    )
    return not draft.failures


def remove(tree: Path, scratch: Path, partial: bool) -> bool:
    project = identify(tree)
    if not (tree / MODULE).exists():
        raise Refusal(f"{tree} does not have virglprof in it")
    check_module_unchanged(tree)

    draft = draft_without_module(tree, scratch)
    settle(draft, partial, "some patches cannot be taken out, since the lines around them changed:")
    shutil.rmtree(tree / MODULE)
    print(f"Took virglprof out of {project.name}.")
    return not draft.failures


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev")
    commands = parser.add_subparsers(dest="command", required=True)
    for name in ("add-to", "remove-from"):
        command = commands.add_parser(name)
        command.add_argument("tree", type=Path, help="a Mesa or virglrenderer checkout")
        command.add_argument(
            "--partial", action="store_true", help="leave what does not apply in .rej files"
        )
        if name == "add-to":
            command.add_argument(
                "--fixes", action="store_true", help="also apply the fixes to upstream's own bugs"
            )
    given = parser.parse_args()

    try:
        with tempfile.TemporaryDirectory() as scratch:
            tree = given.tree.resolve()
            if not shutil.which("patch"):
                raise Refusal("the program 'patch' is needed, and was not found")
            if given.command == "add-to":
                return 0 if add(tree, Path(scratch), given.partial, given.fixes) else 1
            return 0 if remove(tree, Path(scratch), given.partial) else 1
    except (Refusal, OSError) as error:
        print(f"dev: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
