"""The true conversation, as the browser stores it. What the page shows is derived from it."""

import secrets
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError

from engine.core.errors import RequestError
from engine.core.inputs import latest_that_fit


class Turn(BaseModel, extra="allow"):
    role: Literal["user", "assistant"]
    text: str = ""
    title: str | None = None  # of the model that wrote it
    receipt: dict[str, Any] = {}
    error: str | None = None


class Conversation(BaseModel, extra="allow"):
    version: Literal[1] = 1
    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    turns: list[Turn] = []

    @classmethod
    def read(cls, stored: object) -> Self:
        try:
            return cls.model_validate(stored or {})
        except ValidationError:
            raise RequestError("This conversation cannot be read. Start a new chat.") from None

    def stored(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)

    def messages(self) -> list[dict[str, str]]:
        return latest_that_fit([{"role": turn.role, "content": turn.text} for turn in self.turns])

    def rewind(self, index: int | None = None) -> str:
        """Remove a user's turn (by default the last) and all after it. Returns its text."""
        asked = [at for at, turn in enumerate(self.turns) if turn.role == "user"]
        if not asked or index not in (None, *asked):
            raise RequestError("That message is no longer in the conversation.")
        index = asked[-1] if index is None else index
        text, self.turns = self.turns[index].text, self.turns[:index]
        return text
