from pathlib import Path

import pytest
from huggingface_hub import constants

from support.encoders import hub
from support.planted import write_entry
from tagboard.data import store
from tagboard.schema.entries import find_entry
from tagboard.submission.ci.backlog import Selection
from tagboard.submission.ci.downloads import download, is_gated
from tagboard.text.hub import model_folder

COMMIT = "a" * 40
MODELS = {"org/gated": "gated", "org/open": {"main": (COMMIT, {"model.safetensors": b"weights"})}}


@pytest.fixture
def requested(board, monkeypatch):
    for name in ("gated", "missing", "open"):
        declared = f'[downloads.x]\nmodel = "org/{name}"\nrevision = "{COMMIT}"'
        write_entry(Path("submissions"), name, modality="text", top=declared)
    with hub(MODELS) as (address, seen):
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        for name, value in (("ENDPOINT", address), ("HUGGINGFACE_CO_URL_TEMPLATE", template)):
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        yield seen


def test_after_the_download_scoring_needs_no_hub_and_one_failure_stops_no_other(requested, monkeypatch, capfd):
    monkeypatch.setattr(store, "describe", lambda name: None)
    download(Selection("core"))
    assert "org/gated is gated" in capfd.readouterr().err
    requested.clear()
    assert (model_folder(find_entry("open").manifest.downloads["x"]) / "model.safetensors").is_file()
    assert requested == []


def test_a_preview_tells_a_gated_model_from_a_wrong_name(requested):
    assert [is_gated(find_entry(name)) for name in ("gated", "missing", "open")] == [True, False, False]
