"""The entry that `predict best` takes."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from tagboard.board.measures import pick_on_validation
from tagboard.board.selection import contestants_by_board
from tagboard.errors import TagboardError
from tagboard.results.factsheets import Result
from tagboard.schema.versions import STANDARD

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset


def best_on_validation(results: Iterable[Result], dataset: str | Dataset, task: str, setting: str = STANDARD) -> Result:
    """Among the results on whole test sets that Tagboard could score again. A `Dataset` must match in content too."""
    name, digest = (dataset, None) if isinstance(dataset, str) else (dataset.name, dataset.digest)
    fitting = [
        result
        for result in results
        if (result.sheet.dataset.name, result.sheet.task, result.sheet.setting) == (name, task, setting)
        and digest in (None, result.sheet.dataset.digest)
        and not (result.sheet.sample or result.sheet.provenance.self_run or result.sheet.provenance.in_process)
    ]
    boards = contestants_by_board(fitting)
    newest = max(boards, key=lambda key: (key.protocol_version, len(boards[key])), default=None)
    current = [each for each in boards[newest] if "entry changed" not in each.marks] if newest else []
    where = f"the {task} task of {name} in the setting {setting}"
    if not current:
        raise TagboardError(
            f"No entry, as it is now, has been scored on {where}. Name an entry, or score some first: "
            f"tagboard run --panel -d {name} --task {task} --setting {setting}"
        )
    if best := pick_on_validation(current):
        return best.result
    names = ", ".join(each.name for each in current)
    raise TagboardError(f"No result on {where} has a validation score to choose by. Name an entry: {names}.")
