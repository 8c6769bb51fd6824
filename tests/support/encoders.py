"""Tiny language models with random weights, and a model hub on loopback that serves them."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import numpy as np

from tagboard.contract import Graph, TokenStates

MINILM = {"model": "sentence-transformers/all-MiniLM-L6-v2", "revision": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"}
SMOLLM = {"model": "HuggingFaceTB/SmolLM2-135M-Instruct", "revision": "12fd25f77366fa6b3b4b768ec3050bf629380bac"}
CHAT_TEMPLATE = (
    "w0 w1 w2 {% for message in messages %}query : {{ message['content'] }} [SEP] {% endfor %}"
    "{% if add_generation_prompt %}w3 :{% endif %}"
)
WORDS = ["query", ":", *(f"w{number}" for number in range(40))]


def some_texts(count, longest=40, seed=0):
    random = np.random.default_rng(seed)
    return [" ".join(random.choice(WORDS[2:], random.integers(1, longest))) for _ in range(count)]


def tiny_model(folder, kind="bert", head=None, chat_template=None, **settings):
    """Saves a model of transformers' type `kind` with a tokenizer. Its weights are large, so that attention matters.

    `head` is "CausalLM", "Seq2SeqLM" or "SequenceClassification".
    """
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import AutoConfig, PreTrainedTokenizerFast

    head = head or ("CausalLM" if kind == "llama" else None)
    vocabulary = {word: index for index, word in enumerate(["[CLS]", "[PAD]", "[SEP]", "[UNK]", *WORDS])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    if head != "CausalLM":
        ends = [("[CLS]", 0), ("[SEP]", 2)]
        tokenizer.post_processor = processors.TemplateProcessing(
            "[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1", special_tokens=ends
        )
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        pad_token="[PAD]",
        eos_token="[SEP]",
        model_max_length=200,
        chat_template=chat_template,
    ).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
    config = AutoConfig.for_model(
        kind, vocab_size=len(vocabulary), max_position_embeddings=202, pad_token_id=1, **sizes | settings
    )
    torch.manual_seed(0)
    model = getattr(transformers, f"AutoModelFor{head}" if head else "AutoModel").from_config(config)
    with torch.no_grad():
        for weight in model.parameters():
            weight.add_(torch.randn_like(weight) * 0.2)
    model.save_pretrained(folder)
    return folder


def graph_with_states(folder, texts, edges=()):
    """Token states from transformers itself, in two blocks as when a graph's texts come from two sets."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    batch = AutoTokenizer.from_pretrained(folder)(texts, padding=True, return_tensors="pt")
    with torch.no_grad():
        layers = AutoModel.from_pretrained(folder)(**batch, output_hidden_states=True).hidden_states
    states, lengths = layers[-2][batch["attention_mask"].bool()].half().numpy(), batch["attention_mask"].sum(1).numpy()
    starts, block_of = lengths.cumsum() - lengths, (np.arange(len(texts)) >= len(texts) // 2).astype(np.int64)
    cut = starts[len(texts) // 2]
    token_states = TokenStates([states[:cut], states[cut:]], block_of, starts - cut * block_of, lengths)
    return Graph(texts, edges, token_states={"text": token_states})


@contextmanager
def hub(models):
    """Yields an address for HF_ENDPOINT and the list of requested paths.

    `models` maps a name to "gated", or to {revision: (commit, {file name: bytes})}.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            parts = [unquote(part) for part in urlsplit(self.path).path.removeprefix("/api/models").split("/")]
            name, action, revision, file = "/".join(parts[1:3]), parts[3:4], parts[4:5], "/".join(parts[5:])
            if not isinstance(revisions := models.get(name), dict):
                return self.reply(401, headers={"X-Error-Code": "GatedRepo" if revisions else "RepoNotFound"})
            if action == ["discussions"]:
                offer = {"title": "", "num": 1, "author": {"name": "SFconvertbot"}, "status": "open"}
                offer |= {"createdAt": "2024-01-01T00:00:00.000Z", "isPullRequest": True}
                offers = [offer | {"repo": {"name": name, "type": "model"}}] * ("refs/pr/1" in revisions)
                return self.reply(200, json.dumps({"discussions": offers, "count": len(offers), "start": 0}).encode())
            known = revisions | {commit: (commit, files) for commit, files in revisions.values()}
            if (found := known.get(revision[0] if revision else "main")) is None:
                return self.reply(404, headers={"X-Error-Code": "RevisionNotFound"})
            commit, files = found
            tags = {each: hashlib.sha1(content).hexdigest() for each, content in files.items()}
            if action == ["resolve"]:
                return self.reply(200, files[file], {"ETag": tags[file], "X-Repo-Commit": commit})
            tree = [{"type": "file", "path": each, "size": len(files[each]), "oid": tags[each]} for each in files]
            about = {"id": name, "sha": commit, "siblings": [{"rfilename": each} for each in files]}
            return self.reply(200, json.dumps(tree if action == ["tree"] else about).encode())

        do_HEAD = do_GET

        def reply(self, status, body=b"", headers=None):
            self.send_response(status)
            for key, value in {"Content-Length": len(body), **(headers or {})}.items():
                self.send_header(key, value)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
