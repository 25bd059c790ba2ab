from enum import Enum
from types import SimpleNamespace

import pytest

from reactparse.adapters._replies.endings import StreamWatch, was_cut_off

FinishReason = Enum("FinishReason", "STOP MAX_TOKENS")
OPENAI_STYLE = (
    "length abort error repetition model_length content_filter insufficient_system_resource"
)


@pytest.mark.parametrize(
    "report",
    [
        *({"finish_reason": reason} for reason in OPENAI_STYLE.split()),
        {"finish_reason": "a_reason_of_tomorrow"},
        {"finish_reason": "lengthlength"},
        {"finish_reason": "stop", "provider_specific_fields": {"native_finish_reason": "error"}},
        {"stop_reason": "refusal"},
        {"stop_reason": "model_context_window_exceeded"},
        {"delta": {"stop_reason": "max_tokens"}},
        {"stopReason": "max_tokens"},
        {"done_reason": "length", "response": "text"},
        {"status": "incomplete"},
        {"response": {"status": "incomplete"}},
        {"candidates": [{"finish_reason": FinishReason.MAX_TOKENS}]},
        SimpleNamespace(choices=[SimpleNamespace(finish_reason="length")]),
    ],
    ids=str,
)
def test_ways_to_say_cut_off(report):
    assert was_cut_off(report)


@pytest.mark.parametrize(
    "report",
    [
        None,
        "text",
        {"choices": []},
        {"finish_reason": "stop", "stop_reason": 128001},
        {"finish_reason": FinishReason.STOP},
        {"finish_reason": "stop", "stop_reason": "\nObservation:"},
        {"finish_reason": "stopstop"},
        {"finish_reason": "null"},
        {"response": {"status": "in_progress"}},
        {"stop_reason": "end_turn"},
        {"status": "completed"},
    ],
    ids=str,
)
def test_other_reports(report):
    assert not was_cut_off(report)


@pytest.mark.parametrize(
    ("body", "cut_off"),
    [(b"data: {}\n\ndata: [DONE]\n\n", False), (b'data: {"a": "data: [DONE]"}\n\n', True)],
)
def test_the_end_mark_bytewise(body, cut_off):
    http = SimpleNamespace(iter_bytes=lambda: (bytes([byte]) for byte in body), aiter_bytes=None)
    watch = StreamWatch(SimpleNamespace(response=http))
    assert (b"".join(http.iter_bytes()), watch.cut_off) == (body, cut_off)
