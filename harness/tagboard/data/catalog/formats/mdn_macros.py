"""MDN's macros, such as `{{domxref("Node.append()")}}`: what a reader sees of one, and the page that it links to."""

import html
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

MACRO = re.compile(r"(?<!\\)\{\{\s*([\w-]+)\s*(?:\(((?:[^{]|\{(?!\{))*?)\))?\s*\}\}")
_ARGUMENT = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|`([^`]*)`|(\w+)""")
_FOLDERS = {
    "csp": "web/http/reference/headers/content-security-policy",
    "cssxref": "web/css",
    "domxref": "web/api",
    "glossary": "glossary",
    "htmlelement": "web/html/reference/elements",
    "httpheader": "web/http/reference/headers",
    "httpmethod": "web/http/reference/methods",
    "httpstatus": "web/http/reference/status",
    "jsxref": "web/javascript/reference",
    "mathmlelement": "web/mathml/reference/element",
    "svgattr": "web/svg/reference/attribute",
    "svgelement": "web/svg/reference/element",
    "webextapiref": "mozilla/add-ons/webextensions/api",
}
_CSS_VALUES = "web/css/reference/values"


def display(macro: re.Match[str]) -> str:
    """Nothing for a sidebar, a badge or a table."""
    name, (target, shown, *_) = macro[1].lower(), _arguments(macro)
    if name == "rfc":
        return f"RFC {target}"
    if name not in _FOLDERS:
        return ""
    return shown or (f"<{target}>" if name.endswith("element") else target.rpartition("/")[2])


class Pages:
    """Finds a page's slug, whatever the letter case, and through the redirects."""

    def __init__(self, slugs: Iterable[str], redirects: str) -> None:
        self._slugs = {slug.lower(): slug for slug in slugs}
        # CSS functions are filed under their type, and named without it.
        nested = {key: slug for key, slug in self._slugs.items() if key.startswith(_CSS_VALUES)}
        aliases = {f"{_CSS_VALUES}/{key.rpartition('/')[2]}": slug for key, slug in nested.items()}
        moves = (line.split("\t") for line in redirects.splitlines() if line.startswith("/"))
        aliases |= {_key(old): slug for old, new in moves if "#" not in old and (slug := self.at(new))}
        self._slugs = aliases | self._slugs

    def at(self, address: str) -> str | None:
        return self._slugs.get(_key(address))

    def linked_by(self, macro: re.Match[str]) -> str | None:
        if (name := macro[1].lower()) not in _FOLDERS:
            return None
        places = _places(name, _arguments(macro)[0].partition("#")[0].strip().replace(" ", "_"))
        return next(filter(None, (self.at(f"{_FOLDERS[name]}/{place}") for place in places)), None)


def _arguments(macro: re.Match[str]) -> list[str]:
    """At least two."""
    given = ("".join(forms) for forms in _ARGUMENT.findall(macro[2] or ""))
    return [*(html.unescape(re.sub(r"\\(.)", r"\1", argument)) for argument in given), "", ""]


def _key(address: str) -> str:
    return unquote(address.partition("#")[0].partition("?")[0]).lower().removeprefix("/en-us/docs/").rstrip("/")


def _places(macro: str, target: str) -> Iterator[str]:
    """Where in the macro's folder the target may be, the likeliest first."""
    bare = target.replace("()", "")
    member = bare.replace(".prototype.", ".").replace(".", "/")
    match macro:
        case "domxref":
            yield from (member, f"{member}_static", f"window/{member}")
        case "jsxref":
            keywords = [f"statements/{bare}", f"operators/{bare}"] if bare[:1].islower() else []
            yield from (*keywords, *(f"global_objects/{owner}{member}" for owner in ("", "intl/", "temporal/")))
            yield from (bare, member)
        case "webextapiref":
            yield member
        case "cssxref":
            bare = bare.removeprefix("<").removesuffix(">")
            suffixes = ("_function", "") if target.endswith("()") else ("", "_value")
            kinds = ("values", "selectors") if bare != target else ("properties", "values", "selectors", "at-rules")
            yield from (f"reference/{kind}/{bare}{suffix}" for kind in kinds for suffix in suffixes)
            yield bare
        case _:
            yield target
