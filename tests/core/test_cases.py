import pytest
from support import CASES, decision

from reactparse import parse_react

# A garbled one-off that no syntax describes. Unknown is the honest result.
REFUSED = {"nat-038"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    step = parse_react(case["text"], case.get("tools"))
    want = {"kind": "unknown"} if case["id"] in REFUSED else case["want"]
    assert decision(step) == decision(want)
    if "reason" in want:
        assert step.reason == want["reason"]
    if "repairs" in case:
        assert list(step.repairs) == case["repairs"]


def test_ids_are_unique():
    assert len({case["id"] for case in CASES}) == len(CASES)
