"""Whether GitHub Pages is on, and where. A new repository's first push comes before anyone can turn it on."""

from tagboard.submission.ci.github_api import NotFound, call
from tagboard.submission.ci.job import summarise


def site_url() -> str:
    """Empty while there is no site to deploy to."""
    try:
        site = call("GET", "pages")
    except NotFound:
        site = {}
    if site.get("build_type") != "workflow":
        summarise("The site is not deployed. Under Settings, Pages, choose GitHub Actions, then start Score by hand.")
        return ""
    return site["html_url"].rstrip("/")
