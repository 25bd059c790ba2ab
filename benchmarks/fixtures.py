"""The tagged replies inside the installed canitoolcall package, as cases."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from corpus import Case

# A model's format is that of the first of these that stands in its name.
FORMATS = {
    "DeepSeek-V3-": "deepseek-v3",
    "DeepSeek-V3.1": "deepseek-v3.1",
    "DeepSeek-V3.2": "deepseek-v3.2",
    "DeepSeek-V4.1": "deepseek-v4.1",
    "DeepSeek-V4": "deepseek-v4",
    "gemma-4": "gemma4",
    "GLM-4.5": "glm-4.5",
    "GLM": "glm",
    "gpt-oss": "harmony",
    "Kimi-K2": "kimi-k2",
    "Kimi-K3": "kimi-k3",
    "Llama-3": "llama3",
    "Llama-4": "pythonic",
    "Mistral-7B": "mistral-v3",
    "mistralai/": "mistral",
    "Qwen3-Coder": "qwen3-coder",
    "Qwen3.": "qwen3-coder",
    "Qwen3": "hermes",
}


def records(family: str = "*") -> list[dict[str, Any]]:
    """The fixtures of one family's folder or of all. "prompt" is the text just before the reply."""
    folder = Path(str(files("canitoolcall")), "_data", "fixtures")
    found = []
    for file in sorted(folder.glob(f"{family}/*.jsonl")):
        models = json.loads(file.with_name("family.json").read_bytes())["reference_models"]
        prompts = {model["repo"]: model.get("default_generation_prompt") for model in models}
        for record in map(json.loads, filter(bytes.strip, file.read_bytes().splitlines())):
            prompt = record.get("generation_prompt", prompts.get(record["models"][0]))
            found.append({**record, "prompt": prompt or ""})
    return found


def load(family: str = "*") -> list[Case]:
    """The fixtures that hold calls. They also have a model, a format and a prompt."""
    return [_case(r) for r in records(family) if r.get("expected", {}).get("tool_calls")]


def _case(record: dict[str, Any]) -> Case:
    calls = [{"tool": c["name"], "input": c["arguments"]} for c in record["expected"]["tool_calls"]]
    return {
        "id": record["id"],
        "text": record["raw_output"],
        "tools": record["tools"],
        "want": {"kind": "action", "calls": calls},
        "compare": "arguments",
        "model": record["models"][0],
        "format": next(name for part, name in FORMATS.items() if part in record["models"][0]),
        "prompt": record["prompt"],
    }
