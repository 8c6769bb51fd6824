"""The back end for a Hugging Face model, which runs in a process of its own."""

from collections.abc import Generator, Sequence
from dataclasses import asdict

from tagboard.schema.language_models import LanguageModel
from tagboard.text.child import Child, Confine
from tagboard.text.hardware import precision_for
from tagboard.text.hub import model_folder
from tagboard.text.prompting.requests import TEMPLATE_TOKENS, Prompt, Reply, Request, most_tokens_in


class Local:
    prompts_at_once = 4096

    def __init__(self, model: LanguageModel, device: str, confine: Confine | None) -> None:
        folder = model_folder(model)
        self.revision, self.precision = folder.name, precision_for(device)
        self.identity: Sequence[str] = (model.model, self.revision, self.precision)
        settings = {"device": device, "precision": self.precision}
        self._child = Child("tagboard.text.prompting.inference", model.model, folder, settings, confine)

    def most_tokens(self, request: Request, prompt: Prompt) -> int:
        texts = [prompt] if isinstance(prompt, str) else prompt
        return most_tokens_in(*texts, *request.options) + TEMPLATE_TOKENS + request.max_tokens

    def answer(self, request: Request, prompts: Sequence[Prompt]) -> Generator[dict[int, Reply]]:
        for batch in self._child.call("answer", request=asdict(request), prompts=prompts):
            yield {row: Reply(**reply) for row, reply in zip(batch["rows"], batch["replies"], strict=True)}

    def stop(self) -> None:
        self._child.stop()

    def close(self) -> None:
        self._child.close()
