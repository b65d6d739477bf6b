# SPDX-License-Identifier: MIT
"""Fixtures and options that all tests share."""

import contextlib
import os
import shutil
import tempfile

import pytest

import sanitizers
from harness import ROOT, SANITIZER, Profiler
from screen import Display


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run only the unit tests")
    parser.addoption("--full", action="store_true", help="also run the slow tests")
    parser.addoption("--part", choices=["parallel", "serial"], help="as tests/run.py divides them")


def pytest_ignore_collect(collection_path, config):
    """The other files import packages that --quick does not install."""
    if config.option.quick and not collection_path.is_relative_to(ROOT / "tests/unit"):
        return True
    return None


def is_wanted(item, option):
    slow, timed = (item.get_closest_marker(name) for name in ("slow", "timed"))
    return (
        (option.full or not slow)
        and option.part in (None, "serial" if slow or timed else "parallel")
        and (not SANITIZER or sanitizers.suits(item))
    )


def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if is_wanted(item, config.option)]


@contextlib.contextmanager
def private_temporary_folder():
    """Its path is short enough for sockets, and other users can write there, as in /tmp."""
    with tempfile.TemporaryDirectory(prefix="test-", dir="/tmp") as folder:
        os.chmod(folder, 0o1777)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TMPDIR", folder)
            yield


@pytest.fixture(scope="session", autouse=True)
def clean_environment(no_files_left_over, tmp_path_factory):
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


@pytest.fixture(scope="session")
def no_files_left_over(request, tmp_path_factory):
    """pytest would keep the captures of its last three runs. Only a failure needs them."""
    yield
    if not request.session.testsfailed:
        shutil.rmtree(tmp_path_factory.getbasetemp(), ignore_errors=True)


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
