"""A parser's tools: finding one by name, and fitting a call to it."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..results.repairs import Repairs
from ..results.steps import Call
from ..text.patterns import WORD_BREAK
from .defining.definitions import Tool, as_tool
from .fitting.convert import Arguments
from .fitting.fit import fit_arguments, try_building
from .parameters import Parameters


def _folded_name(name: str) -> str:
    """A dot counts only between two words, so that a sentence's full stop is not folded away."""
    name = name.casefold()
    return WORD_BREAK.sub("", name[:-1].replace(".", "") + name[-1:])


class Toolbox:
    def __init__(self, tools: Iterable[Any], max_depth: int) -> None:
        if isinstance(tools, (str, bytes, Mapping)) or not isinstance(tools, Iterable):
            raise TypeError(f"tools must be a list, not {type(tools).__name__}: write tools=[...]")
        self._max_depth = max_depth
        self.by_name: dict[str, Tool] = {}
        self._prepared: dict[str, Parameters] = {}  # each on its tool's first call
        self._folded: dict[str, str | None] = {}  # None where two tools fold alike
        for tool in map(as_tool, tools):
            if self.by_name.setdefault(tool.name, tool) != tool:
                raise ValueError(f"two tools are named {tool.name!r}: rename one")
            key = _folded_name(tool.name)
            self._folded[key] = tool.name if self._folded.get(key, tool.name) == tool.name else None

    def find(self, name: str) -> str | None:
        """The listed name that differs from this only in case, or in what parts its words."""
        if name in self.by_name:
            return name
        return self._folded.get(_folded_name(name))

    def parameters(self, tool: str) -> Parameters | None:
        """None for a tool that has no schema, or is not listed."""
        if tool not in self._prepared:
            listed = self.by_name.get(tool)
            if not listed or listed.parameters is None:
                return None
            self._prepared[tool] = Parameters(tool, listed.parameters, listed._builder)
        return self._prepared[tool]

    def has_parameter(self, tool: str, name: str) -> bool:
        parameters = self.parameters(tool)
        return parameters is not None and name in parameters.names

    def missing_string(self, tool: str, given: Arguments) -> str | None:
        """The one required parameter that `given` lacks, if that takes a string."""
        if not (parameters := self.parameters(tool)):
            return None
        in_order = [name for place, name in enumerate(parameters.known) if place in given]
        missing = [name for name in parameters.required if name not in (*given, *in_order)]
        only = parameters.known.get(missing[0]) if len(missing) == 1 else None
        return missing[0] if only and str in only.kinds else None

    def fit(self, call: Call, written: Arguments | None, repairs: Repairs) -> None:
        """Set `call.arguments`, or refuse them."""
        if parameters := self._prepared.get(call.tool) or self.parameters(call.tool):
            arguments = fit_arguments(parameters, call, written, repairs, self._max_depth)
            if parameters.builder:
                try_building(parameters, parameters.builder, arguments)
            call.arguments = arguments
