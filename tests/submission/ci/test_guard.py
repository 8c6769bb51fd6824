import shutil

import pytest

from support.github import commit, git
from support.planted import write_entry
from tagboard.errors import TagboardError
from tagboard.submission.ci.guard import Changes, guard

ALICE, BOB = 'maintainers = ["Alice"]', 'maintainers = ["bob"]'


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    """submissions/ on a branch of Alice's. On main are her entry, Bob's, and a built-in one."""
    monkeypatch.chdir(tmp_path)
    git(tmp_path, "init", "--initial-branch", "main")
    for name, top in (("hers", ALICE), ("his", BOB), ("built-in", "")):
        write_entry(tmp_path / "submissions", name, top=top)
    commit(tmp_path)
    git(tmp_path, "switch", "--create", "entry")
    return tmp_path / "submissions"


def add(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_an_author_may_add_and_withdraw_their_own(shelf):
    write_entry(shelf, "new", top=ALICE)
    shutil.rmtree(shelf / "hers")
    commit(shelf.parent)
    assert guard("main", "alice") == Changes(["new"], ["hers"])


def test_an_author_may_hand_an_entry_over(shelf):
    write_entry(shelf, "hers", top=BOB)
    commit(shelf.parent)
    assert guard("main", "alice") == Changes(["hers"], [])


BREACHES = {
    "another's entry": (lambda shelf: add(shelf / "his/model.py"), "Only bob may change"),
    "making oneself its maintainer": (lambda shelf: write_entry(shelf, "his", top=ALICE), "Only bob may change"),
    "withdrawing another's": (lambda shelf: shutil.rmtree(shelf / "his"), "Only bob may change or withdraw"),
    "renaming another's": (lambda shelf: (shelf / "his").rename(shelf / "mine"), "Only bob may change"),
    "a built-in entry": (lambda shelf: add(shelf / "built-in/more.py"), "Only the repository's maintainers"),
    "a workflow": (lambda shelf: add(shelf.parent / ".github/workflows/x.yml"), "pull request of their own"),
    "a result": (lambda shelf: add(shelf.parent / "leaderboard/results/hers/x.json"), "never come from a contributor"),
    "a loose file": (lambda shelf: add(shelf / "conftest.py"), "not inside an entry's folder"),
    "a link": (lambda shelf: (shelf / "hers/data").symlink_to("../his/model.py"), "symbolic link"),
    "a linked folder": (lambda shelf: (shelf / "new").symlink_to("his"), "not inside an entry's folder"),
    "a hidden file": (lambda shelf: add(shelf / "hers/.weights/x"), "hidden or compiled"),
    "no maintainer": (lambda shelf: write_entry(shelf, "new"), r'needs `maintainers = \["alice"\]`'),
    "in another's name": (lambda shelf: write_entry(shelf, "new", top=BOB), "needs `maintainers"),
    "an ablation's name": (lambda shelf: write_entry(shelf, "his-text-only", top=ALICE), "kept for ablations"),
    "no revision": (lambda shelf: write_entry(shelf, top=ALICE + '\n[downloads.x]\nmodel = "a/b"'), "`revision`"),
    "no manifest": (lambda shelf: add(shelf / "new/model.py"), "has no submission.toml"),
    "too large": (lambda shelf: add(shelf / "hers/table", "x" * 21 * 2**20), "over an entry's limit"),
    "too many": (lambda shelf: [write_entry(shelf, f"e{n}", top=ALICE) for n in range(11)], "may change 10"),
}


@pytest.mark.parametrize(("change", "message"), BREACHES.values(), ids=BREACHES)
def test_a_breach_is_refused(shelf, change, message):
    change(shelf)
    commit(shelf.parent)
    with pytest.raises(TagboardError, match=message):
        guard("main", "alice")


def test_a_name_that_was_taken_since_the_branch_began_is_not_new(shelf):
    for branch, top in (("main", BOB), ("entry", ALICE)):
        git(shelf.parent, "switch", branch)
        write_entry(shelf, "new", top=top)
        commit(shelf.parent)
    with pytest.raises(TagboardError, match="Only bob"):
        guard("main", "alice")


def test_whoever_can_write_to_the_repository_may_change_anything(shelf):
    add(shelf / "built-in/more.py")
    add(shelf.parent / "README.md")
    commit(shelf.parent)
    assert guard("main", "alice", trusted=True) == Changes(["built-in"], [])


NO_LONGER_A_HALF = {
    "withdrawn": lambda shelf: shutil.rmtree(shelf / "hers"),
    "without the task": lambda shelf: write_entry(shelf, "hers", tasks=["link"], top=ALICE),
}


@pytest.mark.parametrize("change", NO_LONGER_A_HALF.values(), ids=NO_LONGER_A_HALF)
def test_a_half_of_another_entry_stays_until_that_lets_go(shelf, change):
    halves = '\n[ablations]\ngraph = "hers"\ntext = "sbert"\n[encoders.text]\nmodel = "a/b"'
    write_entry(shelf, "his", modality="fusion", top=BOB + halves)
    base = commit(shelf.parent)
    change(shelf)
    broken = commit(shelf.parent)
    for trusted in (False, True):
        with pytest.raises(TagboardError, match="submissions/his is compared with hers"):
            guard(base, "alice", trusted=trusted)
    write_entry(shelf, "new", top=ALICE)
    commit(shelf.parent)
    assert guard(broken, "alice").entries == ["new"]  # if it was merged all the same, it is not the next one's fault
