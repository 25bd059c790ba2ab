"""The messages for the next call of the model: the prompt and the run so far, within budget."""

from collections.abc import Sequence
from dataclasses import dataclass

from .._core.tools.defining.definitions import Tool
from ..prompts import Template
from ..prompts._examples import Example, as_messages
from ..prompts._format import describe_tools
from ._budget import TokenBudget, share_out
from ._events import BudgetError
from ._messages import Content, Message, text_and_media
from ._transcript import Transcript

_FRAMING = 4  # the tokens that a chat template adds to each message
_MEDIA = 1_000  # the tokens assumed for an image, or another part that is not text


@dataclass(slots=True)
class _Piece:
    content: Content
    tokens: int
    role: str = "user"
    parts: Sequence[str] = ()  # the results of parallel calls, which are shortened each alone

    @property
    def text(self) -> str:
        return text_and_media(self.content)[0]

    @property
    def is_standing(self) -> bool:
        """Whether it gives orders, which hold however old they are."""
        return self.role in ("system", "developer")


class Prompt:
    def __init__(
        self,
        template: Template,
        tools: Sequence[Tool],
        examples: Sequence[Example],
        budget: TokenBudget,
        transcript: Transcript,
    ) -> None:
        form = transcript.form
        self._template, self._form, self._budget = template, form, budget
        self._transcript, self._question = transcript, transcript.question
        self._fields = {
            "instructions": form.instructions(tools),
            "tools": describe_tools(tools),
            "tool_names": ", ".join(tool.name for tool in tools),
        }
        self._examples = as_messages(form, template.examples or ())
        self._context = self._piece(transcript.context)
        self._history = [self._piece(one["content"], one["role"]) for one in transcript.history]
        self._standing = [piece for piece in self._history if piece.is_standing]
        self._steps: list[tuple[_Piece, _Piece]] = []
        if examples:
            self._add_examples(examples, bool(tools))

    def _add_examples(self, examples: Sequence[Example], with_tools: bool) -> None:
        """Built-in ones give way to the budget: they may fill half of what the prompt leaves."""
        bare = self._fields["instructions"]
        heading = f"\n\n{self._form.wording.examples}" if with_tools else ""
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

    def _piece(self, content: Content, role: str = "user", parts: Sequence[str] = ()) -> _Piece:
        return _Piece(content, self._size(content) if content else 0, role, parts)

    def _size(self, content: Content) -> int:
        text, media = text_and_media(content)
        return self._budget.count(text) + _MEDIA * len(media) + _FRAMING

    def messages(self) -> tuple[list[Message], int]:
        """The messages and their tokens."""
        for said, seen in self._transcript.exchanges(len(self._steps)):
            results = self._piece("\n".join(seen), parts=seen)
            self._steps.append((self._piece(said, "assistant"), results))
        budget = self._budget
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
            messages = self._layout(*self._fitted(spare, budget.history - kept))
            tokens = self._tokens(messages)
            if tokens <= room:
                return messages, tokens
            if spare <= 0:
                raise BudgetError(
                    f"the latest step does not fit in the {room} tokens of TokenBudget"
                )
            spare -= tokens - room

    def _tokens(self, messages: list[Message]) -> int:
        return sum(self._size(message["content"]) for message in messages)

    def _fitted(self, spare: int, history_cap: int) -> tuple[str, list[_Piece], list[_Piece]]:
        """Old observations give way first, then old messages, then all that is left."""
        history = [piece for piece in self._history if not piece.is_standing]
        steps = [step for step, _ in self._steps]
        results = [result for _, result in self._steps]
        context = [self._context]

        def spoken() -> int:
            return sum(piece.tokens for piece in (*history, *steps))

        def excess() -> int:
            held = sum(piece.tokens for piece in (*context, *results))
            return max(held - self._budget.context, held + min(spoken(), history_cap) - spare)

        def trim(pieces: list[_Piece], place: int, tokens: int) -> None:
            piece = pieces[place]
            if tokens > 0 and piece.text:
                short = share_out(
                    piece.parts or [piece.text],
                    piece.tokens - _FRAMING - tokens,
                    self._budget.count,
                )
                pieces[place] = self._piece(short, piece.role)

        for place in range(len(results) - 1):
            trim(results, place, excess())
        # What was said keeps at least half of the room when a long text competes for it.
        history_cap = min(history_cap, max(spare // 2, spoken() - max(excess(), 0)))
        label = self._form.labels["observation"]
        for place, piece in enumerate(history):
            if isinstance(piece.content, str) and piece.content.startswith(label):
                trim(history, place, spoken() - history_cap)
        dropped = 0
        while spoken() > history_cap and (history or len(steps) > 1):
            dropped += 1
            if history:
                del history[0]
            else:
                del steps[0], results[0]
        while dropped and history and history[0].role == "assistant":
            dropped += 1
            del history[0]
        if steps:
            trim(steps, -1, spoken() - history_cap)
        if results:  # the context and the latest result share what is left
            over, pair = excess(), context[0].tokens + results[-1].tokens
            trim(results, -1, min(over, results[-1].tokens - (pair - over) // 2))
        trim(context, 0, excess())
        note = f"[{dropped} earlier messages or steps were left out]\n" if dropped else ""
        return (
            note + context[0].text,
            self._with_standing(history),
            [p for pair in zip(steps, results, strict=True) for p in pair],
        )

    def _with_standing(self, latest: list[_Piece]) -> list[_Piece]:
        """The system messages, in their places among the latest of the other messages."""
        left, merged = list(latest), []
        for piece in reversed(self._history):
            if piece.is_standing:
                merged.append(piece)
            elif left:
                merged.append(left.pop())
        return merged[::-1]

    def _layout(self, context: str, history: list[_Piece], run: list[_Piece]) -> list[Message]:
        form, text = self._form, self._template.text
        background = (
            f"{form.wording.context}\n{context}\n\n" if context and "{context}" not in text else ""
        )
        fields = {**self._fields, "context": context, "input": self._question}
        media = []
        if "{chat_history}" in text:
            media = [part for piece in history for part in text_and_media(piece.content)[1]]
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
        turns = (*history, _Piece(content, 0), *run)
        return [
            *system,
            *map(dict, self._examples),
            *({"role": p.role, "content": p.content} for p in turns),
        ]
