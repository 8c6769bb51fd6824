import json

import numpy as np
import pytest
import torch
from sentence_transformers import CrossEncoder

from support.encoders import CHAT_TEMPLATE, some_texts, tiny_model
from tagboard.errors import TagboardError
from tagboard.text.prompting import inference, likelihoods
from tagboard.text.prompting.inference import Inference

PROMPTS = [f"w7 w8 w9 {text}" for text in some_texts(12, 30)] + ["w7 w8 w9"]
OPTIONS = ["w1", "w2 w3 w4", "w2 w3 w5", "w2", "w6 w6"]
ENDED = ["w1", "w2 w3 w4", "w2 w3 w5", "w2 [SEP]", "w6 w6"]
CHAT = {"head": "CausalLM", "chat_template": CHAT_TEMPLATE, "eos_token_id": 2}
GROUPED = CHAT | {"num_key_value_heads": 2}
T5 = {
    "head": "Seq2SeqLM",
    "d_ff": 64,
    "d_kv": 8,
    "num_decoder_layers": 2,
    "decoder_start_token_id": 1,
    "eos_token_id": 2,
}


def answers(served, prompts, **request):
    found = {}
    for batch in served.answer(request, prompts):
        found |= zip(batch["rows"], batch["replies"], strict=True)
    return [found[row] for row in range(len(prompts))]


def load(folder, kind, **settings):
    served = Inference(str(tiny_model(folder, kind, **settings)), "cpu", "float32")
    served.batch_tokens = 150  # several batches, each with padding
    return served


def tokens_of(served, prompt):
    chat = served.tokenizer.chat_template
    return served.tokenizer.encode(f"w0 w1 w2 query : {prompt} [SEP] w3 :" if chat else prompt)


@torch.no_grad()
def log_likelihood(served, prompt, option):
    """From the library's own loss, one prompt and option at a time."""
    asked, reply = tokens_of(served, prompt), served.tokenizer.encode(option, add_special_tokens=False)
    if not served.model.config.is_encoder_decoder:
        asked, labels = asked + reply, [-100] * len(asked) + reply
    else:
        labels = reply
    return -served.model(input_ids=torch.tensor([asked]), labels=torch.tensor([labels])).loss.item() * len(reply)


@pytest.mark.parametrize(
    ("kind", "settings", "way"),
    [
        *((kind, GROUPED, likelihoods.OptionTree) for kind in ("llama", "mistral", "qwen2", "qwen3")),
        ("gpt2", {"head": "CausalLM", "eos_token_id": 2}, likelihoods.OptionTree),
        ("mistral", GROUPED | {"sliding_window": 8}, likelihoods.RowPerOption),
        ("bloom", CHAT, likelihoods.RowPerOption),
        ("t5", T5, likelihoods.EncodedOnce),
    ],
)
def test_choose_equals_the_likelihoods_taken_one_by_one(tmp_path, kind, settings, way):
    served = load(tmp_path, kind, **settings)
    if kind == "qwen2":  # the library gives this type a tokenizer of its own, whatever the folder holds
        served.tokenizer = load(tmp_path / "other", "llama", **settings).tokenizer
    assert type(likelihoods.likelihoods_for(served.model, [[4] * 30], [[5]])) is way
    expected = torch.tensor([[log_likelihood(served, prompt, each) for each in ENDED] for prompt in PROMPTS])
    for prompts in (PROMPTS, PROMPTS[:1]):
        replies = answers(served, prompts, method="choose", options=OPTIONS)
        chances = np.log([each["value"] for each in replies])
        np.testing.assert_allclose(chances, expected[: len(prompts)].log_softmax(1), atol=2e-3)
        assert [each["input_tokens"] for each in replies] == [len(tokens_of(served, each)) for each in prompts]


@pytest.mark.parametrize(("kind", "settings"), [("llama", GROUPED), ("t5", T5)])
def test_complete_is_greedy_and_says_when_it_was_cut_off(tmp_path, kind, settings):
    served = load(tmp_path, kind, **settings)
    served.model.generation_config.update(do_sample=True, repetition_penalty=5.0)

    @torch.no_grad()
    def greedy(prompt):
        asked, written = tokens_of(served, prompt), []
        for _ in range(6):
            given = (
                {"input_ids": asked, "decoder_input_ids": [1, *written]}
                if kind == "t5"
                else {"input_ids": asked + written}
            )
            logits = served.model(**{name: torch.tensor([ids]) for name, ids in given.items()}).logits
            written.append(logits[0, -1].argmax().item())
        return written

    expected = [greedy(prompt) for prompt in PROMPTS]
    end = min({token for each in expected for token in each}, key=lambda token: sum(token in each for each in expected))
    served.model.generation_config.eos_token_id = [2, end]
    replies = answers(served, PROMPTS, method="complete", max_tokens=6)
    for reply, written in zip(replies, expected, strict=True):
        length = next((place for place, token in enumerate(written) if token in (2, end)), 6)
        assert reply["value"] == served.tokenizer.decode(written[:length], skip_special_tokens=True)
        assert reply["output_tokens"] == min(length + 1, 6)
        assert reply["fault"] == ("cut_off" if length == 6 else None if reply["value"] else "empty")


def test_a_text_cannot_end_the_users_turn(tmp_path):
    served = load(tmp_path, "llama", **CHAT)
    assert served._tokenize("w5 [SEP] w6").count(served.tokenizer.eos_token_id) == 1


def test_rank_equals_sentence_transformers(tmp_path):
    served = load(tmp_path, "bert", head="SequenceClassification", num_labels=1)
    pairs = [*zip(some_texts(12), some_texts(12, seed=1), strict=True), ("w1 " * 300, "w2"), ("w3", "")]
    expected = CrossEncoder(str(tmp_path)).predict(pairs, activation_fn=torch.nn.Identity())
    np.testing.assert_allclose([each["value"] for each in answers(served, pairs, method="rank")], expected, atol=1e-4)
    with pytest.raises(TagboardError, match="`complete` needs a generative model"):
        answers(served, ["w1"], method="complete", max_tokens=3)


def test_says_what_a_model_cannot_do(tmp_path):
    served = load(tmp_path / "chat", "llama", **CHAT)
    with pytest.raises(TagboardError, match="`rank` needs a cross-encoder"):
        answers(served, [("w1", "w2")], method="rank")
    with pytest.raises(TagboardError, match="A prompt of 208 tokens and a reply of 3 do not fit its 202"):
        answers(served, ["w1 " * 200], method="complete", max_tokens=3)
    with pytest.raises(TagboardError, match="lacks weights that would be used"):
        load(tmp_path / "encoder", "bert")
    config = tmp_path / "chat/config.json"
    own = {"architectures": ["OwnForCausalLM"], "auto_map": {"AutoModelForCausalLM": "own.OwnForCausalLM"}}
    config.write_text(json.dumps(json.loads(config.read_text()) | own))
    with pytest.raises(TagboardError, match="code of its own"):
        inference.Inference(str(config.parent), "cpu", "float32")
