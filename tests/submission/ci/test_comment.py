import pytest
from markdown_it import MarkdownIt

from support.github import BOT, github_api
from tagboard.submission.ci.comment import MARKER, comment
from tagboard.submission.ci.job import quoted


@pytest.fixture
def post(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def post(comments, previewed="abc", conclusion="success"):
        with github_api(tmp_path, previewed, "abc", comments, conclusion) as variables:
            for name, value in (variables | {"GITHUB_TOKEN": "token"}).items():
                monkeypatch.setenv(name, value)
            comment(tmp_path / "artifact")
        return comments

    return post


def test_one_comment_is_kept_up_to_date_and_nobody_elses_is_touched(post):
    others = [{"user": {"login": "someone"}, "body": MARKER}] * 120 + [{"user": BOT, "body": "Another bot's"}]
    comments = post(list(others), conclusion="failure")
    assert "did not pass" in comments[-1]["body"]
    assert post(comments)[:-1] == others
    assert "abc passed" in comments[-1]["body"]


def test_a_preview_of_another_commit_is_not_posted(post):
    assert post([], previewed="older") == []


def test_nothing_of_an_invalid_artifact_reaches_the_comment(post, tmp_path):
    (tmp_path / "artifact").mkdir()
    (tmp_path / "artifact/link.json").write_text('{"@everyone click here": 1}')
    body = post([])[0]["body"]
    assert "not valid" in body
    assert "everyone" not in body


def test_an_entrys_words_stay_in_their_code_block():
    html = MarkdownIt().render(quoted("````\n# Title <b>\n```"))
    assert html == '<pre><code class="language-text">````\n# Title &lt;b&gt;\n```\n</code></pre>\n'


def test_a_long_failure_keeps_its_first_and_last_words():
    block = quoted(f"`fit` failed:\n{'.' * 2**20}\nValueError")
    assert block.startswith("```text\n`fit` failed:")
    assert block.endswith("ValueError\n```")
    assert len(block) < 13_000
