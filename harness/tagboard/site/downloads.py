"""The files that the site offers beside its pages."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tagboard.board.boards import Board
from tagboard.board.exports import as_csv, as_json
from tagboard.board.layout import latex_document
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.report import report
from tagboard.board.tables import board_tables
from tagboard.data.mirror import write_mirror
from tagboard.schema.dataset import DatasetInfo
from tagboard.schema.json_schemas import schema_files
from tagboard.site import addresses


@dataclass(frozen=True)
class Offer:
    """An open graph's files, by their paths in the site."""

    info: DatasetInfo
    files: dict[str, bytes]


def open_graphs() -> list[Offer]:
    """Those that are stored on this machine."""
    with tempfile.TemporaryDirectory() as top:
        return [
            Offer(graph.info, {file.relative_to(top).as_posix(): file.read_bytes() for file in graph.files})
            for graph in write_mirror(Path(top, addresses.MIRROR))
        ]


def factsheet_files(boards: Sequence[Board]) -> dict[str, str]:
    return {
        addresses.factsheet(board, row.name, "json"): row.sheet.model_dump_json()
        for board in boards
        for row in board.rows
    }


def result_files(leaderboard: Leaderboard) -> Iterator[tuple[str, str]]:
    for form, suffix in (("csv", "csv"), ("json", "json"), ("latex", "tex")):
        yield f"downloads/tagboard.{suffix}", report(leaderboard, form)
    for board in leaderboard.boards:
        yield addresses.download(board, "csv"), as_csv([board])
        yield addresses.download(board, "json"), as_json([board])
        yield addresses.download(board, "tex"), latex_document(board_tables(board, titles=True))
    for name, text in schema_files().items():
        yield f"schemas/{name}", text
