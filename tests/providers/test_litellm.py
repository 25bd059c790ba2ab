"""LiteLLM renames the reasons that it does not know to "stop"."""

from contextlib import suppress

import pytest
from chat_server import HALF_A_CALL, Reply
from smolagents import AgentGenerationError, LiteLLMModel, ToolCallingAgent, tool

from reactparse.adapters.smolagents import install


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize("reason", ["stop", "error", "abort", "network_error", "sensitive"])
def test_only_a_whole_call_runs(server, streaming, reason):
    run = server.run
    run.replies = [Reply({"content": HALF_A_CALL}, reason), "Final Answer: x"]
    model = LiteLLMModel("openai/any", api_base=server.options["base_url"], api_key="none")
    tools = [tool(f) for f in run.functions]
    agent = ToolCallingAgent(tools, model, stream_outputs=streaming, verbosity_level=-1)
    raises = streaming and reason in ("error", "abort")  # LiteLLM may do so itself
    with suppress(*[AgentGenerationError] * raises):
        assert install(agent).run("?") == "x"
    assert run.prompts and run.calls == [("tide", "Co")] * (reason == "stop")
