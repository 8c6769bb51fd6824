import pytest

from tagboard.files import built_once, is_whole


def write(folder):
    (folder / "inner").mkdir(exist_ok=True)
    (folder / "inner/file").write_text("nested")
    (folder / "top").write_text("whole")


@pytest.mark.parametrize(("name", "content"), [("top", "wrong"), ("inner/file", "cut"), ("extra", "")])
def test_a_changed_folder_is_built_again(tmp_path, name, content):
    folder = built_once(tmp_path / "cached", write)
    built_once(folder, lambda _: pytest.fail("it was whole"))
    (folder / name).write_text(content)
    assert not is_whole(folder)
    assert is_whole(built_once(folder, write))
    assert (folder / "top").read_text() == "whole"


@pytest.mark.parametrize("resumes", [False, True])
def test_only_a_build_that_resumes_finds_an_interrupted_one(tmp_path, resumes):
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        built_once(tmp_path / "cached", interrupted, resumes=resumes)
    assert not (tmp_path / "cached").exists()
    assert (built_once(tmp_path / "cached", write, resumes=resumes) / "half").exists() == resumes
