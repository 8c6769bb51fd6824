import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Pooling, Transformer

from support.encoders import SMOLLM, graph_with_states, some_texts, tiny_model
from tagboard.errors import TagboardError
from tagboard.schema.manifest import Download
from tagboard.text import drafts, passes
from tagboard.text.hub import model_folder
from tagboard.text.packed import PackedEncoder
from tagboard.text.padded import PaddedEncoder

TEXTS = [*some_texts(30), "w1 " * 190, "w2 w3", "w3 w2", "w1 [PAD] w2", "unheard of"]


def encoded(folder, draft, texts=TEXTS, lanes=1, **settings):
    """Both ends of a pass, in this process."""
    served = passes.Passes(str(folder), {"model": "tiny", **settings}, "cpu", "float32")
    served.lanes = lanes
    draft.mkdir(exist_ok=True)
    child = SimpleNamespace(call=lambda method, **arguments: getattr(served, method)(**arguments))
    drafts.fill_draft(draft, texts, child, lambda amount: None)
    return type(served.network), np.load(draft / "embeddings.npy")


def without_weights(folder, part):
    weights = load_file(folder / "model.safetensors")
    assert any(part in name for name in weights)
    save_file({name: weight for name, weight in weights.items() if part not in name}, folder / "model.safetensors")
    return folder


@pytest.mark.parametrize(
    ("kind", "path"),
    [("bert", PackedEncoder), ("mpnet", PackedEncoder), ("roberta", PackedEncoder), ("electra", PaddedEncoder)],
)
def test_embeddings_and_states_equal_the_libraries(tmp_path, kind, path):
    folder = tiny_model(tmp_path / "model", kind)
    used, embeddings = encoded(folder, tmp_path / "out", token_states=True)
    assert used is path
    np.testing.assert_allclose(embeddings, SentenceTransformer(str(folder)).encode(TEXTS), atol=1e-4)
    expected = graph_with_states(folder, TEXTS).token_states["text"]
    np.testing.assert_array_equal(np.diff(np.load(tmp_path / "out/offsets.npy")), expected.lengths)
    np.testing.assert_allclose(np.load(tmp_path / "out/states.npy"), np.concatenate(expected.blocks), atol=5e-3)


@pytest.mark.parametrize("kind", ["bert", "electra"])
@pytest.mark.parametrize(("pooling", "mode"), [("cls", "cls"), ("max", "max"), ("last", "lasttoken")])
def test_the_manifest_sets_pooling_prefix_and_length(tmp_path, kind, pooling, mode):
    folder = tiny_model(tmp_path / "model", kind)
    _, embeddings = encoded(folder, tmp_path / "out", pooling=pooling, prefix="query: ", max_tokens=12)
    peer = SentenceTransformer(modules=[Transformer(str(folder), max_seq_length=12), Pooling(32, mode)])
    np.testing.assert_allclose(embeddings, peer.encode([f"query: {text}" for text in TEXTS]), atol=1e-4)


@pytest.mark.parametrize("dense", [False, True])
def test_a_model_keeps_its_own_settings(tmp_path, dense):
    first = Transformer(str(tiny_model(tmp_path / "base")), max_seq_length=9)
    peer = SentenceTransformer(modules=[first, Pooling(32, "cls"), *[Dense(32, 8)] * dense, Normalize()])
    peer.save(str(tmp_path / "model"), create_model_card=False)
    used, embeddings = encoded(tmp_path / "model", tmp_path / "out")
    assert used is (PaddedEncoder if dense else PackedEncoder)
    np.testing.assert_allclose(embeddings, peer.encode(TEXTS), atol=1e-4)


@pytest.mark.parametrize("kind", ["mpnet", "electra"])
def test_a_limit_beyond_the_models_positions_is_cut_to_them(tmp_path, kind):
    folder = tiny_model(tmp_path / "model", kind)
    encoded(folder, tmp_path / "out", ["w1 " * 500], max_tokens=9999)
    assert np.load(tmp_path / "out/offsets.npy")[-1] == {"mpnet": 200, "electra": 202}[kind]


def test_a_decoder_gives_its_last_token(tmp_path):
    from transformers import AutoModel, AutoTokenizer

    folder = tiny_model(tmp_path / "model", "llama")
    _, embeddings = encoded(folder, tmp_path / "out", ["w1 w2 w3 w4", "w5", ""])
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    for text, embedding in zip(["w1 w2 w3 w4", "w5", "[SEP]"], embeddings, strict=True):
        alone = model(tokenizer(text, return_tensors="pt")["input_ids"]).last_hidden_state[0, -1]
        np.testing.assert_allclose(embedding, alone.detach(), atol=1e-4)


