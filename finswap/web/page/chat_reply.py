"""What the server tells the chat tab. Each *update* is a dict with some of these keys:

messages    the HTML to show
turns       the conversation from now on; without it, the browser keeps the turns that it has
phase       the tab's `Phase`
note        a sentence to show above the message box
"""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

from engine.catalog import Entry
from engine.core.errors import FinSwapError
from engine.core.inputs import parse_messages
from engine.service import Service
from finswap.pacing import paced
from finswap.sums.chat import stream
from finswap.web.events import Json
from finswap.web.page.conversation import Conversation, Turn
from finswap.web.page.phase import Phase
from finswap.web.page.settings import checked_options
from finswap.web.page.transcript import message, turn_of


@dataclass(frozen=True)
class Question:
    conversation: object  # as the browser stores it
    model: str | None
    settings: list[object]  # the values of `add_settings`
    text: str | None = None  # None asks the last message again
    replaces: int | None = None  # the turn that was edited
    calculate: bool = True


def transcript(stored: object) -> Json:
    """The update that shows a stored conversation."""
    try:
        return {"messages": _messages(Conversation.read(stored))}
    except FinSwapError as error:
        return {"messages": [], "phase": Phase.FAILED, "note": str(error)}


def refused(question: Question, error: FinSwapError) -> Json:
    """The update that leaves the conversation as it was, and says why."""
    return transcript(question.conversation) | {"phase": Phase.FAILED, "note": str(error)}


class ChatReply:
    """The reply to a question. A wrong message or setting is refused here, before any update."""

    def __init__(self, service: Service, entry: Entry | None, question: Question) -> None:
        self._service, self._question = service, question
        self._options = checked_options(*question.settings)
        self._options["calculate"] = question.calculate
        if entry and entry.prompt.single_turn:
            self._options["system"] = None  # a style meant for chat would undo a task's prompt
        chat = Conversation.read(question.conversation)
        text, self._replaces_a_reply = question.text, False
        if text is None:
            self._replaces_a_reply = any(turn.text for turn in chat.turns[-1:])
            text = chat.rewind()
        elif question.replaces is not None:
            chat.rewind(question.replaces)
        parse_messages(text)
        chat.turns.append(Turn(role="user", text=text))
        self._prompt = chat.messages()
        self._earlier, self._shown = chat.stored()["turns"], _messages(chat)
        self._turn = Turn(role="assistant", title=entry.title if entry else None)

    def write(self) -> Generator[Json]:
        """Updates, from the start of the reply. Pass what this raises to `failed`."""
        replies = stream(self._service, self._prompt, self._question.model, self._options)
        with closing(paced(replies)) as steps:
            for reply in steps:
                self._turn = turn_of(self._service.catalog, reply)
                yield self._update(Phase.IDLE if reply.finish_reason else Phase.RUNNING)

    def failed(self, error: FinSwapError) -> Json:
        if self._old_reply_stands():
            return refused(self._question, error)
        self._turn = self._turn.model_copy(update={"error": str(error)})
        return self._update(Phase.FAILED)

    def _old_reply_stands(self) -> bool:
        """A retry that fails or is stopped before its first word must not cost the reply."""
        return self._replaces_a_reply and not self._turn.text

    def _update(self, phase: Phase) -> Json:
        live = phase is Phase.RUNNING
        messages = [*self._shown, message(self._turn, len(self._shown), live)]
        update: Json = {"phase": phase, "messages": messages}
        if not (live and self._old_reply_stands()):
            update["turns"] = [*self._earlier, self._turn.model_dump(exclude_none=True)]
        return update


def _messages(conversation: Conversation) -> list[Json]:
    return [message(turn, index) for index, turn in enumerate(conversation.turns)]
