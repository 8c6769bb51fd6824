"""Which column holds what, as far as names tell."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from tagboard.data.assemble import Side, strings
from tagboard.data.importing.options import Options, several
from tagboard.data.importing.table import Column, Table, holds_lists
from tagboard.errors import TagboardError

_END = "(id|node|nodeid|paper|paperid|idx|index)?"
# Patterns, from the surest down. Columns that fit the same one tie.
_USUAL_NAMES = {
    "id": ("id", "node|nodeid|nodeidx|paperid|docid|documentid|pmid|itemid|asin"),
    "likely_id": (".{1,12}id|key|doi|ur[li]|vertex", "|unnamed0|index|idx", "name"),
    "text": ("text",),
    "title": ("title", "titles|displayname", "name"),
    "body": ("abstract", "abs|description|summary", "texts|rawtexts?|content|body|document", "desc|abstracts"),
    "label": ("label", "labels|class|category|subject|topic|y", "nodelabels"),
    "group": ("group",),
    "split": ("split", "partition"),
    "time": (
        "date",
        "publicationdate|pubdate|published(at|on|date)?|datepublished",
        "created(at|on|date|utc)?|creationdate",
        "time|timestamp|datetime",
        "(publication|pub)?year",
    ),
    "links": (
        ".*(neighbou?r|links|reference|related|similar|alsob|alsoview|friends|adjacen).*|refs|cites|(out)?citations",
    ),
    "source": ("source", f"(source|src|from|citing){_END}|node1|id1|head|u", f"start{_END}"),
    "target": ("target", f"(targets?|dst|tgt|dest|destination|to|cited){_END}|node2|id2|tail|v", f"end{_END}"),
    "edge_label": (
        "label",
        "labels|y|class|target|(is|has)?(edge|link)(label|exists)?|linked|connected|exists?|ispositive",
    ),
}
_ROLES = {
    "nodes": ("id", "text", "label", "group", "split", "time", "links"),
    "edges": ("source", "target", "split", "edge_label"),
}
_NEO4J_ROLES = {"id": "id", "start_id": "source", "end_id": "target", "label": "nodelabels", "ignore": "", "type": ""}
_NEO4J_FIELD = re.compile(
    rf"(.*):({'|'.join(_NEO4J_ROLES)}|string|int|long|float|double|boolean|(?:local)?date(?:time)?)(\[]|\(.*\)|\{{.*}})*",
    re.IGNORECASE,
)


def plain(name: str) -> str:
    """`Node ID`, `node_id` and `nodeId` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def key(name: str) -> str:
    """The same, with what Neo4j writes after a colon understood."""
    field = _NEO4J_FIELD.fullmatch(name)
    return _NEO4J_ROLES.get(field[2].lower(), plain(field[1])) if field else plain(name)


def flag(side: Side, role: str) -> str:
    return "--" + _keyword(side, role).replace("_", "-")


def _keyword(side: Side, role: str) -> str:
    return "edge_split_column" if (side, role) == ("edges", "split") else f"{role}_column"


def roles_named(cells: Sequence[str], side: Side, options: Options) -> set[str]:
    """The roles that a line would name if it were the header."""
    keys, found = [key(cell) for cell in cells if 0 < len(cell) < 100], set()
    for role in _ROLES[side]:
        given = [
            re.escape(key(name)) for name in several(getattr(options, _keyword(side, role))) if name.strip("0123456789")
        ]
        kinds = {"text": ("text", "title", "body"), "id": ("id", "likely_id"), "links": ()}.get(role, (role,))
        patterns = [*given, *(pattern for kind in kinds for pattern in _USUAL_NAMES[kind])]
        if patterns and any(map(re.compile("|".join(patterns)).fullmatch, keys)):
            found.add(role)
    return found


