# SPDX-License-Identifier: MIT
"""Checks the layout that docs/architecture.md describes.

usage: lint_layers.py
"""

import graphlib
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# A layer may use those before it in its block, and common/. Folders of one layer stay apart.
BLOCKS = [
    ["common/base", "common/format", "common/record", "common/meter common/sample",
     "common/control"],
    ["gallium/core", "gallium/stubs gallium/contents gallium/control", "gallium/driver", "hud"],
    ["virgl/core", "virgl/vrend"],
    ["tools/util", "tools/model", "tools/sources tools/sampler", "tools/analysis", "tools/run",
     "tools/render", "tools/cli"],
]
PLACES = {
    folder: (block, rank)
    for block, layers in enumerate(BLOCKS)
    for rank, layer in enumerate(layers)
    for folder in layer.split()
}
COMMON = 0

INCLUDE = re.compile(r'^#include "(.*)"', re.MULTILINE)
TYPE = re.compile(r"^(?:struct|enum|union) (\w+) \{", re.MULTILINE)
RENDERER_WORD = re.compile(r"vrend|epoxy|\bGL(?:_\w+|[a-z]+\w*)?\b|\bgl[A-Z]\w*")

Sources = dict[Path, str]


def read_sources() -> Sources:
    return {
        path.relative_to(ROOT): path.read_text()
        for top in sorted({folder.split("/")[0] for folder in PLACES})
        for path in sorted((ROOT / top).rglob("*.[ch]"))
        if "node_modules" not in path.parts
    }


def layer_of(path: Path) -> str | None:
    return next((folder for folder in PLACES if path.is_relative_to(folder)), None)


def includes(sources: Sources) -> Iterator[tuple[Path, Path]]:
    """Yields each of our files with each of our headers that it includes."""
    for path, text in sources.items():
        for name in INCLUDE.findall(text):
            bases = (path.parent, Path(), Path("tools"))
            tried = (Path(os.path.normpath(Path(base, name))) for base in bases)
            if header := next((each for each in tried if each in sources), None):
                yield path, header


def may_use(user: str, used: str) -> bool:
    (block, rank), (used_block, used_rank) = PLACES[user], PLACES[used]
    return user == used or (used_rank < rank if used_block == block else used_block == COMMON)


def check_direction(sources: Sources) -> Iterator[str]:
    yield from (f"{path} is in no layer" for path in sources if not layer_of(path))
    for path, header in includes(sources):
        user, used = layer_of(path), layer_of(header)
        if user and used and not may_use(user, used):
            yield f"{path} includes {header}, but {user} may not use {used}"


def check_cycles(sources: Sources) -> Iterator[str]:
    """Between the folders inside a layer. Those between layers break the direction."""
    uses = defaultdict(set)
    for path, header in includes(sources):
        if path.parent != header.parent and layer_of(path) == layer_of(header):
            uses[str(path.parent)].add(str(header.parent))
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield "folders include each other: " + " <- ".join(error.args[1])


def check_types(sources: Sources) -> Iterator[str]:
    homes = defaultdict(list)
    for path, text in sources.items():
        for name in TYPE.findall(text):
            homes[name].append(str(path))
    for name, paths in homes.items():
        if len(paths) > 1:
            yield f"{name} is defined in {' and '.join(paths)}"


def check_host_core(sources: Sources) -> Iterator[str]:
    for path, text in sources.items():
        if layer_of(path) == "virgl/core" and (word := RENDERER_WORD.search(text)):
            yield f"{path} names {word[0]}, which belongs in virgl/vrend"


def complaints(sources: Sources) -> list[str]:
    checks = (check_direction, check_cycles, check_types, check_host_core)
    return [complaint for check in checks for complaint in check(sources)]


def main() -> int:
    found = complaints(read_sources())
    sys.stderr.write("".join(f"{complaint}\n" for complaint in found))
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