def test_a_real_decoder_equals_sentence_transformers(tmp_path):
    folder = model_folder(Download(**SMOLLM))
    texts = ["Message passing on citation graphs", "Bandits"]
    _, embeddings = encoded(folder, tmp_path / "out", texts, pooling="last", max_tokens=256)
    peer = SentenceTransformer(str(folder), device="cpu", model_kwargs={"dtype": torch.float32})
    features = [{"input_ids": peer.tokenizer(text, return_tensors="pt")["input_ids"]} for text in texts]
    with torch.no_grad():
        expected = torch.cat([peer(each)["sentence_embedding"] for each in features])
    assert torch.cosine_similarity(torch.from_numpy(embeddings), expected).min() >= 0.999


def test_attention_scores_too_large_for_a_plain_exponential(tmp_path):
    folder = tiny_model(tmp_path / "model")
    weights = load_file(folder / "model.safetensors")
    weights = {name: weight * (100 if "0.attention.self.query" in name else 1) for name, weight in weights.items()}
    save_file(weights, folder / "model.safetensors")
    _, embeddings = encoded(folder, tmp_path / "out")
    np.testing.assert_allclose(embeddings, SentenceTransformer(str(folder)).encode(TEXTS), atol=1e-3)


def test_a_model_with_code_of_its_own_is_refused(tmp_path):
    folder = tiny_model(tmp_path / "model")
    (folder / "modules.json").write_text(json.dumps([{"idx": 0, "name": "0", "path": "", "type": "custom.Module"}]))
    with pytest.raises(TagboardError, match=r"code of its own \(custom.Module\)"):
        encoded(folder, tmp_path / "out")


@pytest.mark.parametrize("damaged", [False, True])
def test_an_interrupted_pass_resumes(tmp_path, monkeypatch, damaged):
    folder, texts, batches = tiny_model(tmp_path / "model"), some_texts(100, 190), []
    plain = PackedEncoder.__call__

    def counted(self, tokens, lengths):
        if len(batches) == stop_after:
            raise KeyboardInterrupt
        batches.append(lengths)
        return plain(self, tokens, lengths)

    monkeypatch.setattr(PackedEncoder, "__call__", counted)
    monkeypatch.setattr(drafts, "_SAVE_EVERY_SECONDS", -1)
    stop_after = None
    encoded(folder, tmp_path / "whole", texts, token_states=True)
    whole, batches, stop_after = batches, [], 3
    with pytest.raises(KeyboardInterrupt):
        encoded(folder, tmp_path / "out", texts, token_states=True)
    if damaged:
        (tmp_path / "out/states.npy").write_bytes((tmp_path / "out/states.npy").read_bytes()[:1000])
    batches, stop_after = [], None
    encoded(folder, tmp_path / "out", texts, token_states=True)
    assert batches == (whole if damaged else whole[3:])
    for name in ("embeddings.npy", "states.npy", "offsets.npy"):
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_the_number_of_lanes_changes_no_byte(tmp_path):
    folder, texts = tiny_model(tmp_path / "model"), some_texts(100, 190)
    for lanes in (1, 3):
        encoded(folder, tmp_path / str(lanes), texts, lanes, token_states=True)
    for name in ("embeddings.npy", "states.npy"):
        assert (tmp_path / "3" / name).read_bytes() == (tmp_path / "1" / name).read_bytes()


def test_a_config_that_names_code_of_its_own_is_refused(tmp_path):
    folder = tiny_model(tmp_path / "model", auto_map={"AutoModel": "modeling.Own"})
    with pytest.raises(TagboardError, match=r"code of its own \(`auto_map`"):
        encoded(folder, tmp_path / "out")


@pytest.mark.parametrize("kind", ["bert", "electra"])
@pytest.mark.parametrize("part", ["layer.1.output.dense.weight", "token_type_embeddings"])
def test_a_used_weight_that_the_checkpoint_lacks_is_an_error(tmp_path, kind, part):
    folder = without_weights(tiny_model(tmp_path / "model", kind), part)
    with pytest.raises(TagboardError, match=f"lacks weights that would be used .*{part}"):
        encoded(folder, tmp_path / "out")


def test_an_unused_weight_may_be_lacking(tmp_path):
    folder = tiny_model(tmp_path / "model", hidden_act="relu")
    expected = SentenceTransformer(str(folder)).encode(TEXTS)
    used, embeddings = encoded(without_weights(folder, "pooler"), tmp_path / "out")
    assert used is PaddedEncoder
    np.testing.assert_allclose(embeddings, expected, atol=1e-4)


@pytest.mark.parametrize("pooling", [None, "max"])
def test_a_model_can_leave_its_prompt_out_of_the_pooling(tmp_path, pooling):
    first = Transformer(str(tiny_model(tmp_path / "base")))
    model = SentenceTransformer(modules=[first, Pooling(32, "mean", include_prompt=False)])
    model.save(str(tmp_path / "model"), create_model_card=False)
    _, embeddings = encoded(tmp_path / "model", tmp_path / "out", prefix="query: ", pooling=pooling)
    peer = SentenceTransformer(modules=[first, Pooling(32, pooling or "mean", include_prompt=False)])
    np.testing.assert_allclose(embeddings, peer.encode(TEXTS, prompt="query: "), atol=1e-4)
