"""What a release let scripts use still works. tests/released/ has each one's facts, which never change."""

import inspect
import re

import numpy as np
import pytest
from support.surface import facts

from puppetry import effects
from puppetry.video_puppetry.film.part import Part, RestTransform
from puppetry.video_puppetry.film.scene_data import SceneData

# As docs/writing-effects.md gives them, each method with its leading arguments.
MEMBERS = {
    "film": "times view camera shown(puppet) present(puppet) middle(puppet) bottom(key) outline(key) "
    "world(key) loudness(puppet) mouth_shapes(puppet) add(name,sprite,parent,depth) "
    "wear(puppet,drawing,when) play(sound,when)",
    "memory": "steps kept before(name,values) change(name,values) total(name,values) onsets(name,when) "
    "hold(name,values,when) lately(name,when,seconds) ease(name,values,half_life)",
    "part": "place turn scale_x scale_z visible",
    "stage": "CUE PLACE FACE MOVE DRESS LIGHT",
}


def test_every_released_operator_argument_property_and_flag_is_still_there(scene, root):
    releases = sorted((root / "tests/released").glob("*.txt"))
    assert releases
    for release in releases:
        assert sorted(set(release.read_text("utf-8").splitlines()) - facts()) == []


def test_every_name_in_the_scripting_page_s_tables_exists(scene, root):
    page = (root / "docs/scripting.md").read_text("utf-8")
    known = set(re.findall(r"[\w-]+", " ".join(facts())))
    flags = set(re.findall(r"--[a-z][a-z-]+", page))
    rows = [line for line in page[page.index("## Operators") :].splitlines() if line.startswith("|")]
    names = {name for row in rows for name in re.findall(r"`(?:\w+\.)*(\w+)(?:=[^`]*)?`", row)}
    assert len(names) > 150
    assert (flags | names) - known == {"PanAndZoom"}  # which is a value of add_effect's `kind`


@pytest.mark.parametrize("owner", MEMBERS)
def test_what_an_effect_is_given_has_its_documented_members(owner):
    thing = {
        "film": effects.Film(SceneData({}, 24, 8 + 6j), np.zeros(1), {}),
        "memory": effects.Memory(),
        "part": Part.at(RestTransform(), 1),
        "stage": effects.Stage,
    }[owner]
    for member in MEMBERS[owner].split():
        name, *arguments = re.findall(r"\w+", member)
        value = getattr(thing, name)
        if arguments:
            assert list(inspect.signature(value).parameters)[: len(arguments)] == arguments
