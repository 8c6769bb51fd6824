"""`tagboard questions`: each run's graphs, supervision and queries as Parquet, without the truth."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from tagboard.contract import LabelledNodes, LabelledPairs
from tagboard.data.draws import Stream
from tagboard.errors import TagboardError
from tagboard.progress import progress
from tagboard.schema.base import DatasetName, Digest, Record, SettingName
from tagboard.schema.versions import Task
from tagboard.settings.benchmark import Benchmark
from tagboard.settings.problem import ID_COLUMNS, Problem
from tagboard.tasks.queries import TextGraph

RECORD = "questions.json"
IDS_PER_RUN = 10**9
"""No two runs share a `query_id`, so answers in the wrong folder are noticed."""

_README = """# {title}: {dataset}

{question}

**Answer each run apart.** What one run hides, another shows, so nothing may pass between them: no weights, no
statistics, no matching of texts. Answer each query from the graph and that query alone, never from the other queries.

| File in each `run-N` | Holds |
|---|---|
| `fit_nodes.parquet`, `fit_edges.parquet` | The undirected graph to learn from: `node`, `text`; `source`, `target` |
{supervision}
| `nodes.parquet`, `edges.parquet` | The graph to answer on. Look at it, and at the queries, only after fitting |
| `queries.parquet` | `query_id`, and {queries} |

Put `answers.parquet` or `answers.csv` into each run's folder, with a row for each `query_id`, in any order, and
{answers}. Then run:

    tagboard score FOLDER --name my-model
"""
_PARTS = {
    "link": {
        "supervision": "| `valid.parquet` | `source`, `target`, `label`: 1 for an edge, 0 for none |\n"
        "| `valid_lists.parquet` | The same with `list`: the validation MRR ranks each list's edge among its rest |",
        "queries": "`source` and `target`",
        "answers": "a `score` that is higher for likelier edges",
    },
    "node": {
        "supervision": "| `train.parquet`, `valid.parquet` | `node`, `label` |\n| `classes.parquet` | Each `label` |",
        "queries": "`node`",
        "answers": "either a `label`, or a column of probabilities for each class, under its name",
    },
}


class QuestionsRecord(Record):
    """What `tagboard score` needs to draw the same problems again."""

    dataset: DatasetName
    dataset_digest: Digest
    task: Task
    setting: SettingName
    protocol_version: int
    sample: int | None
    metrics: list[str]
    split_digests: list[Digest]


def run_folder(folder: Path, run: int) -> Path:
    return folder / f"run-{run}"


def write_questions(benchmark: Benchmark, runs: int, metrics: frozenset[str], out: Path) -> None:
    benchmark.require_runs(runs)
    if out.exists() and any(out.iterdir()):
        raise TagboardError(f"{out} is not empty. Give --out a new folder, so that no answers are lost or mixed.")
    source, setting, digests = benchmark.source, benchmark.setting, []
    out.absolute().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.absolute().parent) as scratch:
        draft = Path(scratch, "questions")
        with progress(f"Writing the questions of {benchmark}", runs) as advance:
            for run in range(runs):
                problem = benchmark.problem(run, metrics).load()
                run_folder(draft, run).mkdir(parents=True)
                for name, table in _tables(problem, benchmark, run):
                    pq.write_table(table, run_folder(draft, run) / f"{name}.parquet")
                digests.append(problem.split.digest)
                advance(1)
        record = QuestionsRecord(
            dataset=source.name,
            dataset_digest=source.digest,
            task=setting.task.name,
            setting=setting.name,
            protocol_version=setting.version,
            sample=benchmark.sample,
            metrics=sorted(metrics),
            split_digests=digests,
        )
        (draft / RECORD).write_text(record.model_dump_json(indent=1))
        about = {"title": setting.title, "dataset": source.name, "question": setting.question}
        (draft / "README.md").write_text(_README.format(**about, **_PARTS[setting.task.name]))
        shutil.copytree(draft, out, dirs_exist_ok=True, copy_function=shutil.move)


def _tables(problem: Problem, benchmark: Benchmark, run: int) -> Iterator[tuple[str, pa.Table]]:
    batch, texts = problem.test.batch, benchmark.source.dataset.texts
    stream, old = Stream("questions", benchmark.source.digest, str(benchmark.setting), run), problem.graph.num_nodes
    # Nodes that arrive after `fit` still come last.
    number = np.concatenate([stream.permutation(old), old + stream.permutation(batch.graph.num_nodes - old)])

    def named(queries: NDArray) -> dict[str, NDArray]:
        ends = number[queries].reshape(len(queries), *queries.shape[1:] or [1])
        return dict(zip(ID_COLUMNS[ends.shape[1]], ends.T, strict=True))

    def graph_tables(prefix: str, graph: TextGraph) -> Iterator[tuple[str, pa.Table]]:
        own = [texts[node] for node in problem.nodes[np.argsort(number[: graph.num_nodes])].tolist()]
        yield f"{prefix}nodes", pa.table({"node": np.arange(len(own)), "text": pa.array(own, pa.large_string())})
        edges = np.sort(number[graph.edges], axis=1)
        yield f"{prefix}edges", pa.table(dict(zip(ID_COLUMNS[2], edges[np.lexsort(edges.T[::-1])].T, strict=True)))

    yield from graph_tables("fit_", problem.graph)
    yield from graph_tables("", batch.graph)
    yield "queries", pa.table({"query_id": run * IDS_PER_RUN + np.arange(len(batch.queries))} | named(batch.queries))
    for name, given in zip(benchmark.setting.task.supervision, problem.supervision, strict=True):
        match given:
            case LabelledNodes(nodes, labels, class_names):
                names = pa.array(class_names, pa.string())
                yield name, pa.table(named(nodes) | {"label": names.take(labels)}).sort_by("node")
                yield "classes", pa.table({"label": names})
            case LabelledPairs(pairs, labels, ranking_pairs, rows):
                yield name, pa.table(named(pairs) | {"label": labels})
                lists, places = np.nonzero(rows >= 0)
                ranked = named(ranking_pairs[rows[lists, places]])
                yield f"{name}_lists", pa.table({"list": lists} | ranked | {"label": (places == 0).astype(np.int64)})
