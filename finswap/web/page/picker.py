"""The model dropdown, with the chosen entry's status line and description."""

from html import escape
from typing import Any

import gradio as gr

from engine.catalog import Entry
from engine.service import Service
from finswap.web.events import QUIET

STATES = {"staging": "preparing", "pending": "adapter pending"}


def titles(service: Service) -> list[tuple[str, str]]:
    return [(entry.title, entry.id) for entry in service.catalog.entries.values()]


class ModelPicker:
    def __init__(self, service: Service, blocks: gr.Blocks) -> None:
        self._service = service
        self.model = gr.Dropdown(
            self._choices(), value=None, label="Model", filterable=False, elem_id="model"
        )
        self._card = gr.HTML(elem_id="card")
        self._chosen = gr.BrowserState(storage_key="finswap.model", secret="finswap")
        self._shown = gr.State()
        triggers = [gr.Timer(1).tick, blocks.load, self.model.change]
        inputs = [self.model, self._chosen, self._shown]
        outputs = [self.model, self._card, self._shown]
        gr.on(triggers, self._refresh, inputs, outputs, trigger_mode="always_last", **QUIET)
        self.model.input(self._choose, self.model, self._chosen, **QUIET)

    def entry(self, model: str | None) -> Entry | None:
        return self._service.catalog.entries.get(model or "", self._service.default)

    def _choices(self) -> list[tuple[str, str]]:
        models = self._service.models()
        return [(f"{m['title']} ({STATES.get(m['state'], m['state'])})", m["id"]) for m in models]

    def _choose(self, model: str | None) -> str | None:
        if entry := self.entry(model):
            self._service.prepare(entry)
        return model

    def _refresh(self, model: str | None, chosen: str | None, shown: Any) -> tuple[Any, ...]:
        """Send only what has changed, since an update closes an open dropdown."""
        entry = self.entry(model or chosen)
        choices, card = now = self._choices(), self._card_html(entry)
        changes: dict[str, Any] = {} if shown and shown[0] == choices else {"choices": choices}
        if entry and entry.id != model and (entry.id == chosen or self._service.started):
            changes["value"] = entry.id
        return gr.update(**changes), gr.skip() if shown and shown[1] == card else card, now

    def _card_html(self, entry: Entry | None) -> str:
        if entry is None:
            return '<p class="status staging">Starting</p>'
        state = self._service.state(entry)
        licence = f"Licence: {entry.license}." if entry.license else ""
        status = f'<p class="status {state.name}">{escape(self._service.status_line(entry))}</p>'
        about = f"<p>{escape(entry.description)} {escape(licence)}</p>"
        return f'{status}<p class="detail">{escape(state.detail)}</p>{about}'
