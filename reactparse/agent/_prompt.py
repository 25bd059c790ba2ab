"""The messages for the next call of the model: the prompt and the run so far, within budget."""

from collections.abc import Sequence

from ..prompts import Template
from ..prompts._examples import Example, as_messages
from ..prompts._form import describe_tools
from ._budget import TokenBudget
from ._events import BudgetError
from ._messages import Message, media_of
from ._transcript import Transcript
from ._trimming import Piece, Trimmer, measured, size_of


class Prompt:
    def __init__(
        self,
        template: Template,
        examples: Sequence[Example],
        budget: TokenBudget,
        transcript: Transcript,
    ) -> None:
        form, tools = transcript.form, transcript.form.parser.tools or ()
        self._template, self._form, self._budget = template, form, budget
        self._transcript, self._question = transcript, transcript.question
        self._fields = {
            "instructions": form.instructions(tools),
            "tools": describe_tools(tools),
            "tool_names": ", ".join(tool.name for tool in tools),
        }
        self._examples = as_messages(form, template.examples or ())
        self._context = measured(budget, transcript.context)
        self._history = [
            measured(budget, one["content"], one["role"]) for one in transcript.history
        ]
        self._standing = [piece for piece in self._history if piece.is_standing]
        self._steps: list[Piece] = []
        self._results: list[Piece] = []
        if examples:
            self._add_examples(examples, bool(tools))

    def _add_examples(self, examples: Sequence[Example], with_tools: bool) -> None:
        """Built-in ones give way to the budget: they may fill half of what the prompt leaves."""
        bare = self._fields["instructions"]
        heading = f"\n\n{self._form.wording['examples']}" if with_tools else ""
        budget = self._budget
        left = budget.total - budget.response - self._tokens(self._layout("", self._standing, []))
        spare = min(budget.system - self._system_tokens(), left // 2) - budget.count(heading)
        for example in examples:
            messages = as_messages(self._form, [example])
            if (spare := spare - self._tokens(messages)) < 0:
                return
            self._examples += messages
            self._fields["instructions"] = bare + heading

    def _system_tokens(self) -> int:
        return self._tokens(self._layout("", [], [])) - self._budget.count(self._question)

    def messages(self) -> tuple[list[Message], int]:
        """The messages and their tokens."""
        budget = self._budget
        for said, seen in self._transcript.exchanges(len(self._steps)):
            self._steps.append(measured(budget, said, "assistant"))
            self._results.append(measured(budget, "\n".join(seen), parts=seen))
        room = budget.total - budget.response
        fixed = self._tokens(self._layout("", self._standing, []))
        kept = budget.count(self._question) + sum(piece.tokens for piece in self._standing)
        asked = "the question and the system messages" if self._standing else "the question"
        for what, need, cap, name in (
            ("the instructions and examples", self._system_tokens(), budget.system, "system"),
            (asked, kept, budget.history, "history"),
            (f"the instructions and {asked}", fixed, room, "total - response"),
        ):
            if need > cap:
                raise BudgetError(
                    f"{what} take {need} tokens, but TokenBudget allows {cap} ({name})"
                )
        # Labels and notes cost a little beyond the pieces, so measure, and tighten if need be.
        spare = room - fixed
        while True:
            messages = self._trimmed(spare, budget.history - kept)
            tokens = self._tokens(messages)
            if tokens <= room:
                return messages, tokens
            if spare <= 0:
                raise BudgetError(
                    f"the latest step does not fit in the {room} tokens of TokenBudget"
                )
            spare -= tokens - room

    def _tokens(self, messages: list[Message]) -> int:
        return sum(size_of(self._budget, message["content"]) for message in messages)

    def _trimmed(self, spare: int, history_cap: int) -> list[Message]:
        history = [piece for piece in self._history if not piece.is_standing]
        steps, results = list(self._steps), list(self._results)
        left = Trimmer(self._budget, spare, history_cap, self._context, history, steps, results)
        left.trim(self._form.labels["observation"])
        note = f"[{left.dropped} earlier messages or steps were left out]\n" if left.dropped else ""
        run = [piece for pair in zip(left.steps, left.results, strict=True) for piece in pair]
        return self._layout(note + left.context.text, self._with_standing(left.history), run)

    def _with_standing(self, latest: list[Piece]) -> list[Piece]:
        """The system messages, in their places among the latest of the other messages."""
        left, merged = list(latest), []
        for piece in reversed(self._history):
            if piece.is_standing:
                merged.append(piece)
            elif left:
                merged.append(left.pop())
        return merged[::-1]

    def _layout(self, context: str, history: list[Piece], run: list[Piece]) -> list[Message]:
        form, text = self._form, self._template.text
        background = (
            f"{form.wording['context']}\n{context}\n\n"
            if context and "{context}" not in text
            else ""
        )
        fields = {**self._fields, "context": context, "input": self._question}
        media = []
        if "{chat_history}" in text:
            media = [part for piece in history for part in media_of(piece.content)]
            fields["chat_history"] = "\n".join(f"{piece.role}: {piece.text}" for piece in history)
            history = []
        if "{agent_scratchpad}" in text:
            thought = form.line("thought", "")
            pad = (f"{p.text}\n" if p.role == "assistant" else f"{p.text}\n{thought} " for p in run)
            fields["agent_scratchpad"], run = "".join(pad), []
        prompt = self._template.format(**fields)
        if "{input}" in text:
            system, asked = [], background + prompt
        else:
            system = [{"role": "system", "content": prompt}]
            asked = background + form.line("question", self._question)
        content = [*media, {"type": "text", "text": asked}] if media else asked
        turns = (*history, Piece(content, 0), *run)
        return [
            *system,
            *map(dict, self._examples),
            *({"role": p.role, "content": p.content} for p in turns),
        ]
