"""The chat tab. The browser keeps the conversation and sends it with each action."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import gradio as gr

from engine.core.errors import FinSwapError
from engine.core.inputs import parse_messages
from engine.service import Service
from finswap.pacing import paced
from finswap.web.events import QUIET, STREAMING, Json, as_options, refusals
from finswap.web.page.conversation import Conversation, Turn
from finswap.web.page.picker import ModelPicker
from finswap.web.page.settings import add_settings
from finswap.web.page.transcript import message, turn_of

Updates = dict[Any, Any]


class ChatTab:
    def __init__(self, service: Service, blocks: gr.Blocks) -> None:
        self._service = service
        # The secret is fixed so that a restarted server can still read it. It hides nothing.
        self._stored = gr.BrowserState(storage_key="finswap.open", secret="finswap")
        with gr.Row(elem_id="chat-layout"):
            with gr.Column(scale=1, min_width=340, elem_id="side"):
                with gr.Column(elem_id="picker"):
                    self.picker = ModelPicker(service, blocks)
                with gr.Column(elem_id="tools"):
                    self._settings = add_settings(service.catalog.presets)
                    self._add_saved_chats()
            with gr.Column(scale=3, min_width=290, elem_id="main"):
                self._add_chat()
        self._wire(blocks)

    def _add_chat(self) -> None:
        self._chat = gr.Chatbot(
            show_label=False,
            elem_id="chat",
            height="calc(100dvh - 310px)",
            min_height=340,
            editable="user",
            buttons=["copy"],
            render_markdown=False,  # `markup` has done it, more strictly
            latex_delimiters=[],
            group_consecutive_messages=False,
            placeholder="Ask a question, or try an example.",
        )
        words: Json = {"label": "Message", "show_label": False, "placeholder": "Type a message"}
        self._box = gr.Textbox(submit_btn=True, max_lines=8, elem_id="composer", **words)

    def _add_saved_chats(self) -> None:
        with gr.Accordion("Conversations", open=False, elem_id="saved"):
            title = "Saved in this browser"
            self._saved = gr.Dropdown(label=title, filterable=False, interactive=True)
            with gr.Row():
                for label, kind in (("Export Markdown", "md"), ("Export JSON", "json")):
                    button = gr.Button(label, size="sm", min_width=110)
                    download = f"(chat) => finswap.download(chat, '{kind}')"
                    button.click(None, self._stored, js=download)
        self._new = gr.Button("New chat", elem_id="new-chat")

    def _wire(self, blocks: gr.Blocks) -> None:
        stored, chat, box, model = self._stored, self._chat, self._box, self.picker.model
        outputs = [stored, chat, box, self._new, self._saved]
        inputs = [stored, model, *self._settings]
        runs: list[Any] = [
            box.submit(self._send, [box, *inputs], outputs, **STREAMING),
            chat.example_select(self._try_example, inputs, outputs, **STREAMING),
            chat.retry(self._retry, inputs, outputs, **STREAMING),
            chat.edit(self._edit, inputs, outputs, **STREAMING),
        ]
        box.stop(None, cancels=runs, api_visibility="private")
        for run in runs:
            run.then(self._show, stored, outputs, **QUIET)
        blocks.load(self._show, stored, outputs, **QUIET)
        chat.undo(self._undo, stored, outputs, **QUIET)
        self._new.click(lambda: self._open(None), None, outputs, **QUIET)
        chat.clear(self._open, stored, outputs, js="(chat) => finswap.forget(chat)", **QUIET)
        # The choices exist only in the browser, so the server is sent the conversation itself.
        read = "(id) => finswap.read(id)"
        self._saved.input(self._open, self._saved, outputs, js=read, preprocess=False, **QUIET)
        stored.change(None, stored, self._saved, js="(chat) => finswap.keep(chat)")
        model.change(self._examples, model, chat, **QUIET)

    def _send(self, text: str, stored: object, *rest: Any) -> Iterator[Updates]:
        with refusals():
            parse_messages(text or "")  # first, so that a refused message stays in the box
            conversation = Conversation.read(stored)
        yield from self._answer(conversation, text, *rest, value="")

    def _try_example(self, event: gr.SelectData, stored: object, *rest: Any) -> Iterator[Updates]:
        yield from self._send(event.value["text"], stored, *rest)

    def _retry(self, stored: object, *rest: Any) -> Iterator[Updates]:
        with refusals():
            conversation = Conversation.read(stored)
            text = conversation.rewind()
        yield from self._answer(conversation, text, *rest)

    def _edit(self, event: gr.EditData, stored: object, *rest: Any) -> Iterator[Updates]:
        with refusals():
            parse_messages(event.value)
            conversation = Conversation.read(stored)
            conversation.rewind(event.index if isinstance(event.index, int) else event.index[0])
        yield from self._answer(conversation, event.value, *rest)

    def _undo(self, stored: object) -> Updates:
        with refusals():
            conversation = Conversation.read(stored)
            text = conversation.rewind()
        return self._open(conversation.stored()) | self._controls(False, value=text)

    def _answer(
        self, chat: Conversation, text: str, model: str | None, *settings: object, **box: str
    ) -> Iterator[Updates]:
        """`box` holds any change to make to the message box."""
        chat.turns.append(Turn(role="user", text=text))
        options = as_options(*settings)
        if (entry := self.picker.entry(model)) and entry.prompt.single_turn:
            options["system"] = None  # a style meant for chat would undo a task adapter's prompt
        earlier, shown = chat.stored(), self._messages(chat)
        once = self._controls(True, **box)

        def update(turn: Turn, live: bool) -> Updates:
            turns = [*earlier["turns"], turn.model_dump(exclude_none=True)]
            messages = [*shown, message(turn, len(shown), live)]
            return once | {self._stored: earlier | {"turns": turns}, self._chat: messages}

        turn = Turn(role="assistant", title=entry.title if entry else None)
        replies = paced(self._service.stream(chat.messages(), model, options))
        try:
            with closing(replies):
                for reply in replies:
                    turn = turn_of(self._service.catalog, reply)
                    yield update(turn, live=not reply.finish_reason)
                    once = {}
        except FinSwapError as error:
            yield update(turn.model_copy(update={"error": str(error)}), live=False)

    def _open(self, stored: object) -> Updates:
        with refusals():
            stored = Conversation.read(stored).stored()
        return self._show(stored) | {self._stored: stored}

    def _show(self, stored: object) -> Updates:
        with refusals():
            return self._controls(False) | {self._chat: self._messages(Conversation.read(stored))}

    def _controls(self, busy: bool, **box: Any) -> Updates:
        return {
            self._box: gr.update(submit_btn=not busy, stop_btn=busy, **box),
            self._new: gr.update(interactive=not busy),
            self._saved: gr.update(interactive=not busy),
        }

    def _messages(self, conversation: Conversation) -> list[dict[str, Any]]:
        return [message(turn, index) for index, turn in enumerate(conversation.turns)]

    def _examples(self, model: str | None) -> Any:
        entry = self.picker.entry(model)
        return gr.update(examples=[{"text": text} for text in (entry.examples if entry else ())])
