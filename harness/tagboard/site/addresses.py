"""Where things are in the site, from its top folder."""

import re
from functools import cache

from tagboard.board.boards import Board
from tagboard.board.suites import Suite
from tagboard.files import digest_of

MIRROR = "data"


@cache
def key(name: str) -> str:
    """An entry's name as it stands in paths and queries. Only a variant's, such as `gcn@lr=0.1`, changes."""
    plain = re.sub(r"[^a-z0-9._-]+", "-", name)
    return name if plain == name else f"{plain[:80]}~{digest_of([name])[:8]}"


def problem(task: str, setting: str) -> str:
    return task if setting == "standard" else f"{task}.{setting}"


def slug(board: Board) -> str:
    sample = f".sample-{board.sample}" if board.sample else ""
    return "-".join(filter(None, (problem(board.task, board.setting) + sample, board.dataset.name, board.variant)))


def ranking_page(ranking: Board | Suite) -> str:
    if isinstance(ranking, Suite):
        return f"suites/{problem(ranking.task, ranking.setting)}-{ranking.name}.html"
    return f"boards/{slug(ranking)}.html"


def compare_page(board: Board) -> str:
    return f"compare/{slug(board)}.html"


def entry_page(name: str) -> str:
    return f"entries/{key(name)}.html"


def dataset_page(board: Board) -> str:
    return f"datasets/{board.dataset.name.lower()}.html"


def download(board: Board, suffix: str) -> str:
    return f"downloads/{slug(board)}.{suffix}"


def factsheet(board: Board, name: str, suffix: str = "html") -> str:
    return f"factsheets/{key(name)}/{slug(board)}.{suffix}"


def badge(name: str) -> str:
    return f"badges/{key(name)}.svg"
