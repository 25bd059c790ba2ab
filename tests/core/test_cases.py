import pytest
from support import CASES, decision, read_case

from reactparse import Unknown

# Garbled one-offs that no syntax describes. Unknown is the honest result.
REFUSED = {
    *("nat-038", "tool-name-fence", "r3-003", "r3-005", "r3-007", "r3-013", "r3-019", "r3-027"),
    *("r3-031", "r3-032", "r3-033", "r3-064", "r3-065"),
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    step = read_case(case)
    if case.get("guess") or (case.get("doubt") and step.guessed):
        best = read_case(case, strict=False)
        if best.kind != "unknown":
            assert (step.reason, step.repairs, best.guessed) == ("needs_guess", best.repairs, True)
        if case["want"]["kind"] != "no_call" and case["id"] not in REFUSED:
            step = best
    want = {"kind": "unknown"} if case["id"] in REFUSED else case["want"]
    if case.get("doubt") and (isinstance(step, Unknown) or step.guessed):
        return
    if want["kind"] == "no_call":
        assert step.kind != "action"
    else:
        assert decision(step, case.get("compare", "input")) == decision(want)
    if "reason" in want:
        assert step.reason == want["reason"]
    if "repairs" in case:
        assert list(step.repairs) == case["repairs"]
    if "thought" in case:
        assert step.thought == case["thought"]


def test_ids_are_unique():
    assert len({case["id"] for case in CASES}) == len(CASES)


def test_a_failed_call_is_never_an_answer():
    calls = [case for case in CASES if case["want"]["kind"] == "action" and not case.get("doubt")]
    for case in calls:
        assert read_case(case, plain_text="final").kind != "final", case["id"]
