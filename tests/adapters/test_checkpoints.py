from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_kbmem.adapters.stories import read_blocks, stories_in
from tests.bots import stories_file, story, write

HUB = {"checkpoint": "hub"}


def actions_of(folder, stories):
    path = write(folder, {"stories.yml": stories_file(*stories)}) / "stories.yml"
    return [
        [event.action_name for event in each.events if event.type_name == "action"]
        for each in stories_in(read_blocks(path, None))
    ]


def test_a_few_stories_around_a_checkpoint_give_every_pair(tmp_path):
    stories = [story(f"utter_a{n}", HUB) for n in range(3)] + [story(HUB, f"utter_b{n}") for n in range(4)]
    pairs = [[f"utter_a{a}", f"utter_b{b}"] for a in range(3) for b in range(4)]
    assert sorted(actions_of(tmp_path, stories)) == pairs


def test_a_loop_is_followed_once(tmp_path):
    stories = [story("utter_a", HUB), story(HUB, "utter_b", HUB), story(HUB, "utter_c")]
    expected = [["utter_a", *["utter_b"] * times, "utter_c"] for times in range(3)]
    assert sorted(actions_of(tmp_path, stories), key=len) == expected


@settings(max_examples=15, deadline=None, derandomize=True)
@given(into=st.sampled_from([1, 150, 1200]), loops=st.sampled_from([0, 400]), out=st.sampled_from([1, 1200]))
def test_many_stories_are_all_kept_and_do_not_multiply(tmp_path_factory, into, loops, out):
    stories = [story(f"utter_a{n}", HUB) for n in range(into)]
    stories += [story(HUB, f"utter_b{n}", HUB) for n in range(loops)]
    stories += [story(HUB, f"utter_c{n}") for n in range(out)]
    whole = actions_of(tmp_path_factory.mktemp("hub"), stories)
    assert len({action for each in whole for action in each}) == len(stories)
    assert len(whole) <= 4 * max(len(stories), 1000)
