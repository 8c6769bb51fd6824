"""Which column holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tagboard.data.assemble import Side
from tagboard.data.importing.options import Options, several
from tagboard.errors import TagboardError


def plain(name: str) -> str:
    """`Node ID`, `node_id` and `nodeId` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def _ends(*words: str) -> tuple[str, ...]:
    return tuple(word + suffix for word in words for suffix in ("", "id", "node", "nodeid", "paper", "paperid"))


# The first of each wins over the others, which tie.
_USUAL_NAMES = {
    "id": ("id", "nodeid", "node", "nodeidx", "paperid", "docid", "documentid", "pmid", "itemid", "asin"),
    "text": ("text", "texts", "rawtext", "rawtexts", "content", "body", "document"),
    "title": ("title",),
    "abstract": ("abstract", "abs", "description", "summary"),
    "label": ("label", "labels", "class", "category", "subject", "topic", "y"),
    "group": ("group",),
    "split": ("split", "partition"),
    "source": (*_ends("source", "src", "from", "citing"), "node1", "id1", "head", "u"),
    "target": (*_ends("target", "dst", "tgt", "dest", "destination", "to", "cited"), "node2", "id2", "tail", "v"),
}
_REQUIRED = ("id", "source", "target")


@dataclass(frozen=True)
class Wanted:
    """The roles of one table, each with the column that the user named for it, if any."""

    side: Side
    named: dict[str, str | Sequence[str] | None]

    @classmethod
    def of(cls, side: Side, options: Options) -> Wanted:
        roles = ("id", "text", "label", "group", "split") if side == "nodes" else ("source", "target", "split")
        return cls(side, {role: getattr(options, _keyword(side, role)) for role in roles})

    def recognised(self, names: Sequence[str]) -> dict[str, int]:
        """The roles that a possible header line names, each with its first position."""
        found, keys = {}, [plain(name) for name in names]
        for role, given in self.named.items():
            usual = _USUAL_NAMES[role] + (_USUAL_NAMES["title"] + _USUAL_NAMES["abstract"]) * (role == "text")
            known = {*usual, *(plain(name) for name in several(given or ()) if not name.isdecimal())}
            if positions := [position for position, key in enumerate(keys) if key in known]:
                found[role] = positions[0]
        return found

    def choose(self, names: Sequence[str]) -> dict[str, list[int]]:
        """The positions of each role's columns. Only the text can have several."""
        chosen = {
            role: [self._find(role, name, names) for name in several(given) if name]
            for role, given in self.named.items()
            if given is not None
        }
        taken = {position for positions in chosen.values() for position in positions}
        keys = ["" if position in taken else plain(name) for position, name in enumerate(names)]
        for role in self.named:
            if role not in chosen:
                chosen[role] = self._usual(role, keys, names)
            if role in _REQUIRED and not chosen[role]:
                raise TagboardError(f"no {role} column among {listed(names)}. Name it with {self._flag(role)}.")
        if self.side == "nodes" and not chosen["text"] and self.named["text"] is None and unused(names, chosen):
            raise TagboardError(
                f"no text column among {listed(names)}. Name it with --text-column, "
                'or give --text-column "" for a graph without text.'
            )
        return {role: positions for role, positions in chosen.items() if positions}

    def _find(self, role: str, name: str, names: Sequence[str]) -> int:
        for spelling in (str, plain):
            found = [position for position, other in enumerate(names) if spelling(other) == spelling(name)]
            if found:
                return self._only(role, found, names)
        if name.isdecimal() and 1 <= int(name) <= len(names):
            return int(name) - 1
        raise TagboardError(f"{self._flag(role)} names {name!r}, but the columns are {listed(names)}.")

    def _usual(self, role: str, keys: list[str], names: Sequence[str]) -> list[int]:
        def find(kind: str) -> list[int]:
            best, *others = _USUAL_NAMES[kind]
            found = [at for at, key in enumerate(keys) if key in ([best] if best in keys else others)]
            return [self._only(role, found, names)] if found else []

        if role != "text":
            return find(role)
        return find("text") if "text" in keys else find("title") + (find("abstract") or find("text"))

    def _only(self, role: str, found: list[int], names: Sequence[str]) -> int:
        if len(found) > 1:
            rivals = " or ".join(f"{names[position]!r} (column {position + 1})" for position in found[:5])
            raise TagboardError(f"the {role} could be {rivals}. Choose with {self._flag(role)}.")
        return found[0]

    def _flag(self, role: str) -> str:
        return "--" + _keyword(self.side, role).replace("_", "-")


def _keyword(side: Side, role: str) -> str:
    return "edge_split_column" if (side, role) == ("edges", "split") else f"{role}_column"


def unused(names: Sequence[str], chosen: dict[str, list[int]]) -> list[str]:
    taken = {position for positions in chosen.values() for position in positions}
    return [name for position, name in enumerate(names) if name and position not in taken]


def listed(names: Sequence[str], limit: int = 12) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:limit]) or "none"
    return shown + (f" and {len(names) - limit:,} more" if len(names) > limit else "")
