"""Separates a model's reasoning from its answer."""

THINK, END_THINK = "<think>", "</think>"


def split_reasoning(written: str, opened: bool = False) -> tuple[str | None, str]:
    """The reasoning, if any, and the answer. `opened` says that the prompt ended in `<think>`."""
    thought, closed, answer = written.partition(END_THINK)
    if not (closed or opened or thought.lstrip().startswith(THINK)):
        return None, written
    return thought.strip().removeprefix(THINK).strip() or None, answer.lstrip()
