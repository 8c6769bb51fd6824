import socket

import pytest
from huggingface_hub import constants

from support.encoders import hub
from tagboard.errors import TagboardError
from tagboard.files import visible_files
from tagboard.schema.manifest import Download
from tagboard.text.hub import known_revision, model_folder

FIRST, SECOND = "a" * 40, "b" * 40
SAFE = {"config.json": b"{}", "1_Pooling/config.json": b"{}", "model.safetensors": b"weights", "vocab.txt": b"a"}
OTHER = {"pytorch_model.bin": b"pickle", "modeling.py": b"code", "onnx/config.json": b"{}", "README.md": b"text"}
MODELS = {
    "org/plain": {"main": (FIRST, SAFE | OTHER)},
    "org/converted": {"main": (FIRST, OTHER), "refs/pr/1": (SECOND, SAFE | OTHER)},
    "org/pickled": {"main": (FIRST, OTHER)},
    "org/gated": "gated",
}


@pytest.fixture
def requests(tmp_path, monkeypatch):
    with hub(MODELS) as (address, seen):
        monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path))
        monkeypatch.setattr(constants, "ENDPOINT", address)
        # The library builds this from ENDPOINT on import.
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        yield seen


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in visible_files(folder)}


def test_fetches_no_code_and_no_pickle_and_only_once(requests, capfd):
    download = Download(model="org/plain")
    assert known_revision(download) is None
    folder = model_folder(download)
    assert (folder.name, contents(folder)) == (FIRST, SAFE)
    assert capfd.readouterr().err == "Downloading org/plain\n"
    requests.clear()
    assert model_folder(download) == model_folder(Download(model="org/plain", revision=FIRST)) == folder
    assert requests == []


def test_a_damaged_model_is_fetched_again(requests):
    download = Download(model="org/plain", revision=FIRST)
    (model_folder(download) / "model.safetensors").write_bytes(b"wei")
    assert contents(model_folder(download)) == SAFE


def test_a_pickled_model_comes_from_its_safetensors_conversion(requests):
    folder = model_folder(Download(model="org/converted"))
    assert (folder.name, contents(folder)) == (SECOND, SAFE)


@pytest.mark.parametrize(
    ("model", "revision", "message"),
    [
        ("org/gated", None, r"org/gated is gated\. Accept its terms .* HF_TOKEN"),
        ("org/typo", None, r"no public model org/typo\. Check the name"),
        ("org/a..b", None, r"no public model org/a\.\.b"),
        ("org/plain", SECOND, "org/plain has no such commit"),
        ("org/pickled", None, "org/pickled has no safetensors weights"),
    ],
)
def test_says_why_a_model_cannot_be_had(requests, model, revision, message):
    download = Download(model=model, revision=revision)
    with pytest.raises(TagboardError, match=message):
        model_folder(download)
    assert known_revision(download) == revision, "a failure must not pin the model to a useless commit"


def test_says_that_the_hub_is_unreachable(requests, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(TagboardError, match=r"org/plain is unreachable .* Check the connection"):
            model_folder(Download(model="org/plain"))
