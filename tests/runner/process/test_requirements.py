import importlib.util
import io
import tarfile
import zipfile
from importlib.metadata import version

import pytest

from support import program
from support.workers import PAIRS, VALID, model_code, path_graph
from tagboard.errors import EntryError
from tagboard.runner.process.requirements import install_requirements
from tagboard.runner.process.worker import ModelSpec, WorkerOptions, start_worker


@pytest.fixture
def index(tmp_path, monkeypatch):
    """A folder that stands in for the package index."""
    (tmp_path / "index").mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    return tmp_path / "index"


def wheel(index, name, needs, files):
    with zipfile.ZipFile(index / f"{name}-1.0-py3-none-any.whl", "w") as archive:
        about = {
            "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\nRequires-Dist: {needs}\n",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "RECORD": "",
        }
        for path, text in (files | {f"{name}-1.0.dist-info/{key}": text for key, text in about.items()}).items():
            archive.writestr(path, text)


def test_what_the_harness_has_is_not_installed_again(index):
    assert install_requirements([]) is None
    assert install_requirements([f"Scikit_Learn=={version('scikit-learn')}"]) is None


def test_wheels_reach_the_sandboxed_entry_and_nothing_else(index, tmp_path):
    program("bwrap")
    wheel(index, "toy_outer", "toy_inner", {"toy_outer.py": "from toy_inner import VALUE"})
    wheel(index, "toy_inner", "numpy", {"toy_inner.py": "VALUE = 7", "toy.pth": "import os; os._exit(9)"})
    packages = install_requirements(["toy-outer==1.0"])
    assert sorted(path.name for path in packages.glob("*.dist-info")) == [
        "toy_inner-1.0.dist-info",
        "toy_outer-1.0.dist-info",
    ]
    assert importlib.util.find_spec("toy_outer") is None
    for file in index.iterdir():
        file.unlink()
    assert install_requirements(["toy-outer==1.0"]) == packages
    (index / "model.py").write_text(model_code(top="import toy_outer", score="return [toy_outer.VALUE]"))
    with start_worker(
        ModelSpec(index, "model.py:Model", site_packages=packages), WorkerOptions(sandbox=True)
    ) as worker:
        worker.fit(path_graph(), VALID)
        assert worker.ask(path_graph(), PAIRS, None).values.tolist() == [7]


def test_a_source_package_is_never_built(index, tmp_path):
    script = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    with tarfile.open(index / "toy_source-1.0.tar.gz", "w:gz") as archive:
        member = tarfile.TarInfo("toy_source-1.0/setup.py")
        member.size = len(script)
        archive.addfile(member, io.BytesIO(script))
    with pytest.raises(EntryError, match=r"(?s)must have a wheel.*No matching distribution"):
        install_requirements(["toy-source==1.0"])
    assert not (tmp_path / "ran").exists()


def test_a_package_without_a_wheel_for_this_python_is_named_in_one_sentence(index):
    wheel(index, "toy_dated", "numpy", {})
    (index / "toy_dated-2.0-cp311-cp311-linux_x86_64.whl").touch()
    with pytest.raises(EntryError, match=r"^[^\n]*no wheel of toy-dated==2.0 for Python 3[^\n]*conda-forge.$"):
        install_requirements(["toy-dated==2.0"])


def test_a_wheel_cannot_replace_the_harnesss_libraries(index):
    wheel(index, "toy_old", "numpy<1", {})
    with pytest.raises(EntryError, match="needs numpy<1, and Tagboard runs on numpy 2"):
        install_requirements(["toy-old==1.0"])


def test_a_wheel_cannot_bring_in_a_source_package_by_its_address(index, tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    (source / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "back"\nbackend-path = ["."]'
    )
    (source / "back.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    wheel(index, "toy_pointer", f"toy_target @ {source.as_uri()}", {})
    with pytest.raises(EntryError, match="only wheels from the package index"):
        install_requirements(["toy-pointer==1.0"])
    assert not (tmp_path / "ran").exists()
