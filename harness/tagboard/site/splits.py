"""A board's split, for its dataset's page."""

from tagboard.board.boards import Board


def recipe(board: Board) -> str:
    return ""


def parts(board: Board) -> dict[str, int]:
    split = board.split
    return {"Training": split.train, "Validation": split.valid, "Test": split.test}
