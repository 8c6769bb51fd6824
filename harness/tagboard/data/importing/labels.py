"""Labels that would silently become a class of their own."""

import re
import unicodedata
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from tagboard.data.assemble import RowError
from tagboard.data.importing.options import Options, several

MISSING_MARKS = {"na", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "?", "-"}


def checked_labels(labels: pa.ChunkedArray, options: Options) -> pa.ChunkedArray:
    """With "" for the marks of `--unlabelled`."""
    if marks := several(options.unlabelled):
        labels = pc.if_else(pc.is_in(labels, pa.array(marks)), pa.scalar("", labels.type), labels)
    if options.exact_labels:
        return labels
    names = labels.unique().to_pylist()
    spellings: dict[str, str] = {}
    combinations = _combinations(names)
    for name in filter(None, names):
        key = re.sub(
            r"^(-?\d+)\.0+$", r"\1", " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
        )
        if key in MISSING_MARKS or (key == "-1" and not {"0", "0.0"}.isdisjoint(names)):
            fault = (
                f"the label {name!r} may be a class or mean none. "
                f"For none, give --unlabelled={name}; for a class, --exact-labels."
            )
        elif name in combinations:
            fault = several_labels(name)
        elif spellings.setdefault(key, name) != name:
            fault = (
                f"the labels {name[:80]!r} and {spellings[key][:80]!r} look like one class. "
                "Spell them alike, or keep them apart with --exact-labels."
            )
        else:
            continue
        raise RowError("nodes", pc.index(labels, name).as_py(), fault)
    return labels


def several_labels(example: str) -> str:
    return (
        f"nodes have several labels, such as {example[:80]!r}, but node classification takes one. Keep one for each "
        'node, give --label-column "" for links alone, or make each combination a class with --exact-labels.'
    )


def _combinations(names: list[str]) -> set[str]:
    """A name may hold a comma or a space, so it is a list only if its parts turn up in other labels as well."""
    parts = {name: {part.strip() for part in re.split(r"[|;,]", name)} for name in names}
    uses = Counter(part for some in parts.values() for part in some)
    return {
        name
        for name in names
        if sum(uses[part] > 1 for part in parts[name] if part) > 1
        or (len(words := set(re.split(r"[\s/+:]+", name)) - {""}) > 1 and words <= parts.keys())
    }
