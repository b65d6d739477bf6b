# SPDX-License-Identifier: MIT
"""The manual's tables are those of the lists in the source."""

import re
import shutil

from harness import BUILD, ROOT, execute

REFERENCE = BUILD / "meson/docs/reference"


def test_the_manual_is_up_to_date(tmp_path):
    pages = sorted(ROOT.glob("docs/*.md"))
    process = execute([REFERENCE, *(shutil.copy(page, tmp_path) for page in pages)])
    assert (process.returncode, process.stderr) == (0, "")
    stale = [page.name for page in pages if page.read_text() != (tmp_path / page.name).read_text()]
    assert not stale, "run ./dev format"

    tables = re.findall(r"<!-- table of (\w+)", "".join(page.read_text() for page in pages))
    assert {"metrics", "hud", "stubs", "views", "columns", "findings"} <= set(tables)


def test_a_stale_table_is_rewritten_and_an_unknown_one_refused(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Before\n<!-- table of views -->\n| stale |\n<!-- end of table -->\nAfter\n")
    assert execute([REFERENCE, page]).returncode == 0
    text = page.read_text()
    assert "| `stall` |" in text and "stale" not in text
    assert text.startswith("Before\n") and text.endswith("\nAfter\n")

    page.write_text(text := text.replace("views", "nothing"))
    process = execute([REFERENCE, page])
    assert process.returncode == 1 and "there is no table of nothing" in process.stderr
    assert page.read_text() == text
