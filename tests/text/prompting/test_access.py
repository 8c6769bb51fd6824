import pytest

from tagboard.errors import TagboardError
from tagboard.schema.language_models import LanguageModel
from tagboard.text.prompting.access import ENDPOINT_TOKENS, granted


@pytest.mark.parametrize(
    ("bindings", "message"),
    [
        (["http://localhost:1/v1"], "LABEL=URL"),
        (["mine=localhost:1"], "LABEL=URL"),
        (["mine=http://localhost:port"], "LABEL=URL"),
        (["mine=http://me:hunter2@localhost:1"], "Put the key in TAGBOARD_KEY_MINE"),
        (["my-own=http://localhost:1/v1?key=hunter2"], "Put the key in TAGBOARD_KEY_MY_OWN"),
        (["mine=http://localhost:1", "mine=http://localhost:2"], "two addresses"),
    ],
)
def test_a_bad_binding_is_explained_and_not_repeated(bindings, message):
    with pytest.raises(TagboardError, match=message) as raised:
        granted(bindings)
    assert "hunter2" not in str(raised.value)


def test_only_endpoints_have_a_limit_by_default():
    served, local = LanguageModel(model="any", endpoint="mine"), LanguageModel(model="org/name")
    access = granted("mine=http://localhost:1/v1/")
    assert access.endpoints == {"mine": "http://localhost:1/v1"}
    assert (access.budget(served).limit, access.budget(local).limit) == (ENDPOINT_TOKENS, None)


def test_a_manifest_cannot_name_an_address():
    with pytest.raises(ValueError, match="is a label"):
        LanguageModel(model="any", endpoint="http://localhost:1/v1")
