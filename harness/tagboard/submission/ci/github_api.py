"""GitHub's REST API, for the repository that the job runs in."""

import os
from collections.abc import Iterator
from typing import Any

import requests

from tagboard.errors import TagboardError

BOT = "github-actions[bot]"
_PAGE = 100


class NotFound(TagboardError):
    pass


def listed(path: str, **query: str) -> Iterator[Any]:
    page = 1
    while items := call("GET", path, params={**query, "per_page": _PAGE, "page": page}):
        yield from items
        if len(items) < _PAGE:
            return
        page += 1


def call(method: str, path: str, **arguments: Any) -> Any:
    address = f"{variable('GITHUB_API_URL')}/repos/{variable('GITHUB_REPOSITORY')}/{path}"
    headers = {"Authorization": f"Bearer {variable('GITHUB_TOKEN')}", "Accept": "application/vnd.github+json"}
    try:
        response = requests.request(method, address, headers=headers, timeout=60, **arguments)
        if response.status_code == requests.codes.not_found:
            raise NotFound(f"GitHub's API has no {address}.")
        response.raise_for_status()
        return response.json()
    except requests.RequestException as error:
        raise TagboardError(f"GitHub's API failed: {error}. Check the job's `permissions`.") from error


def variable(name: str) -> str:
    if not os.environ.get(name):
        raise TagboardError(f"{name} is not set. This step belongs in a GitHub workflow.")
    return os.environ[name]
