"""Where things are in the site, from its top folder."""

from tagboard.board.boards import Board, Row


def slug(board: Board) -> str:
    return "-".join(filter(None, (board.task, board.dataset.name, board.variant)))


def board_page(board: Board) -> str:
    return f"boards/{slug(board)}.html"


def compare_page(board: Board) -> str:
    return f"compare/{slug(board)}.html"


def entry_page(name: str, board: Board | None = None) -> str:
    return f"entries/{name}.html#{slug(board)}" if board else f"entries/{name}.html"


def dataset_page(board: Board) -> str:
    return f"datasets/{board.dataset.name.lower()}.html"


def download(board: Board, suffix: str) -> str:
    return f"downloads/{slug(board)}.{suffix}"


def factsheet(board: Board, row: Row) -> str:
    return f"factsheets/{row.name}/{slug(board)}.json"


def badge(name: str) -> str:
    return f"badges/{name}.svg"
