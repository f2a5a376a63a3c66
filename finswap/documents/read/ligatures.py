"""Many fonts give their ligatures no characters, so the English word around one has to tell."""

import re

# `_` stands for the glyph: `o_c` is the start of "office".
_CLUES = {
    "ffi": r"\bo_c|e_c[ai]|su_[cx]|di_cul|a_(?:li|rm|dav|x)|tra_c|sta_ng",
    "ffl": r"\bo_(?:ine|oad)|a_uen|shu_|\b[br]a_e",
    "ff": r"(?:sta|\bo|[^aeio]o|[rlt]i|[lt]u)_s?\b|di_[ei]r|\bo_"
    r"|(?:\b|in|un)[ae]_(?:ec|ic|or|ai|il)|\b(?:su|bu|co|sta|sti|tra)_[ei]",
    "fl": r"(?<!i)_[aouy]|con_ic|(?:re|de|in)_e[cx]|\b_(?:e|igh|ip|ie[rs])",
}


def with_ligatures(text: str) -> str:
    """The text with letters in place of each NUL, which is a glyph with no name."""
    if "\0" not in text:
        return text
    return re.sub("\0", lambda nul: ligature_at(text, nul.start()), text)


def ligature_at(text: str, at: int) -> str:
    """The letters that the nameless glyph there most likely stands for."""
    before, after = text[max(0, at - 12) : at], text[at + 1 : at + 12]
    start, end = re.split("[^a-zA-Z]", before)[-1], re.split("[^a-z]", after)[0]
    if not (start or end):
        return "\ufffd" if (before[-1:] + after[:1]).strip() else ""  # alone, it is a bullet
    word = f"{start.lower()}_{end}"
    usual = "fi" if end else ""  # after a whole word, it is padding
    return next((letters for letters, clue in _CLUES.items() if re.search(clue, word)), usual)
