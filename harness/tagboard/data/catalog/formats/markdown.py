"""Links in Markdown, for sources that use little else of it."""

import re

_LINK = re.compile(r"!?\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\((?:https?:|/)(?:[^()\s]|\([^()\s]*\))*\)")


def without_link_targets(text: str) -> str:
    """A link's words stay. `f[i](x)` is no link."""
    return _LINK.sub(r"\1", text)
