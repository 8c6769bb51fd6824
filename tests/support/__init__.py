"""Helpers that several test files share."""

import os
import shutil

import pytest


def program(name):
    """The path of a program that a test needs. Without it the test skips, but never in CI."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path
