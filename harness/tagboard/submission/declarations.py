"""The checks that need only manifests. Each raises an `EntryError` that says what is wrong."""

from tagboard.errors import EntryError
from tagboard.schema.entries import Entry
from tagboard.schema.language_models import PRICES
from tagboard.schema.manifest import SIDES, Manifest

_HALVES = {"graph": ("structure", "gnn"), "text": ("text",)}


def check_manifest(entry: Entry) -> None:
    manifest = entry.manifest
    pretrained = _pretrained(manifest)
    if manifest.modality == "fusion" and not pretrained:
        raise EntryError(
            'It declares no language model. Add [encoders.text] or [language_models.lm], or set modality = "gnn".'
        )
    if manifest.modality in _HALVES["graph"] and pretrained:
        raise EntryError(
            f'It declares a language model, which modality = "{manifest.modality}" rules out. '
            'Remove it, or set modality = "fusion" and add [ablations].'
        )


def check_ablations(entry: Entry) -> None:
    for side in SIDES:
        half = entry.ablation(side).manifest
        if half.modality not in _HALVES[side]:
            allowed = " or ".join(_HALVES[side])
            raise EntryError(f"Its {side} half, {half.name}, has the modality {half.modality}, not {allowed}.")
        for task in entry.manifest.tasks:
            if task not in half.tasks:
                raise EntryError(f"Its {side} half, {half.name}, has no [{task}] table.")
    own, half_uses = _pretrained(entry.manifest), _pretrained(entry.ablation("text").manifest)
    if own != half_uses:
        raise EntryError(
            f"It uses {'; '.join(sorted(own))}, but its text half, {entry.manifest.ablation_name('text')}, "
            f"uses {'; '.join(sorted(half_uses)) or 'no language model'}."
        )


def _pretrained(manifest: Manifest) -> set[str]:
    """Each model with its settings, whatever the entry calls it."""
    settings = (
        each.model_dump(exclude_defaults=True, exclude={"token_states", *PRICES})
        for each in manifest.pretrained.values()
    )
    return {", ".join(f"{key} = {value!r}" for key, value in each.items()) for each in settings}
