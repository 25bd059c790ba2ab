"""However a reply is cut into chunks, the HTTP client makes the same of it."""

import random

import pytest
from relay import opens_in_reasoning, streamed, whole
from support import CASES, cut


@pytest.mark.parametrize("described", [False, True])
def test_every_case(described):
    rng = random.Random(described)
    for case in CASES:
        given = case, described, opens_in_reasoning(case)
        pieces = cut(case["text"], rng, rng.choice([2, 8, 40]))
        assert streamed(*given, pieces) == whole(*given), (case["id"], pieces)


def test_reasoning_that_a_lone_closer_shows_late_has_flowed_but_nothing_is_lost():
    case = {"text": "Hm.\n</think>\nIt is noon.", "want": {}}
    assert whole(case, False, None) == ("It is noon.", "Hm.", [])
    assert streamed(case, False, None, case["text"]) == ("Hm.\n\nIt is noon.", "Hm.", [])
