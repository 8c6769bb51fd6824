"""With a stand-in for the language model, so that each prompt and its use can be seen."""

from dataclasses import replace

import numpy as np
import torch

from support.entries import modules_of
from support.neural import CLASSES, CONTEXT, communities, hold_out, labelled
from tagboard import Graph, LabelledNodes


def context(**methods):
    return replace(CONTEXT, request=lambda method, name, *arguments: methods[method](*arguments))


def by_first_word(prompts, options):
    """It doubles the chance of the option that a prompt starts with, but leans to the first option tenfold."""
    odds = np.array([[1.0 + prompt.startswith(option) for option in options] for prompt in prompts])
    odds[:, 0] *= 10
    return odds / odds.sum(axis=1, keepdims=True)


def test_prompt_divides_out_what_the_model_says_of_no_text():
    graph, nodes, known = communities(), np.arange(8), labelled([])
    for calibrate, expected in [(True, nodes % 4), (False, 0 * nodes)]:
        model = modules_of("prompt").model.Prompt(calibrate=calibrate)
        model.fit(graph, known, known, context(choose=by_first_word))
        assert model.classify(graph, nodes, known).argmax(1).tolist() == expected.tolist()


def test_a_neighbours_class_is_in_the_prompt_only_where_it_is_known():
    graph, asked = Graph(["own text", "zebra one", "apple two", "far"], [(0, 1), (0, 2)]), []
    known, model = LabelledNodes(np.array([1]), np.array([1]), ["a", "b"]), modules_of("prompt-neighbours").model
    model = model.PromptNeighbours()
    model.fit(graph, known, known, context(choose=lambda *given: asked.extend(given[0]) or by_first_word(*given)))
    model.classify(graph, np.array([0]), known)
    assert asked[0].startswith("own text\nRelated: zebra one (topic: b)\nRelated: apple two\n\n")


def test_tape_learns_from_the_replies_alone():
    graph, train, nodes = communities(), labelled(range(40)), np.arange(60, 120)
    replies = context(
        choose=by_first_word,
        complete=lambda prompts, max_tokens: [prompt.split()[0] for prompt in prompts],
        encode=lambda texts: np.float32([[text.startswith(name) for name in CLASSES] for text in texts]),
    )
    for source in ("explanation", "prediction"):
        torch.manual_seed(0)
        model = modules_of("tape").model.Tape([source], encoder="none", epochs=30)
        model.fit(graph, train, labelled(range(40, 60)), replies)
        assert model.classify(graph, nodes, train).argmax(1).tolist() == (nodes % 4).tolist()


def test_rerank_reorders_the_graphs_nearest_nodes_and_no_others():
    (graph, valid), model = hold_out(communities()), modules_of("rerank").model.Rerank(shortlist=5)
    lengths = context(rank=lambda pairs: np.array([len("".join(pair)) for pair in pairs], float))
    model.fit(graph, valid, replace(lengths, setting="new-nodes"))
    model.weight, others = 1, np.arange(1, 120)
    vectors = graph.embeddings["text"] / np.linalg.norm(graph.embeddings["text"], axis=1, keepdims=True)
    by_cosine, pairs = others[np.argsort(-vectors[others] @ vectors[0])], np.stack([0 * others, others], 1)
    scores = model.score(graph, pairs)
    ranked = others[np.argsort(-scores)]
    assert ranked[5:].tolist() == by_cosine[5:].tolist()
    assert (np.diff([len(graph.texts[node]) for node in ranked[:5]]) <= 0).all()
    np.testing.assert_allclose(model.score(graph, pairs[::7]), scores[::7])
