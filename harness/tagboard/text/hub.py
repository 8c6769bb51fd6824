"""Pretrained models as local folders that hold no code and no pickles."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock

from tagboard.errors import TagboardError
from tagboard.files import visible_files, write_atomically
from tagboard.paths import cache_dir
from tagboard.progress import say
from tagboard.schema.manifest import Download

_WANTED = ("*.json", "*.safetensors", "vocab.txt", "merges.txt", "*.model", "chat_template.jinja")
_OTHER_RUNTIMES = ("onnx/*", "openvino/*", "coreml/*", "original/*", "consolidated*")


def model_folder(download: Download) -> Path:
    """The model's files, fetched if need be. The folder's name is the model's commit."""
    folder = _models_dir(download) / (known_revision(download) or _resolve(download))
    if not _is_whole(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not _is_whole(folder):
                _fetch(download.model, folder)
    if known_revision(download) is None:
        write_atomically(_models_dir(download) / "main", folder.name)
    return folder


def known_revision(download: Download) -> str | None:
    """The commit, if it is known without the network. An unpinned model stays at the one first fetched."""
    first_fetched = _models_dir(download) / "main"
    return download.revision or (first_fetched.read_text() if first_fetched.exists() else None)


def _models_dir(download: Download) -> Path:
    return cache_dir("models") / download.model.replace("/", "--")


def _resolve(download: Download) -> str:
    from huggingface_hub import HfApi

    with _explained(download.model):
        info = HfApi().model_info(download.model)
        if not any(file.rfilename.endswith(".safetensors") for file in info.siblings or []):
            info = HfApi().model_info(download.model, revision=_conversion(download.model))
    return str(info.sha)


def _conversion(model: str) -> str | None:
    """The pull request in which Hugging Face's own bot offers an older model's weights as safetensors."""
    from huggingface_hub import HfApi

    offers = HfApi().get_repo_discussions(model, author="SFconvertbot", discussion_type="pull_request")
    return next((offer.git_reference for offer in offers if offer.author == "SFconvertbot"), None)


def _fetch(model: str, folder: Path) -> None:
    from huggingface_hub import HfApi, snapshot_download

    if _inventory(folder).exists():  # it was whole once, so its files cannot be trusted
        _inventory(folder).unlink()
        shutil.rmtree(folder, ignore_errors=True)
    with _explained(model):
        offered = [file.rfilename for file in HfApi().model_info(model, revision=folder.name).siblings or []]
        wanted = [name for name in offered if _matches(name, _WANTED) and not _matches(name, _OTHER_RUNTIMES)]
        if not any(name.endswith(".safetensors") for name in wanted):
            raise TagboardError(
                f"{model} has no safetensors weights at {folder.name}, and Tagboard loads no pickles. Convert "
                "it at https://huggingface.co/spaces/safetensors/convert and give that pull request's commit "
                "as `revision`."
            )
        say(f"Downloading {model}")
        snapshot_download(model, revision=folder.name, local_dir=folder, allow_patterns=wanted)
    shutil.rmtree(folder / ".cache", ignore_errors=True)
    write_atomically(_inventory(folder), _sizes(folder))


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


def _inventory(folder: Path) -> Path:
    return folder.with_suffix(".json")


def _sizes(folder: Path) -> str:
    return json.dumps({str(file.relative_to(folder)): file.stat().st_size for file in visible_files(folder)})


def _is_whole(folder: Path) -> bool:
    return _inventory(folder).exists() and _inventory(folder).read_bytes() == _sizes(folder).encode()


@contextmanager
def _explained(model: str) -> Iterator[None]:
    from huggingface_hub import errors

    page = f"https://huggingface.co/{model}"
    log_in = "log in with `hf auth login` or set HF_TOKEN"
    try:
        yield
    except errors.GatedRepoError as error:
        raise TagboardError(f"{model} is gated. Accept its terms at {page}, then {log_in}.") from error
    except errors.RevisionNotFoundError as error:
        raise TagboardError(f"{model} has no such commit. Take `revision` from {page}/commits.") from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise TagboardError(
            f"Hugging Face has no public model {model}. Check the name; if it is private, {log_in}."
        ) from error
    except (errors.HTTPError, errors.EntryNotFoundError, ConnectionError) as error:
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise TagboardError(
            f"{model} is unreachable ({reason}). Check the connection, HF_ENDPOINT and HF_HUB_OFFLINE, or "
            f"copy {cache_dir('models')} from a machine that has the model."
        ) from error
