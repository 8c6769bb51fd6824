"""Pretrained models as local folders that hold no code and no pickles."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from tagboard.errors import TagboardError
from tagboard.files import built_once, write_atomically
from tagboard.paths import cache_dir
from tagboard.progress import progress
from tagboard.schema.language_models import LanguageModel
from tagboard.schema.manifest import Download

FIRST_FETCHED = "main"
"""The file beside a model's folders that names the commit at which it stays if it is not pinned."""
_WANTED = ("*.json", "*.safetensors", "vocab.txt", "merges.txt", "*.model", "chat_template.jinja")
_OTHER_RUNTIMES = ("onnx/*", "openvino/*", "coreml/*", "original/*", "consolidated*")


def model_folder(download: Download | LanguageModel) -> Path:
    """The model's files, fetched if need be. The folder's name is the model's commit."""
    folder = _models_dir(download) / (known_revision(download) or _resolve(download))
    built_once(folder, partial(_fetch, download.model, folder.name), resumes=True)
    if known_revision(download) is None:
        write_atomically(_models_dir(download) / FIRST_FETCHED, folder.name)
    return folder


def known_revision(download: Download | LanguageModel) -> str | None:
    """The commit, if it is known without the network. An unpinned model stays at the one first fetched."""
    first_fetched = _models_dir(download) / FIRST_FETCHED
    return download.revision or (first_fetched.read_text() if first_fetched.exists() else None)


def _models_dir(download: Download | LanguageModel) -> Path:
    return cache_dir("models") / download.model.replace("/", "--")


def _resolve(download: Download | LanguageModel) -> str:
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


def _fetch(model: str, commit: str, folder: Path) -> None:
    from huggingface_hub import HfApi, snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    with _explained(model):
        offered = [file.rfilename for file in HfApi().model_info(model, revision=commit).siblings or []]
        wanted = [name for name in offered if _matches(name, _WANTED) and not _matches(name, _OTHER_RUNTIMES)]
        if not any(name.endswith(".safetensors") for name in wanted):
            raise TagboardError(
                f"{model} has no safetensors weights at {commit}, and Tagboard loads no pickles. Convert "
                "it at https://huggingface.co/spaces/safetensors/convert and give that pull request's commit "
                "as `revision`."
            )
        with progress(f"Downloading {model}", None), disable_progress_bars():
            snapshot_download(model, revision=commit, local_dir=folder, allow_patterns=wanted)
    shutil.rmtree(folder / ".cache", ignore_errors=True)


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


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
