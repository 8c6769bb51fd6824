import pytest

from tagboard.errors import TagboardError
from tagboard.schema.entries import find_entry
from tagboard.schema.factsheet import ScoredEntry
from tagboard.schema.variants import parse_choices


def test_values_are_toml_or_else_strings():
    options = ["a=1,2.5,true,False,gcn", 'b=[1, 2],"x,y","3"', "a=1e-3", "c = nan"]
    assert parse_choices(options) == {"a": [1, 2.5, True, False, "gcn", 0.001], "b": [[1, 2], "x,y", "3"], "c": ["nan"]}


@pytest.mark.parametrize("option", ["hidden", "hidden=", "hidden=1,,2"])
def test_a_missing_value_is_explained(option):
    with pytest.raises(TagboardError, match="KEY=V1,V2"):
        parse_choices([option])


@pytest.mark.parametrize("value", [64, 1e-5, True, "true", "../../x", "a,b=c@d ~", "", [1, "a"], {"k": [1]}, "é"])
def test_a_variants_name_is_one_folder_and_finds_it_again(value):
    variant = find_entry("gcn").variant({"z": 1, "hidden": value})
    assert variant.name.startswith("gcn@hidden=") and "/" not in variant.name
    assert ScoredEntry.model_validate(variant.manifest.model_dump()) == find_entry(variant.name).manifest
    assert variant.manifest.link.params_for("arxiv-titles")["hidden"] == value


def test_a_variant_has_its_own_halves():
    half = find_entry("linkboost@trees=5").ablation("graph")
    assert (half.name, half.manifest.link.params["trees"]) == ("linkboost-graph-only@trees=5", 5)
    assert find_entry(half.name) == half
