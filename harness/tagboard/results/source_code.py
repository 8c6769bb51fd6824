"""What matters of a Python file, read without running it: its code without comments, and what it imports."""

import ast
import io
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import decode_source

from tagboard.files import digest_of

_LAYOUT = {tokenize.INDENT: "<indent>", tokenize.DEDENT: "<dedent>", tokenize.NEWLINE: "<end>"}


@dataclass(frozen=True)
class SourceCode:
    digest: str
    imports: frozenset[str]
    """Dotted names, anywhere in the file; a relative one starts with its dots. `from a import b` gives `a.b`."""
    words: frozenset[str]
    """Its names and literals."""


@lru_cache(maxsize=4096)
def read_source(content: bytes) -> SourceCode:
    """The digest is of tokens, which stay the same between versions of Python where syntax trees do not."""
    try:
        text = decode_source(content)
        words = list(_tokens(text, keep_docstrings="__doc__" in text or "getdoc" in text))
        return SourceCode(digest_of(words), frozenset(_imports(ast.parse(text))), frozenset(words))
    except SyntaxError, ValueError, RecursionError, MemoryError, tokenize.TokenError:
        return SourceCode(digest_of([content]), frozenset(), frozenset())


def _tokens(text: str, keep_docstrings: bool) -> Iterator[str]:
    line: list[tokenize.TokenInfo] = []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.NEWLINE:
            if keep_docstrings or any(each.type != tokenize.STRING for each in line):
                yield from (*(each.string for each in line), _LAYOUT[token.type])
            line.clear()
        elif token.type in _LAYOUT:
            yield _LAYOUT[token.type]
        elif token.type not in (tokenize.COMMENT, tokenize.NL):
            line.append(token)


def _imports(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (f"{node.module}." if node.module else "")
            yield from (module + alias.name for alias in node.names)
