import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from support.encoders import graph_with_states, some_texts, tiny_model
from tagboard.models.tuning.last_block import LastBlock


@pytest.mark.parametrize("kind", ["bert", "mpnet", "roberta"])
def test_outputs_and_gradients_equal_transformers(tmp_path, kind):
    folder, texts = tiny_model(tmp_path, kind), [*some_texts(140), "", "w1 w2 " * 90]
    graph, nodes = graph_with_states(folder, texts), np.random.default_rng(0).permutation(len(texts))
    peer = AutoModel.from_pretrained(folder, attn_implementation="eager")
    last = peer.encoder.layer[-1]
    states = torch.from_numpy(graph.token_states["text"].padded(nodes)[0])
    last.register_forward_pre_hook(lambda _, given: (states, *given[1:]))  # the same rounding to float16
    batch = AutoTokenizer.from_pretrained(folder)([texts[node] for node in nodes], padding=True, return_tensors="pt")
    block = LastBlock(folder, "text", exact=True)

    ours, theirs = block(graph, nodes), peer(**batch).last_hidden_state[:, 0]
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
    direction = torch.randn_like(ours)
    for output in (ours, theirs):
        (output * direction).mean().backward()
    unmatched = dict(last.named_parameters())
    for weight in block.parameters():
        twin = unmatched.pop(next(name for name, each in unmatched.items() if torch.equal(each, weight)))
        assert weight.grad.abs().max() > 1e-4
        torch.testing.assert_close(weight.grad, twin.grad, atol=1e-6, rtol=1e-4)
    (key_bias,) = unmatched.values()
    assert key_bias.grad.abs().max() < 1e-7

    block.exact = False
    assert torch.cosine_similarity(block(graph, nodes), theirs).min() > 0.999
