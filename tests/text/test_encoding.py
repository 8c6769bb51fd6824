import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import support
from support.encoders import MINILM, some_texts, tiny_model
from tagboard.errors import TagboardError
from tagboard.runner.process.sandbox import confine
from tagboard.schema.manifest import Encoder
from tagboard.text import encoding
from tagboard.text.corpus import store_texts
from tagboard.text.drafts import fill_draft
from tagboard.text.encoding import embed, encode, missing

TINY = Encoder(model="org/tiny", revision="a" * 40, token_states=True)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("models") / TINY.revision)


@pytest.fixture(scope="module")
def filled(tmp_path_factory, model):
    """A home in which two callers asked for the same sets at once, and the passes that they made."""
    home, passes = tmp_path_factory.mktemp("filled"), []
    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor() as pool:
        use(patch, home, model)
        sets = text_sets()

        def watch(draft, *arguments):
            passes.append(draft)
            return fill_draft(draft, *arguments)

        patch.setattr(encoding, "fill_draft", watch)
        results = list(pool.map(lambda order: encode(order, TINY), [sets, sets[::-1]]))
    return home, passes, results


@pytest.fixture
def sets(tmp_path, monkeypatch, model, filled):
    use(monkeypatch, shutil.copytree(filled[0], tmp_path / "home"), model)
    return text_sets()


def use(patch, home, model):
    patch.setenv("TAGBOARD_HOME", str(home))
    patch.setenv("TAGBOARD_PRECISION", "float32")
    patch.setattr(encoding, "model_folder", lambda download: model)


def text_sets():
    return [store_texts(some_texts(20)), store_texts(["w1 w2", "w3", ""])]


def never(*arguments, **options):
    raise AssertionError("it should have been cached")


def test_two_callers_share_each_pass(filled):
    _, passes, (first, second) = filled
    assert len(passes) == len(set(passes)) == 2
    assert (first.embeddings, first.token_states) == (second.embeddings[::-1], second.token_states[::-1])
    assert first.tokens[1] == 4 + 3 + 2
    assert np.load(first.token_states[1] / "offsets.npy").tolist() == [0, 4, 7, 9]
    assert np.load(first.embeddings[1] / "embeddings.npy").shape == (3, 32)
    assert first.precision == "float32"
    assert 0 < first.seconds_per_token == second.seconds_per_token
    blocks = 2 * (4 * (32 * 32 + 32) + (2 * 32 * 64 + 64 + 32) + 4 * 32)
    assert first.parameters == (46 + 202 + 2 + 2) * 32 + blocks


def test_a_pass_with_token_states_serves_a_frozen_entry(sets):
    frozen = encode(sets, TINY.model_copy(update={"token_states": False}), confine=never)
    assert (frozen.embeddings, frozen.token_states) == (encode(sets, TINY, confine=never).embeddings, [])


def test_every_setting_is_part_of_the_key(sets, monkeypatch):
    assert missing(sets, TINY) == []
    changes = {"model": "org/other", "revision": "b" * 40, "pooling": "cls", "prefix": " ", "max_tokens": 100}
    for name, value in changes.items():
        assert missing(sets, TINY.model_copy(update={name: value})) == sets, name
    regrouped = store_texts(["w1 w", "2w3", ""])
    assert missing([*sets, regrouped], TINY) == [regrouped]
    monkeypatch.setenv("TAGBOARD_PRECISION", "bfloat16")
    assert missing(sets, TINY) == sets


def test_damaged_files_are_rebuilt_in_the_sandbox(sets):
    support.program("bwrap")
    result = encode(sets, TINY, confine=never)
    files = [result.embeddings[0] / "embeddings.npy", result.token_states[1] / "states.npy"]
    before = [file.read_bytes() for file in files]
    files[0].write_bytes(before[0][:500] + bytes(8) + before[0][508:])
    files[1].write_bytes(before[1][:-2])
    assert missing(sets, TINY) == sets
    assert encode(sets, TINY, confine=confine).embeddings == result.embeddings
    assert [file.read_bytes() for file in files] == before


def test_a_failed_pass_says_why_and_caches_nothing(sets):
    new = [store_texts(["w9"])]
    with pytest.raises(TagboardError, match=r"(?s)org/tiny ended with status 1.*no memory left"):
        encode(new, TINY, confine=lambda *_, environment: [sys.executable, "-c", "exit('no memory left')"])
    assert missing(new, TINY) == new


def test_the_caller_never_loads_torch():
    check = "import sys, tagboard.text.encoding; assert not {'torch', 'huggingface_hub'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_minilm_equals_sentence_transformers():
    from sentence_transformers import SentenceTransformer

    texts = ["Graph neural networks pass messages along edges. " * count for count in (1, 5, 40)]
    texts += ["", "NA", "Ünïcode, 中文 and [MASK]", "A Bayesian account of reinforcement learning"]
    result = encode([store_texts(texts)], Encoder(**MINILM))
    ours = np.load(result.embeddings[0] / "embeddings.npy")
    theirs = SentenceTransformer(str(result.model_path), device="cpu").encode(texts)
    assert (ours * theirs).sum(1).min() >= 0.999
    np.testing.assert_allclose(np.linalg.norm(ours, axis=1), 1, atol=1e-5)


def test_any_texts_are_embedded_with_their_cost(sets):
    encoded = encode(sets, TINY, confine=never)
    assert 50e6 < encoded.peak_memory_bytes < 2e9
    embeddings, seconds = embed(["w1 w2", "w3", ""], TINY, confine=never)
    np.testing.assert_array_equal(embeddings, np.load(encoded.embeddings[1] / "embeddings.npy"))
    assert seconds == 9 * encoded.seconds_per_token
    nothing, seconds = embed([], TINY)
    assert (nothing.shape, seconds) == ((0, 32), 0)
