"""Repairs a conversation into the strict alternation that chat templates insist on."""

from collections.abc import Sequence

from engine.inputs import Message
from engine.text import split_reasoning


def repair(messages: Sequence[Message]) -> list[Message]:
    """User and assistant by turns, from a user's turn on, with no reasoning and no empty turn."""
    turns: list[Message] = []
    for message in messages:
        role, content = message.role, message.content
        if role == "assistant":
            content = split_reasoning(content)[1]
        if role == "system" or not content.strip() or (role == "assistant" and not turns):
            continue
        if turns and turns[-1].role == role:  # a reply between them failed, or was stopped early
            content = f"{turns.pop().content}\n\n{content}"
        turns.append(Message(role, content))
    return turns


def system_prompt(messages: Sequence[Message]) -> str | None:
    given = [message.content for message in messages if message.role == "system"]
    return "\n\n".join(given) if given else None
