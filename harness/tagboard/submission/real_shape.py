"""A batch with the shape of a real test batch, made of the small graph that `check` fits on."""

import numpy as np

from tagboard.contract.graph import adjacency_matrix
from tagboard.data.draws import Stream
from tagboard.data.negatives import list_keys, shuffled_pairs, uniform_lists, uniform_non_edges
from tagboard.settings.problem import Problem
from tagboard.submission.trial import with_rows
from tagboard.tasks.queries import Batch, QuerySet, TextGraph
from tagboard.tasks.truth import RankedPairs

_COPIES = 8
_POSITIVES, _POSITIVES_OF_ONE_COPY = 256, 64


def ranking_batch(problem: Problem, takes_other_nodes: bool) -> QuerySet:
    """On copies of the graph side by side, if the model can take them: about Cora's size, with no more texts.

    Half of the positives are random pairs. Only a hint in the batch can lift those.
    """
    small, stream = problem.test.batch.graph, Stream("real shape")
    copies, count = (_COPIES, _POSITIVES) if takes_other_nodes else (1, _POSITIVES_OF_ONE_COPY)
    shifts = np.arange(copies)[:, None, None] * small.num_nodes
    edges, held_out = ((pairs + shifts).reshape(-1, 2) for pairs in (small.edges, problem.subjects))
    graph = TextGraph(with_rows(small, np.tile(small.texts.rows, copies)).texts, edges)
    real = held_out[stream.distinct(len(held_out), count // 2)]
    known = np.concatenate([edges, held_out])
    positives = np.concatenate([real, uniform_non_edges(known, graph.num_nodes, count // 2, stream)])
    lists = uniform_lists(
        positives, adjacency_matrix(np.concatenate([known, positives]), graph.num_nodes), None, stream
    )
    queries, (rows,) = shuffled_pairs([list_keys(positives, lists)], stream)
    return QuerySet(Batch(graph, queries), RankedPairs(rows[:, 0], rows[:0, 0], {"mrr_edge": rows}))