class Columns:
    """A table's columns, as they are given their roles. Only texts and links can have several."""

    def __init__(self, table: Table, side: Side, options: Options) -> None:
        self.table, self.side = table, side
        self.keys = [key(name) for name in table.names]
        named = {role: getattr(options, _keyword(side, role)) for role in _ROLES[side]}
        self.named = {role for role, given in named.items() if given is not None}
        self.chosen = {role: [at] for role, at in table.roles.items()} | {
            role: [self._find(role, name) for name in several(named[role]) if name] for role in self.named
        }

    @property
    def free(self) -> list[int]:
        taken = {at for positions in self.chosen.values() for at in positions}
        return [at for at in range(len(self.keys)) if at not in taken]

    def usual(self, kind: str, role: str, fits: Callable[[int], bool] = lambda at: True) -> list[int]:
        """The one free column with a usual name of this kind, if there is one that `fits`."""
        for pattern in _USUAL_NAMES[kind]:
            if found := [at for at in self.free if re.fullmatch(pattern, self.keys[at]) and fits(at)]:
                return [self._only(role, found)]
        return []

    def first(self, kind: str, fits: Callable[[int], bool]) -> list[int]:
        """The same, where the leftmost is the likeliest."""
        found = (at for pattern in _USUAL_NAMES[kind] for at in self.free if re.fullmatch(pattern, self.keys[at]))
        return list(islice(filter(fits, found), 1))

    def take(self, role: str, fits: Callable[[int], bool] = lambda at: True) -> list[int]:
        """The role's columns: those that the user or the format named, else the usual one."""
        if role not in self.chosen and (found := self.usual(role, role, fits)):
            self.chosen[role] = found
        return self.chosen.get(role, [])

    def peek(self, at: int) -> Column | None:
        """A column that nobody asked for, and so is no fault if it cannot be read."""
        try:
            return self.table.column(at)
        except TagboardError:
            return None

    def few_values(self, at: int) -> Column:
        """The distinct values of a column that has few; else none."""
        cells, name = self.peek(at), self.table.names[at]
        if cells is None or holds_lists(cells) or len(cells[:5_000].unique()) > 20:
            return strings([])
        values = (value.strip() for value in cells.unique()[:100].to_pylist())
        return strings([value for value in values if value and (value != name or name.isdecimal())])

    def described(self) -> str:
        names = self.table.names
        used = {role: self.chosen.get(role, []) for role in (*_ROLES[self.side], "neighbours")}
        sources = {role: " + ".join(names[at] or "the index" for at in some) for role, some in used.items() if some}
        found = ", ".join(role if name == role else f"{role} from {name}" for role, name in sources.items())
        unused = [names[at] for at in self.free if names[at]]
        return found.replace("edge_label", "edge label") + (f"; not used: {listed(unused)}" if unused else "")

    def _find(self, role: str, name: str) -> int:
        names = self.table.names
        for spelling in (str, plain, lambda other: plain(other.rpartition(":")[0] or other)):
            if found := [at for at, other in enumerate(names) if spelling(other) == spelling(name)]:
                return self._only(role, found)
        if name.isdecimal() and 1 <= int(name) <= len(names):
            return int(name) - 1
        raise TagboardError(f"{flag(self.side, role)} names {name!r}, but the columns are {listed(names)}.")

    def _only(self, role: str, found: list[int]) -> int:
        if len(found) > 1:
            rivals = " or ".join(f"{self.table.names[at]!r} (column {at + 1})" for at in found[:5])
            joining = ", repeated to take several" * (role in ("text", "links"))
            raise TagboardError(f"the {role} could be {rivals}. Choose with {flag(self.side, role)}{joining}.")
        return found[0]


def no_id_column(names: Sequence[str]) -> str:
    return (
        f"no id column among {listed(names)}. Name it with --id-column (by position, if there is no header), "
        'or give --id-column "" if the edges name nodes by the number of their line or row.'
    )


def listed(names: Sequence[str], limit: int = 12) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:limit]) or "none"
    return shown + (f" and {len(names) - limit:,} more" if len(names) > limit else "")
