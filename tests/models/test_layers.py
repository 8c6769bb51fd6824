import pytest
import torch

from tagboard.errors import TagboardError
from tagboard.models import MLP, Dropout, Linear
from tagboard.processor import forget_training_precision, training_precision


@pytest.mark.parametrize("rows", [0, 1, 50])
def test_the_fast_linear_map_equals_torchs(rows):
    layer, x = Linear(7, 3), torch.randn(rows, 7)
    with torch.no_grad():
        torch.testing.assert_close(layer(x), x @ layer.weight.T + layer.bias)


def test_dropout_drops_its_share_of_every_element_and_keeps_the_mean():
    torch.manual_seed(0)
    dropout, x = Dropout(0.25), torch.ones(4, 8)
    draws = torch.stack([dropout(x) for _ in range(2000)])
    assert draws.unique().tolist() == pytest.approx([0, 4 / 3])
    assert (draws.mean(0) - 1).abs().max() < 0.06
    assert torch.corrcoef(draws.flatten(1).T).fill_diagonal_(0).abs().max() < 0.1
    assert dropout.eval()(x) is x


def test_a_rate_that_drops_everything_is_refused():
    with pytest.raises(ValueError, match="below 1"):
        Dropout(1.0)


def test_an_mlp_answers_in_full_precision():
    torch.manual_seed(0)
    mlp, x = MLP(8, 8, 2).eval(), torch.randn(5, 8)
    first, last = mlp[0], mlp[-1]
    torch.testing.assert_close(mlp(x), (x @ first.weight.T + first.bias).relu() @ last.weight.T + last.bias)
    torch.testing.assert_close(mlp.train()(x), mlp.eval()(x), atol=0.02, rtol=0)


@pytest.mark.parametrize("precision", ["bfloat16", "float32"])
def test_layers_train_in_the_requested_precision_and_say_so(precision, monkeypatch):
    monkeypatch.setenv("TAGBOARD_PRECISION", precision)
    mlp, x, seen = MLP(8, 8, 2), torch.randn(5, 8), []
    mlp[0].register_forward_hook(lambda layer, inputs, output: seen.append(output.dtype))
    forget_training_precision()
    mlp.eval()(x)
    assert training_precision() is None
    mlp.train()(x)
    Linear(8, 2)(x)
    assert seen == [torch.float32, getattr(torch, precision)]
    assert training_precision() == precision


def test_a_layer_that_is_never_given_bfloat16_records_float32(monkeypatch):
    monkeypatch.setenv("TAGBOARD_PRECISION", "bfloat16")
    forget_training_precision()
    Linear(8, 2)(torch.randn(5, 8))
    assert training_precision() == "float32"


def test_an_unknown_precision_is_refused(monkeypatch):
    monkeypatch.setenv("TAGBOARD_PRECISION", "half")
    with pytest.raises(TagboardError, match="bfloat16 or float32"):
        MLP(8, 2)(torch.randn(5, 8))
