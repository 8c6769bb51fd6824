"""Prepares the questions of one dataset and task, each part once, when a run first needs it."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import split_words
from tagboard.contract.graph import adjacency_matrix
from tagboard.data import lock, store
from tagboard.data.dataset import Dataset
from tagboard.data.draws import Stream
from tagboard.data.negatives import list_keys, pair_keys, shuffled_pairs
from tagboard.data.splits import LISTED_TEST, LinkSplit
from tagboard.errors import TagboardError
from tagboard.files import built_once, digest_of, is_whole
from tagboard.paths import PACKAGE, cache_dir
from tagboard.protocol import corruptions, probes, settings
from tagboard.protocol.questions import Arrays, NodeTexts, Questions
from tagboard.protocol.scope import Scope
from tagboard.schema.dataset import DatasetFacts, DatasetInfo
from tagboard.schema.factsheet import Split
from tagboard.schema.versions import PROTOCOL_VERSION, Task
from tagboard.text.corpus import store_texts

REPEATED_QUERIES = 256
type _PickedTexts = tuple[list[Sequence[str]], NDArray]


@cache
def _code_digest() -> str:
    files = [
        *sorted(PACKAGE.glob("data/*.py")),
        *sorted(PACKAGE.glob("protocol/*.py")),
        PACKAGE / "contract/words.py",
    ]
    return digest_of(file.read_bytes() for file in files)


class Preparation:
    """With everything cached, the dataset itself is never loaded."""

    def __init__(self, dataset: str | Dataset, task: Task) -> None:
        self.task = task
        described = store.describe(dataset) if isinstance(dataset, str) else dataset
        self.info: DatasetInfo = described.info
        self.digest: str = described.digest
        if isinstance(dataset, Dataset):
            vars(self)["_whole"] = dataset
        key = digest_of([self.digest, self.info.model_dump_json(), str(PROTOCOL_VERSION), _code_digest()])
        self._folder = cache_dir("questions") / f"{self.info.name}-{task}-{key[:16]}"
        self._link_split = cache(lambda index: self._whole.link_split(index))

    def questions(self, run: int, scope: Scope, *, inductive: bool, targets: Sequence[Preparation] = ()) -> Questions:
        """All that run number `run` asks. A model that is not `inductive` is not shown changed graphs."""
        questions = self.quick_questions(run, scope)
        index = self._split_index(run)
        questions = replace(
            questions,
            clean=self._clean(index, scope, questions.arrays),
            targets=[target.quick_questions(run, scope) for target in targets],
        )
        if inductive and scope.level >= 2:
            questions = replace(questions, masked={rate: self._masked(rate) for rate in settings.RATES})
        if inductive and scope.level >= 3:
            questions = self._with_probes(questions, index)
        return questions

    def quick_questions(self, run: int, scope: Scope) -> Questions:
        """The split and its quick queries alone: enough for a transfer target, or for tuning."""
        index = self._split_index(run)
        build = self._write_link_split if self.task == "link" else self._write_node_split
        arrays = self._arrays(f"split-{index}", lambda into: build(into, index))
        split = Split.model_validate_json((arrays.folder / "split.json").read_bytes())
        texts = self._texts("clean", lambda: self._by_component(self._view.texts))
        return Questions(self.facts, self.task, run, scope, split, arrays, texts, self._about["class_names"])

    @cached_property
    def facts(self) -> DatasetFacts:
        return DatasetFacts(**dict(self.info), digest=self.digest, **self._about["facts"])

    @cached_property
    def _whole(self) -> Dataset:
        return store.load(self.info.name)

    @property
    def _view(self) -> Dataset:
        return self._whole.for_links if self.task == "link" else self._whole

    @cached_property
    def _about(self) -> dict:
        def write(into: Arrays) -> None:
            from tagboard.data.statistics import statistics

            view = self._view
            sizes = {"nodes": view.num_nodes, "edges": len(view.edges), "classes": len(view.class_names)}
            about = {
                "facts": sizes | {"statistics": statistics(self._whole, self.task)},
                "class_names": list(view.class_names),
                "one_split": self.task == "node" or view.edge_parts is not None,
            }
            (into.folder / "about.json").write_text(json.dumps(about))

        return json.loads((self._arrays("about", write).folder / "about.json").read_bytes())

    def _split_index(self, run: int) -> int:
        return 0 if self._about["one_split"] else run

    def _arrays(self, name: str, write: Callable[[Arrays], None]) -> Arrays:
        return Arrays(built_once(self._folder / name, lambda folder: write(Arrays(folder))))

    def _write_link_split(self, into: Arrays, index: int) -> None:
        split: LinkSplit = self._link_split(index)
        lock.check_split(self._whole, f"link/{index}", split.digest)
        valid = split.validation()
        pool = [pair_keys(split.test), pair_keys(split.test_pool)]
        queries, (positives, negatives) = shuffled_pairs(pool, split.stream.branch("pool queries"))
        into.save(train=split.train, edges=split.visible, test=split.test, **vars(valid))
        into.save(queries=queries, positives=positives, negatives=negatives)
        given = self._view.edge_parts is not None
        sizes = (len(split.train), len(split.valid), len(split.test))
        self._describe_split(into, split.digest, given, sizes, "training and validation edges")

    def _write_node_split(self, into: Arrays, index: int) -> None:
        view, split = self._view, self._view.node_split()
        lock.check_split(view, "node", split.digest)
        into.save(edges=view.edges, train=split.train, valid=split.valid, test=split.test)
        into.save(**{f"{part}_labels": view.labels[getattr(split, part)] for part in ("train", "valid", "test")})
        order = Stream("node queries").order(split.test)
        into.save(queries=split.test[order], rows=np.argsort(order))
        sizes = (len(split.train), len(split.valid), len(split.test))
        self._describe_split(into, split.digest, view.node_parts is not None, sizes, "all edges")

    def _describe_split(
        self, into: Arrays, digest: str, given: bool, sizes: tuple[int, int, int], visible: str
    ) -> None:
        split = Split(
            kind="given" if given else "drawn",
            digest=digest,
            shared=self._about["one_split"],
            train=sizes[0],
            valid=sizes[1],
            test=sizes[2],
            visible_at_test=visible,
        )
        (into.folder / "split.json").write_text(split.model_dump_json())

    def _clean(self, index: int, scope: Scope, split: Arrays) -> Arrays:
        lists = sorted(scope.metrics & {"mrr_edge", "mrr_hard"})

        def write(into: Arrays) -> None:
            if self.task == "link":
                self._write_clean_pairs(into, self._link_split(index), lists)
            else:
                queries = split["queries"]
                into.save(queries=queries, repeated=Stream("repeat").distinct(len(queries), REPEATED_QUERIES))
            into.save(**self._attributes(split))

        return self._arrays("-".join([f"clean-{index}", *lists]), write)

    def _write_clean_pairs(self, into: Arrays, split: LinkSplit, lists: list[str]) -> None:
        tables = {"positives": pair_keys(split.test), "negatives": pair_keys(split.test_pool)}
        if "mrr_edge" in lists:
            tables["mrr_edge"] = list_keys(split.test[:LISTED_TEST], split.test_lists)
        if "mrr_hard" in lists and split.hard_lists is not None and split.hard_digest:
            lock.check_split(self._whole, f"hard/{split.index}", split.hard_digest)
            tables["mrr_hard"] = list_keys(split.test[:LISTED_TEST], split.hard_lists)
        for name in tables.keys() & lists:
            if (tables[name][:, 1:] < 0).all():
                raise TagboardError(f"No test edge of '{self.info.name}' has a negative: the graph is too dense.")
        queries, rows = shuffled_pairs(list(tables.values()), split.stream.branch("clean queries"))
        positives, others = rows[0], np.delete(np.arange(len(queries)), rows[0])
        sample = split.stream.branch("repeat")
        repeated = [each[sample.distinct(len(each), REPEATED_QUERIES // 2)] for each in (positives, others)]
        into.save(
            queries=queries,
            repeated=np.sort(np.concatenate(repeated)),
            **dict(zip(tables, rows, strict=True)),
        )

    def _attributes(self, split: Arrays) -> dict[str, NDArray]:
        """What CMF groups each test query by. A pair has its smaller end's value, and a group if its ends agree."""
        view, ends = self._view, _ends(split)
        attributes = {
            "degree": np.bincount(split["edges"].ravel(), minlength=view.num_nodes)[ends].min(axis=1),
            "words": np.array([min(len(split_words(view.texts[node])) for node in row) for row in ends.tolist()]),
        }
        if (groups := view.groups) is not None:
            attributes["group"] = np.array(
                [groups[r[0]] if groups[r[0]] == groups[r[-1]] else "" for r in ends.tolist()]
            )
        return attributes

    def _by_component(self, texts: Sequence[str]) -> _PickedTexts:
        """The largest component's texts are a set of their own, so that both tasks share one encoding of them."""
        inside = self._whole.link_nodes
        if self.task == "link" or inside.all():
            return [texts], np.arange(len(texts))
        rows = np.argsort(np.argsort(~inside, kind="stable"))
        return [list(compress(texts, inside)), list(compress(texts, ~inside))], rows

    def _texts(self, name: str, pick: Callable[[], _PickedTexts], after: tuple[Path, ...] = ()) -> NodeTexts:
        def write(into: Arrays) -> None:
            sets, rows = pick()
            into.save(rows=rows, sets=np.array([store_texts(texts).name for texts in sets]))

        arrays = self._arrays(f"texts-{name}", write)
        folders = [cache_dir("texts") / set_name for set_name in arrays["sets"].tolist()]
        if not all(map(is_whole, folders)):
            folders = [store_texts(texts) for texts in pick()[0]]
        return NodeTexts((*after, *folders), arrays)

    def _masked(self, rate: float) -> NodeTexts:
        return self._texts(
            f"masked-{rate}",
            lambda: self._by_component(corruptions.mask_texts(self._view.ids, self._view.texts, rate)),
        )

    def _with_probes(self, questions: Questions, index: int) -> Questions:
        split, clean = questions.arrays, questions.texts

        @cache
        def chosen() -> probes.Probes:
            view = self._view
            adjacency = adjacency_matrix(split["edges"], view.num_nodes)
            return probes.occlude(_ends(split), adjacency, view.texts, view.words, Stream("probes", self.task, index))

        def write(into: Arrays) -> None:
            cuts = {f"cut-{third}": keys for third, keys in enumerate(chosen().cuts)}
            into.save(queries=split["test"][chosen().queries], **cuts)

        def occluded(third: int) -> NodeTexts:
            def pick() -> _PickedTexts:
                rows = clean.arrays["rows"]
                rows[chosen().nodes] = len(rows) + np.arange(len(chosen().nodes))
                return [chosen().texts[third]], rows

            return self._texts(f"occluded-{index}-{third}", pick, after=clean.sets)

        arrays = self._arrays(f"probes-{index}", write)
        enough = len(arrays["queries"]) >= probes.MIN_PROBES
        return replace(questions, probes=arrays, occluded=[occluded(third) for third in range(probes.THIRDS) if enough])


def _ends(split: Arrays) -> NDArray:
    """[test queries, k]: a pair's two nodes, or a node alone."""
    test = split["test"]
    return test.reshape(len(test), -1)
