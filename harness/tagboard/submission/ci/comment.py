"""Posts a preview as one comment that keeps itself up to date.

This runs with the right to write, on an artifact that a stranger made. So the comment holds nothing of the artifact
but validated factsheets, and the pull request is found by the commit that GitHub reports.
"""

import json
from pathlib import Path
from typing import Any

from tagboard.errors import TagboardError
from tagboard.progress import say
from tagboard.results.factsheets import find_factsheets
from tagboard.submission.ci.checkout import results_in
from tagboard.submission.ci.github_api import BOT, call, listed, variable
from tagboard.submission.ci.preview import HEADING, standing_of

MARKER = "<!-- tagboard-preview -->"
_MAX_TABLE_CHARACTERS = 60_000  # a comment holds 65,536
_MAX_FACTSHEETS = 200


def comment(artifact: Path) -> None:
    run = json.loads(Path(variable("GITHUB_EVENT_PATH")).read_bytes())["workflow_run"]
    branch = f"{run['head_repository']['owner']['login']}:{run['head_branch']}"
    pulls = [pull for pull in listed("pulls", state="open", head=branch) if pull["head"]["sha"] == run["head_sha"]]
    if not pulls:
        say("No open pull request is at the previewed commit, so there is nothing to post.")
    for pull in pulls:
        comments, body = f"issues/{pull['number']}/comments", {"body": _body(run, artifact)}
        ours = (each for each in listed(comments) if each["user"]["login"] == BOT and each["body"].startswith(MARKER))
        if earlier := next(ours, None):
            call("PATCH", f"issues/comments/{earlier['id']}", json=body)
        else:
            call("POST", comments, json=body)
        say(f"Posted the preview on pull request {pull['number']}.")


def _body(run: dict[str, Any], artifact: Path) -> str:
    verdict = "passed" if run["conclusion"] == "success" else "**did not pass**"
    ending = f"The preview of {run['head_sha'][:7]} {verdict}. [The job's summary]({run['html_url']}) has the details."
    return "\n\n".join([MARKER, HEADING, _tables(artifact), ending])


def _tables(artifact: Path) -> str:
    try:
        if artifact.is_dir() and len(find_factsheets([artifact])) > _MAX_FACTSHEETS:
            return "There are too many factsheets for a comment."
        tables = standing_of(results_in(artifact))
    except TagboardError as error:
        say(str(error))
        return "The preview's factsheets are not valid, so no scores are shown."
    return "The tables are too long for a comment." if len(tables) > _MAX_TABLE_CHARACTERS else tables or "No scores."
