"""The model dropdown, with the chosen entry's status line and description."""

from html import escape
from typing import Any

import gradio as gr

from engine.catalog import Entry
from engine.service import Service
from finswap.web.events import QUIET
from finswap.web.page.fresh_event import Listener
from finswap.web.page.model_list import STATES, Choices, in_order, marked, titles

__all__ = ["STATES", "ModelPicker", "titles"]


class ModelPicker:
    def __init__(self, service: Service, blocks: gr.Blocks) -> None:
        self._service = service
        self.model = gr.Dropdown(
            self._choices(), value=None, label="Model", filterable=False, elem_id="model"
        )
        self._card = gr.HTML(elem_id="card")
        self._chosen = gr.BrowserState(storage_key="finswap.model", secret="finswap")
        self._shown = gr.State()
        self._states = gr.HTML(visible="hidden", html_template="")
        # For the other tabs, which then need no timer: once after loading, and at each change.
        self.on_states: Listener = self._states.change
        triggers = [gr.Timer(1).tick, blocks.load, self.model.change]
        inputs = [self.model, self._chosen, self._shown]
        outputs = [self.model, self._card, self._states, self._shown]
        gr.on(triggers, self._refresh, inputs, outputs, trigger_mode="always_last", **QUIET)
        self.model.input(self._choose, self.model, self._chosen, **QUIET)

    def entry(self, model: str | None) -> Entry | None:
        return self._service.catalog.entries.get(model or "", self._service.default)

    def choose_on(self, listener: Listener) -> Any:
        """Choose the `model` that an event names, as if the visitor had picked it here."""

        def choose(event: gr.EventData) -> tuple[str | None, str | None]:
            model = self._choose(event.model)
            return model, model

        return listener(choose, None, [self.model, self._chosen], **QUIET)

    def _choices(self) -> Choices:
        return [(marked(entry, state), entry.id) for entry, state in in_order(self._service)]

    def _choose(self, model: str | None) -> str | None:
        if entry := self.entry(model):
            self._service.prepare(entry)
        return model

    def _refresh(self, model: str | None, chosen: str | None, shown: Any) -> tuple[Any, ...]:
        """Send only what has changed, since an update closes an open dropdown."""
        entry = self.entry(model or chosen)
        choices, card = self._choices(), self._card_html(entry)
        states = str(hash((self._service.started, *choices)))
        states_before, card_before = shown or (None, None)
        changes: dict[str, Any] = {} if states == states_before else {"choices": choices}
        if entry and entry.id != model and (entry.id == chosen or self._service.started):
            changes["value"] = entry.id
        return (
            gr.update(**changes),
            gr.skip() if card == card_before else card,
            gr.skip() if states == states_before else states,
            (states, card),
        )

    def _card_html(self, entry: Entry | None) -> str:
        if entry is None:
            return '<p class="status staging">Starting</p>'
        state = self._service.state(entry)
        licence = f"Licence: {entry.license}." if entry.license else ""
        status = f'<p class="status {state.name}">{escape(self._service.status_line(entry))}</p>'
        about = f"<p>{escape(entry.description)} {escape(licence)}</p>"
        return f'{status}<p class="detail">{escape(state.detail)}</p>{about}'
