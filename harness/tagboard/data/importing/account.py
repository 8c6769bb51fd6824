"""What an import did and understood, in words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import shorten

import numpy as np
from scipy.sparse import block_array

from tagboard.data import given_negatives
from tagboard.data.assemble import Tally
from tagboard.data.dataset import Dataset
from tagboard.data.importing.columns import listed
from tagboard.data.importing.rows import Rows, counted
from tagboard.data.splits import PARTS
from tagboard.data.statistics.audit import audit_warnings

SHOWN_NODES = 3
_MAX_EDGES_COLOURED = 1_000_000
_CYCLES_BEYOND_CHANCE = 30


def skips(sources: Sequence[Rows]) -> list[str]:
    skipped = sum((rows.table.skipped for rows in sources), Counter[str]())
    return [f"{counted(count, 'line')} {what} skipped" for what, count in skipped.items()]


def repairs(tally: Tally) -> list[str]:
    return _counts(
        (tally.merged_nodes, "row", "merged: the same node again"),
        (tally.merged_edges, "row", "merged: the same edge again, in either direction"),
        (tally.self_loops, "self-loop", "dropped"),
        (tally.unknown_ends, "edge", "dropped for naming an unknown node"),
    )


def findings(dataset: Dataset, shown_ids: Sequence[str]) -> Iterator[str]:
    labelled = int((dataset.labels >= 0).sum())
    connected = np.count_nonzero(np.bincount(dataset.edges.ravel()))
    yield from _counts(
        (dataset.texts.count(""), "node", "without text"),
        (int(dataset.num_nodes - connected), "node", "without an edge"),
        (dataset.num_nodes - labelled if labelled else 0, "node", "without a label, kept out of every split"),
    )
    if labelled:
        yield f"Classes ({len(dataset.class_names):,}): {listed(dataset.class_names)}"
    if (times := dataset.times) is not None:
        unknown = _counts((int(np.isnan(times).sum()), "node", "without a time, taken as oldest"))
        yield "; ".join(
            [f"Times from {dataset.time_text(np.nanmin(times))} to {dataset.time_text(np.nanmax(times))}", *unknown]
        )
    if (sides := dataset.sides) is not None:
        yield f"Two sides, of {(sides == 0).sum():,} and {(sides == 1).sum():,} nodes: no source is also a target"
    for kind, parts in (("node", dataset.node_parts), ("edge", dataset.edge_parts)):
        if parts is not None:
            sizes = ", ".join(f"{(parts == at).sum():,} {part}" for at, part in enumerate(PARTS))
            yield f"Its own {kind} split: {sizes}"
    if dataset.node_parts is not None and (aside := labelled - int((dataset.node_parts >= 0).sum())):
        yield f"{counted(aside, 'labelled node')} in no part of that split"
    yield from given_negatives.described(dataset)
    yield "The first nodes:"
    yield from (_shown(dataset, dataset.ids.index(id_)) for id_ in dict.fromkeys(shown_ids))
    yield from (
        f"Warning: {warning}" for warning in (*audit_warnings(dataset), *_hidden_sides(dataset, int(connected)))
    )


def _counts(*counts: tuple[int, str, str]) -> list[str]:
    return [f"{counted(number, noun)} {what}" for number, noun, what in counts if number]


def _shown(dataset: Dataset, node: int) -> str:
    source, target = dataset.edges.T
    neighbours = np.concatenate([target[source == node], source[target == node]]).tolist()
    facts = [repr(shorten(dataset.texts[node][:200], 70, placeholder="..."))] if dataset.texts[node] else ["no text"]
    if dataset.labels[node] >= 0:
        facts.append(f"class {dataset.class_names[dataset.labels[node]][:40]!r}")
    if dataset.times is not None:
        facts.append(f"time {dataset.time_text(dataset.times[node])}")
    facts.append(f"linked to {listed(sorted(dataset.ids[other] for other in neighbours), 4)}")
    return f"  {dataset.ids[node][:60]!r}: {'; '.join(facts)}"


def _hidden_sides(dataset: Dataset, connected: int) -> Iterator[str]:
    """A graph has no odd cycle if its double cover has twice its components."""
    from scipy.sparse.csgraph import connected_components

    if dataset.sides is None and connected + _CYCLES_BEYOND_CHANCE <= len(dataset.edges) <= _MAX_EDGES_COLOURED:
        adjacency = dataset.graph.adjacency
        cover = block_array([[None, adjacency], [adjacency, None]])
        if connected_components(cover, directed=False)[0] == 2 * connected_components(adjacency, directed=False)[0]:
            yield (
                "Every edge joins two sides, as between users and items, but the columns mix them. List each edge "
                "once, with the same side first, so that negatives join the two sides as well."
            )
