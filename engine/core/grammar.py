"""Compiles a grammar in llguidance's Lark syntax, or says what is wrong with it."""

import json

from llguidance import LLMatcher, LLParserLimits, LLTokenizer

from engine.core.errors import RequestError

_LIMITS = LLParserLimits(verbose_errors=False)  # a verbose error holds the parser's whole state
_DEAD_END = "NoExtensionBias"  # llguidance's name for it


def check_syntax(grammar: str) -> None:
    """Refuse a grammar that no model could follow. This needs no tokenizer, so no download."""
    failed, messages = LLMatcher.validate_grammar_with_warnings(_as_lark(grammar), limits=_LIMITS)
    if failed:
        raise _refusal(messages[0])


def compile_grammar(grammar: str, tokenizer: LLTokenizer) -> LLMatcher:
    """A matcher at the start of a reply."""
    matcher = LLMatcher(tokenizer, _as_lark(grammar), log_level=0, limits=_LIMITS)
    matcher.compute_bitmask()  # a grammar that matches nothing fails only here
    if matcher.is_error():
        raise _refusal(matcher.get_error())
    return matcher


def plain_fault(message: str) -> str:
    """One of llguidance's errors, cut to fit inside a sentence."""
    if message.startswith(_DEAD_END):
        return "no text can complete it"
    return " ".join(message.removesuffix("<non-verbose/>").split())[:200].rstrip(" ^.")


def _refusal(message: str) -> RequestError:
    return RequestError(f"The grammar is wrong: {plain_fault(message)}.")


def _as_lark(grammar: str) -> str:
    """Given bare text that starts with a brace, llguidance would read its own JSON format."""
    return json.dumps({"grammars": [{"lark_grammar": grammar}]})
