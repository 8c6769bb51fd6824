"""The tasks: how a model is fitted and asked, and what a valid answer is."""

from tagboard.schema.versions import Task as TaskName
from tagboard.tasks.link import LinkPrediction
from tagboard.tasks.node import NodeClassification
from tagboard.tasks.task import Task

LINK, NODE = LinkPrediction(), NodeClassification()
TASKS: dict[TaskName, Task] = {task.name: task for task in (LINK, NODE)}
