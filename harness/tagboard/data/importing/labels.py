"""Labels that would silently become a class of their own."""

import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from tagboard.data.assemble import RowError
from tagboard.data.importing.options import Options, several

_MISSING_MARKS = {"na", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "?", "-"}


def checked_labels(labels: pa.ChunkedArray, options: Options) -> pa.ChunkedArray:
    """With "" for the marks of `--unlabelled`."""
    if marks := several(options.unlabelled):
        labels = pc.if_else(pc.is_in(labels, pa.array(marks)), pa.scalar("", labels.type), labels)
    if options.exact_labels:
        return labels
    names = labels.unique().to_pylist()
    spellings: dict[str, str] = {}
    for name in filter(None, names):
        key = re.sub(
            r"^(-?\d+)\.0+$", r"\1", " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
        )
        if key in _MISSING_MARKS or (key == "-1" and not {"0", "0.0"}.isdisjoint(names)):
            fault = (
                f"the label {name!r} may be a class or mean none. "
                f"For none, give --unlabelled={name}; for a class, --exact-labels."
            )
        elif spellings.setdefault(key, name) != name:
            fault = (
                f"the labels {name[:80]!r} and {spellings[key][:80]!r} look like one class. "
                "Spell them alike, or keep them apart with --exact-labels."
            )
        else:
            continue
        raise RowError("nodes", pc.index(labels, name).as_py(), fault)
    return labels
