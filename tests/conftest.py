# SPDX-License-Identifier: MIT
"""Fixtures and options that all tests share."""

import contextlib
import os
import tempfile

import pytest

import sanitizers
from harness import SANITIZER, Profiler
from screen import Display


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the slow tests")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    if SANITIZER:
        items[:] = [item for item in items if sanitizers.suits(item)]


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not config.getoption("--collect-only"):
        passed, failed, errors = (
            len(reporter.stats.get(key, [])) for key in ("passed", "failed", "error")
        )
        print(f"{passed} passed, {failed + errors} failed")


@contextlib.contextmanager
def private_temporary_folder():
    """Its path is short enough for sockets, and other users can write there, as in /tmp."""
    with tempfile.TemporaryDirectory(prefix="test-", dir="/tmp") as folder:
        os.chmod(folder, 0o1777)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TMPDIR", folder)
            yield


@pytest.fixture(scope="session", autouse=True)
def clean_environment(tmp_path_factory):
    """Keeps the developer's display, settings, shader cache and recordings out of the tests."""
    for name in list(os.environ):
        if name.startswith(("VIRGLPROF_", "GALLIUM_", "MESA_", "LIBGL_", "VTEST_")):
            del os.environ[name]
    os.environ.pop("DISPLAY", None)
    os.environ["HOME"] = str(tmp_path_factory.mktemp("home"))
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["LC_ALL"] = "C.UTF-8"
    with private_temporary_folder():
        yield


@pytest.fixture(autouse=True)
def no_recording_left_over():
    """`run` mentions what a killed run has left, which would show in the next test."""
    with private_temporary_folder():
        yield


@pytest.fixture(autouse=bool(SANITIZER))
def no_sanitizer_report(sanitizer_reports):
    yield
    assert sanitizers.take_reports(sanitizer_reports) == ""


@pytest.fixture(scope="session")
def sanitizer_reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    os.environ.update(sanitizers.environment(folder))
    return folder


@pytest.fixture
def profiler(tmp_path):
    return Profiler(tmp_path)


@pytest.fixture(scope="module")
def module_profiler(tmp_path_factory):
    """For a capture that several tests read."""
    return Profiler(tmp_path_factory.mktemp("module"))


@pytest.fixture
def display(tmp_path):
    screen = Display(tmp_path)
    yield screen
    screen.close()
