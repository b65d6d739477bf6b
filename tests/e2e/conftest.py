# SPDX-License-Identifier: MIT
"""Gives the end-to-end tests a display, which spares each `run` the start of an Xvfb."""

import pytest

from browser import Browser

from screen import Display


@pytest.fixture(scope="session")
def shared_display(clean_environment, tmp_path_factory):
    screen = Display(tmp_path_factory.mktemp("display"), 1920, 1080)
    yield screen
    screen.close()


@pytest.fixture(scope="module", autouse=True)
def default_display(request):
    with pytest.MonkeyPatch.context() as patch:
        if not request.node.get_closest_marker("headless"):
            patch.setenv("DISPLAY", request.getfixturevalue("shared_display").name)
        yield


@pytest.fixture(scope="module")
def chromium():
    running = Browser()
    yield running
    running.close()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.complaints() == []
