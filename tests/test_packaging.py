"""Tagboard as it is installed and started, away from the checkout."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tagboard.results.factsheets import find_factsheets, read_result
from tagboard.results.standing import standing
from tagboard.results.validation import validate
from tagboard.schema.entries import read_entry

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `bin` of a new environment that has the wheel, and borrows the libraries of this one."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", folder / "env")
    python = folder / "env/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", *folder.glob("*.whl"))
    (next(folder.glob("env/lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    assert str(folder) in run(python, "-c", "import tagboard; print(tagboard.__file__)", cwd=folder).stdout
    return python.parent


def test_the_wheel_demos_without_the_encoder_and_says_so(installed, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub"), "TAGBOARD_HOME": str(tmp_path / "home")}
    environment = {name: value for name, value in os.environ.items() if name != "TAGBOARD_MIRROR"} | offline
    done = run(installed / "tagboard", "demo", cwd=tmp_path, env=environment)
    assert "Leaving out minilm-cosine, sbert, hybrid" in done.stderr
    assert all(name in (tmp_path / "demo/site/index.html").read_text() for name in ("ppr", "gcn"))
    sheet = json.loads((tmp_path / "demo/results/gcn/scipy-api/node.json").read_text())
    assert sheet["scores"]["accuracy"]["mean"] > 0.7
    assert sheet["provenance"]["commit"] is None


def test_the_wheel_carries_the_published_board(installed, tmp_path):
    rows = run(installed / "tagboard", "report", "--format", "csv", cwd=tmp_path).stdout
    assert all(path.name in rows for path in (ROOT / "leaderboard/results").glob("[!.]*"))


def test_the_published_board_is_valid():
    """A result stays when its entry changes, and an entry when its half goes: neither may fail everyone's tests."""
    for path in find_factsheets([ROOT / "leaderboard/results"]):
        now = standing(read_result(path).sheet)
        if now.entry and not now.entry_changed:
            validate(path)
    for manifest in ROOT.glob("submissions/*/submission.toml"):
        entry = read_entry(manifest.parent)
        if not entry.manifest.maintainers:  # Tagboard's own
            validate(manifest)


@pytest.mark.parametrize("imports", ["tagboard, torch_geometric", "torch_geometric, tagboard"])
def test_an_entrys_own_pyg_layers_work_on_this_python(imports):
    layer = "torch_geometric.nn.GATConv(3, 2)(torch.ones(3, 3), torch.tensor([[0, 1], [1, 2]]))"
    done = run(sys.executable, "-c", f"import torch, {imports}; print(list({layer}.shape))")
    assert done.stdout.strip() == "[3, 2]"
    assert "torch.jit" not in done.stderr or imports.startswith("torch_geometric")


def test_the_harness_imports_no_torch():
    walk = (
        "import importlib, pathlib, sys, tagboard\n"
        "root = pathlib.Path(tagboard.__file__).parent\n"
        "for file in root.glob('*/**/[!_]*.py'):\n"
        "    parts = file.relative_to(root).with_suffix('').parts\n"
        "    if parts[0] not in ('models', 'text') and all(map(str.isidentifier, parts)):\n"
        "        importlib.import_module('.'.join(('tagboard', *parts)))\n"
        "print('tagboard.runner.execute' in sys.modules, 'torch' in sys.modules)"
    )
    assert run(sys.executable, "-c", walk).stdout.split() == ["True", "False"]
