# SPDX-License-Identifier: MIT
"""The end-to-end tests again, with our code built for a sanitizer."""

import pytest

from checkouts import passed, succeed
from harness import ROOT


@pytest.mark.slow
@pytest.mark.parametrize("kind, least", [("address", 400), ("thread", 50)])
def test_nothing_is_reported(kind, least):
    assert passed(succeed([ROOT / "dev", "test", "--sanitize", kind])) > least
