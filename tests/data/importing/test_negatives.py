import os
from pathlib import Path

import numpy as np
import pytest

from support.own_files import LOANS, NO_LOANS, delimited, lines, saved
from support.planted import common_neighbours
from tagboard.data.importing import from_files, from_frames
from tagboard.errors import TagboardError

PARTS = {"train": LOANS[:12], "valid": LOANS[12:15], "test": LOANS[15:]}


def by_id(dataset, pairs):
    return sorted(tuple(sorted(int(dataset.ids[end]) for end in pair)) for pair in pairs)


@pytest.fixture
def files(tmp_path):
    return {part: saved(tmp_path / part, lines("{0}\t{1}", pairs)) for part, pairs in PARTS.items()}


def test_a_file_of_negatives_and_rows_marked_0_are_the_same_pool(tmp_path, files):
    dataset = from_files(edges=files, negatives={"test": saved(tmp_path / "pool", lines("{0} {1}", NO_LOANS))})
    split = dataset.link_split()
    assert (by_id(dataset, split.test), by_id(dataset, split.test_pool)) == (PARTS["test"], sorted(NO_LOANS))
    rows = [(*pair, part, 1) for part in PARTS for pair in PARTS[part]]
    rows += [(*pair, "Test", 0) for pair in NO_LOANS] + [(1, 3, "train", 0)]
    marked = from_files(edges=saved(tmp_path / "all", delimited(["src", "dst", "split", "label"], rows)))
    assert marked.digest == dataset.digest == from_frames(edges=PARTS, negatives={"test": NO_LOANS}).digest
    assert "1 negative not used" in marked.info.repairs[1]


def test_a_dropped_row_takes_its_list_with_it(tmp_path, files):
    rows = [(4, 4), LOANS[0], *PARTS["test"], PARTS["test"][0]]
    saved(files["test"], lines("{0} {1}", rows))
    np.save(
        tmp_path / "lists.npy", [[(source, 100 + at), (200 + at, target)] for at, (source, target) in enumerate(rows)]
    )
    dataset = from_files(edges=files, negatives={"test": tmp_path / "lists.npy"})
    split = dataset.link_split()
    for positive, negatives in zip(split.test, split.given_lists, strict=True):
        at = rows.index(edge := by_id(dataset, [positive])[0])
        assert by_id(dataset, negatives) == [(edge[0], 100 + at), (edge[1], 200 + at)]
    assert (len(split.test), dataset.info.repairs[0]) == (5, "3 test lists of negatives dropped with their rows.")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"negatives": {"test": np.ones((4, 2, 2), int)}}, "has 4 lists, but the test edges have 5 rows"),
        ({"negatives": {"test": np.ones((5, 2, 3), int)}}, r"are \[P, K, 2\]"),
        ({"negatives": {"test": np.zeros((5, 2, 2), int)}}, "no node '0', which a list names"),
        ({"negatives": {"test": [(1, 99)]}}, "no node '99', which this negative names"),
        ({"negatives": {"holdout": NO_LOANS}}, "'holdout' is no part"),
        ({"negatives": {"test": NO_LOANS}, "edges": LOANS}, "belong to a given split"),
        ({"edges": {"train": LOANS[:15], "test": LOANS[15:]}, "hide_validation_edges": True}, "no validation edges"),
    ],
)
def test_what_does_not_fit_is_refused(given, message):
    with pytest.raises(TagboardError, match=message):
        from_frames({"id": range(1, 17)}, **{"edges": PARTS} | given)


@pytest.mark.parametrize(("file", "published"), [("test_neg.txt", 28.34), ("heart_test_samples.npy", 8.42)])
def test_common_neighbours_score_as_in_hearts_paper(mirror, file, published):
    if not (folder := Path(os.environ["TAGBOARD_MIRROR"], "heart-citeseer")).is_dir():
        pytest.skip("needs HeaRT's Citeseer files in the mirror")
    edges = {part: folder / f"{part}_pos.txt" for part in PARTS}
    split = from_files(edges=edges, negatives={"test": folder / file}, hide_validation_edges=True).link_split()
    graph = split.dataset.graph.with_edges(split.visible)
    negatives = split.test_pool[None] if split.given_lists is None else split.given_lists
    scores = common_neighbours(graph, negatives.reshape(-1, 2)).reshape(negatives.shape[:2])
    own = common_neighbours(graph, split.test)[:, None]
    ranks = 1 + (scores > own).sum(axis=1) + (scores == own).sum(axis=1) / 2
    assert round(100 * np.mean(1 / ranks), 2) == published
