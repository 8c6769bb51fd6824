"""A board's split, for its dataset's page."""

from tagboard.board.boards import Board
from tagboard.settings import find_setting


def recipe(board: Board) -> str:
    setting = find_setting(board.task, board.setting)
    sentences = [setting.recipe]
    if board.split.kind == "given":
        sentences.append("This dataset has a split of its own.")
    if board.split.cut:
        sentences.append(f"Here the new nodes date from {board.split.cut}.")
    if board.split.candidates:
        sentences.append(f"Each is asked with {board.split.candidates:,} candidates.")
    if setting.largest_component and board.dataset.largest_component:
        sentences.append("Only the largest connected component is used.")
    return " ".join(sentences)


def unit(board: Board) -> str:
    return find_setting(board.task, board.setting).unit


def parts(board: Board) -> dict[str, int]:
    """Of the first run. They add up to the graph's nodes, or its edges."""
    split = board.split
    sizes = {"Training": split.train, "Validation": split.valid, "Test": split.test}
    outside = getattr(board.dataset, unit(board)) - sum(sizes.values()) - split.unused
    rest = {"Held out, not scored": split.unused, "Unlabelled or unused": outside}
    return sizes | {name: count for name, count in rest.items() if count > 0}
