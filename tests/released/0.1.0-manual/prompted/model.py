import torch
from transformers import AutoModelForCausalLM, AutoTokenizer


class Prompted:
    def fit(self, graph, train, valid, context):
        folder = context.model_path("lm")
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).to(context.device)

    @torch.no_grad()
    def classify(self, graph, nodes, known):
        names = [self.tokenizer.encode(" " + name.replace("_", " ")) for name in known.class_names]
        prior = self.log_likelihoods("", names)
        scores = [self.log_likelihoods(graph.texts[node][:400], names) - prior for node in nodes]
        return torch.stack(scores).softmax(1)

    def log_likelihoods(self, text, names):
        prompt = self.tokenizer.encode(f"Text: {text}\nThis text is about")
        longest = max(map(len, names))
        rows = [prompt + name + [0] * (longest - len(name)) for name in names]
        logits = self.model(torch.tensor(rows, device=self.model.device), logits_to_keep=longest + 1).logits
        chances = logits.log_softmax(2).cpu()
        return torch.stack([chances[row, range(len(name)), name].sum() for row, name in enumerate(names)])
