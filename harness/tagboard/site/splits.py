"""A board's split, for its dataset's page."""

from tagboard.board.boards import Board
from tagboard.settings import find_setting


def recipe(board: Board) -> str:
    setting = find_setting(board.task, board.setting)
    sentences = [setting.recipe]
    if board.split.kind == "given":
        sentences.append("This dataset has a split of its own.")
    if setting.largest_component and board.dataset.largest_component:
        sentences.append("Only the largest connected component is used.")
    return " ".join(sentences)


def unit(board: Board) -> str:
    return find_setting(board.task, board.setting).unit


def parts(board: Board) -> dict[str, int]:
    """Of the first run. Together they are all that the setting splits."""
    split = board.split
    sizes = {"Training": split.train, "Validation": split.valid, "Test": split.test}
    return sizes | ({"Held out, not scored": split.unused} if split.unused else {})
