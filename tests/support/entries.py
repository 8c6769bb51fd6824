"""An entry's files import each other by name, as they do in a worker."""

import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

SUBMISSIONS = Path(__file__).parents[2] / "submissions"


def modules_of(entry):
    names = [path.stem for path in (SUBMISSIONS / entry).glob("*.py")]
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(SUBMISSIONS / entry)
        patch.setattr(sys, "dont_write_bytecode", True)
        modules = SimpleNamespace(**{name: import_module(name) for name in names})
    for name in names:
        del sys.modules[name]
    return modules
