# SPDX-License-Identifier: MIT
"""`export --to sqlite` has the report's tables, for any number of runs."""

import contextlib
import json
import lzma
import re
import sqlite3
import sys

import pytest
from pytest import approx

import profiles
from harness import HOSTILE, ROOT, execute

TABLES = {
    "frames": "frame",
    "calls": "call",
    "draws": "draw",
    "passes": "pass",
    "submits": "submit",
    "stalls": "stall",
    "programs": "program",
    "functions": "function",
    "debug_groups": "group",
    "contexts": "context",
    "phases": "phase",
}
QUERIES = re.findall(r"^SELECT.*?;$", (ROOT / "docs/export.md").read_text(), re.M | re.DOTALL)


def select(path, sql):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        with database:
            return [dict(row) for row in database.execute(sql)]


@pytest.fixture(scope="module")
def capture(module_profiler):
    return module_profiler.scene("labels", "--frames", 6, "--text", HOSTILE)


def append(profiler, path, *options):
    return profiler.command("export", path, "--to", "sqlite", "--append", "-o", "runs.db", *options)


def test_tables_are_the_reports(capture):
    database = capture.export("sqlite", "--name", HOSTILE)
    for table, key in TABLES.items():
        wanted = capture.rows(key)
        rows = [
            {name: row[name] for name in wanted[0]}
            for row in select(database, f"SELECT * FROM {table}")
        ]
        assert len(rows) == len(wanted) and all(
            approx(row, rel=1e-5) in rows for row in wanted
        ), table

    assert select(database, "SELECT run, name FROM runs") == [{"run": 1, "name": HOSTILE}]
    assert {"name": HOSTILE} in select(database, "SELECT name FROM debug_groups")
    (row,) = select(database, "SELECT summary FROM summaries")
    assert json.loads(row["summary"])["frame_stats"] == capture.summary()["frame_stats"]


def test_runs_are_added_and_the_documented_queries_answer(profiler, capture):
    profile = profiles.save(profiler, "old.prof", profiles.make())
    for path in (capture.path, capture.path, profile):
        assert append(profiler, path).returncode == 0
    database = profiler.folder / "runs.db"
    counts = select(database, "SELECT count(*) AS frames FROM frames GROUP BY run ORDER BY run")
    assert [row["frames"] for row in counts] == [6, 6, 10]

    assert len(QUERIES) >= 2 and all(select(database, query) for query in QUERIES)

    assert (
        profiler.command("export", capture.path, "--to", "sqlite", "-o", database).returncode == 0
    )
    assert len(select(database, "SELECT * FROM runs")) == 1


def test_the_journal_of_a_replaced_database_is_not_rolled_onto_the_new(profiler, capture):
    append(profiler, capture.path, "--name", "old")
    database = profiler.folder / "runs.db"
    crash = """import os, sqlite3
sqlite3.connect("runs.db").executescript('''PRAGMA cache_size = 1; BEGIN;
    UPDATE runs SET name = 'x';
    CREATE TABLE big AS SELECT zeroblob(1e6);''').connection and os._exit(0)"""
    execute([sys.executable, "-c", crash], cwd=profiler.folder)
    assert (profiler.folder / "runs.db-journal").exists()

    profiler.command("export", capture.path, "--to", "sqlite", "--name", "new", "-o", database)
    assert select(database, "SELECT name FROM runs") == [{"name": "new"}]


def test_an_older_database_gets_new_columns(profiler, capture):
    append(profiler, capture.path)
    database = profiler.folder / "runs.db"
    select(database, "ALTER TABLE frames DROP COLUMN draws")
    assert append(profiler, capture.path).returncode == 0
    assert select(database, "SELECT DISTINCT run, draws FROM frames") == [
        {"run": 1, "draws": None},
        {"run": 2, "draws": 4},
    ]


def test_a_history_of_the_first_release_takes_another_run(profiler, capture):
    database = profiler.folder / "runs.db"
    database.write_bytes(lzma.decompress((ROOT / "tests/fixtures/history-1.db.xz").read_bytes()))
    tables = [*(TABLES.keys() - {"phases"}), "summaries"]
    before = {table: select(database, f"SELECT * FROM {table}") for table in tables}

    assert append(profiler, capture.path, "--name", "new").returncode == 0
    names = [row["name"] for row in select(database, "SELECT name FROM runs")]
    assert names == ["main", "branch", "new"]
    for table, rows in before.items():
        after = select(database, f"SELECT * FROM {table} WHERE run < 3")
        assert len(after) == len(rows)
        assert all(old.items() <= new.items() for old, new in zip(rows, after)), table
    assert {row["run"] for row in select(database, "SELECT run FROM phases")} == {3}
    assert all(select(database, query) for query in QUERIES)
    assert {row["name"] for row in select(database, QUERIES[0])} == set(names)


@pytest.mark.parametrize("kind", ["text", "database"])
def test_it_adds_to_nothing_else(profiler, capture, kind):
    path = profiler.folder / "runs.db"
    if kind == "text":
        path.write_text("my notes\n" * 100)
    else:
        select(path, "CREATE TABLE mine (x)")
    before = path.read_bytes()

    process = append(profiler, capture.path)
    why = "file is not a database" if kind == "text" else "it is another program's database"
    assert (process.returncode, process.stderr) == (1, f"virglprof: cannot write runs.db: {why}\n")
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "options, status, why",
    [
        (["--to", "sqlite"], 2, "say where to write it, with -o FILE"),
        (["--to", "html", "--append"], 2, "--append goes with --to sqlite"),
        (["--to", "html", "--frames", "90-99", "-o", "out"], 1, "has no frame in 90-99"),
        (["--to", "perfetto", "-o", "/dev/full"], 1, "No space left"),
        (["--to", "sqlite", "-o", "absent/out"], 1, "cannot write absent/out"),
    ],
)
def test_what_cannot_be_exported(profiler, capture, options, status, why):
    process = profiler.command("export", capture.path, *options)
    assert process.returncode == status and why in process.stderr
    assert not list(profiler.folder.iterdir())
