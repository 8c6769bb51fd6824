"""The features that an entry declares, computed for every text that its runs will be shown."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tagboard.schema.factsheet import EncoderUse
from tagboard.schema.manifest import Manifest
from tagboard.tasks.graph_files import GraphFiles, TextFiles
from tagboard.tasks.queries import NodeTexts, TextGraph
from tagboard.text.corpus import store_word_counts
from tagboard.text.encoding import Confine, Encoded, encode
from tagboard.text.hub import model_folder


@dataclass(frozen=True)
class Features:
    manifest: Manifest
    sets: list[Path]
    words: list[Path]
    """A folder per set, as in each `Encoded`; none for an entry that reads no text."""
    encoded: dict[str, Encoded]
    model_paths: dict[str, Path]

    def files(self, graph: TextGraph) -> GraphFiles:
        places = [self.sets.index(text_set) for text_set in graph.texts.folders]

        def pick(folders: list[Path]) -> list[Path]:
            return [folders[place] for place in places if folders]

        files = TextFiles(
            texts=graph.texts.folders,
            words=pick(self.words),
            encodings={name: pick(each.embeddings) for name, each in self.encoded.items()},
            token_states={name: pick(each.token_states) for name, each in self.encoded.items() if each.token_states},
        )
        return GraphFiles(files, graph.texts.rows, graph.edges)

    def encoding_seconds(self, texts: NodeTexts) -> float:
        """What encoding these texts takes on one thread, cached or not."""
        return sum(
            each.seconds_per_token * each.tokens[self.sets.index(text_set)]
            for each in self.encoded.values()
            for text_set in texts.folders
        )

    def encoding_peak_memory(self) -> int:
        return max((each.peak_memory_bytes for each in self.encoded.values()), default=0)

    def encoder_uses(self) -> dict[str, EncoderUse]:
        return {
            name: EncoderUse(
                model=self.manifest.encoders[name].model,
                revision=each.revision,
                precision=each.precision,
                parameters=each.parameters,
            )
            for name, each in self.encoded.items()
        }


def compute_features(
    manifest: Manifest, text_sets: Iterable[Path], device: str, confine: Confine | None = None
) -> Features:
    sets = list(dict.fromkeys(text_sets))
    downloads = {name: model_folder(download) for name, download in manifest.downloads.items()}
    for each in manifest.language_models.values():
        if not each.endpoint:
            model_folder(each)  # fetched now, and on this machine, rather than in a run
    encoded = {name: encode(sets, each, device=device, confine=confine) for name, each in manifest.encoders.items()}
    words = [store_word_counts(text_set) for text_set in sets if manifest.modality != "structure"]
    return Features(
        manifest, sets, words, encoded, downloads | {name: each.model_path for name, each in encoded.items()}
    )
