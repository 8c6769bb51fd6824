"""The settings. Each turns a dataset and a run's number into a `Problem`."""

from collections.abc import Iterable

from tagboard.errors import TagboardError, did_you_mean
from tagboard.schema.versions import Task
from tagboard.settings import few_shot, new_nodes, standard, zero_shot
from tagboard.settings.setting import Setting

PUBLISHED: tuple[Setting, ...] = (
    *standard.SETTINGS,
    *new_nodes.SETTINGS,
    *few_shot.SETTINGS,
    *zero_shot.SETTINGS,
)
ALL = "all"


def settings_named(name: str) -> list[Setting]:
    """One for each task that has the setting; for `all`, every published one."""
    name = name.strip().lower()
    found = PUBLISHED if name == ALL else filter(None, (each.named(name) for each in PUBLISHED))
    if not (distinct := list(dict.fromkeys(found))):
        names = list(dict.fromkeys(each.name for each in PUBLISHED))
        raise TagboardError(
            f"Unknown setting '{name}'.{did_you_mean(name, names)} Choose from {', '.join(names)}, "
            f"any other number of shots, or {ALL}."
        )
    return distinct


def chosen_settings(names: Iterable[str]) -> list[Setting]:
    return list(dict.fromkeys(setting for name in names for setting in settings_named(name)))


def find_setting(task: Task, name: str) -> Setting:
    for setting in settings_named(name):
        if setting.task.name == task and name != ALL:
            return setting
    raise TagboardError(f"The {task} task has no setting '{name}'.")
