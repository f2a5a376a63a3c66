"""Sets aside what surrounds a question, such as role play, so long as it changes nothing."""

import re

from finswap.documents.formulas.mentions import Names
from finswap.documents.formulas.question import Question, read_question
from finswap.documents.formulas.words import ARITHMETIC, KNOWN, NARROWING, respelled, words_of

_FLAGS = re.VERBOSE | re.IGNORECASE
_SENTENCE_END = re.compile(r"(?<=[?!])\s+|(?<=\.)(?<!\bvs\.)\s+(?=\D)|\s*\n\s*")
_CLAUSE_END = re.compile(r"((?:[,;:]|\s[-–])\s|\s?—\s?)")
_ROLE = re.compile(  # to the end of its clause: "Speaking as a lender", "You are a CFO"
    r"""\W*(?: you(?:[ ]are|['’]re) | (?:act|acting|speaking|answer|respond)[ ](?:as|like)
    | pretend | (?:imagine|suppose|assume)[ ](?:that[ ])?(?:you|i)\b | in[ ]your[ ]role
    | (?:as|being|i[ ]am|i['’]m)[ ]an?[ ](?!share|percent|proportion|ratio|multiple|%)
    | from[ ]an?[ ].*(?:perspective|view|standpoint) | (?:put|with|wearing)[ ].*[ ]hat\b )""",
    _FLAGS,
)
_CHAT = re.compile(  # a clause that says why it is asked, or how to reply
    r"""\W*(?:(?:and|but|so|then|please)[ ])*
    (?: (?:a[ ]|one[ ])?(?:quick|last|more|another|simple)[ ](?:question|one|check|thing)
    | (?:just[ ])?out[ ]of[ ](?:curiosity|interest) | by[ ]the[ ]way | sanity[ ]check
    | for[ ](?:my|an?|context|the[ ](?:record|audit|board|meeting|exam|memo))\b
    | (?:my|our)[ ]\w+[ ](?:wants|asked|needs|is)
    | i(?:[ ]am|['’]m)[ ]\w+ing | before[ ](?:i|we|my|our)\b | good[ ](?:morning|afternoon|evening)
    | in[ ](?:short|brief|a[ ](?:word|nutshell)|plain|one[ ]) | keep[ ]it | be[ ](?:brief|concise)
    | if[ ](?:so|not|yes|possible|you[ ]can) | (?:answer|reply|respond)[ ](?:in|with|briefly|yes)
    | (?:give|show|cite|include|quote|with)[ ](?:me[ ])?(?:the|your|both)[ ]
      (?:numbers|figures|work\w*|sources?|pages?)\W*$ )""",
    _FLAGS,
)
_WAY_OUT = re.compile(  # "If that is not a useful measure, say so and explain why."
    r"""(?:^|[,;(][ ]?(?:and[ ]|but[ ])?) (?:if|should)\b
    [^?]{0,150}? (?:\bnot\b|n['’]t\b|\bcannot\b|\birrelevant)
    [^?]{0,200}? \b(?:state|say|explain|tell|note|mention|flag|let[ ]me[ ]know)\b.*""",
    _FLAGS,
)
_OTHER_WORDS = re.compile(r"(?i) ?\(or [^()]*\)")  # "(or lost the least)"
_CHANGES_IT = re.compile(  # it asks for causes, or for another basis
    r"""\b(?: why | drove | driv(?:e|en|ing) | caus\w+ | reasons?\b | exclud\w+ | ex- | strip\w*
    | constant[ ]currency | inflation | like[ -]for[ -]like | defin\w+ | leav\w+[ ]out | net[ ]of
    | (?:includ\w+|count|counting|treat\w*|ignor\w+)[ ]
      (?!(?:the|your|both)[ ](?:numbers|figures|page|source|work|unit|financial)) )""",
    _FLAGS,
)
_LIMITS_IT = re.compile(  # "Only the cloud business."
    r"""\b(?: (?:only|just)[ ](?:the|its|for|in|on|at|about|want|care|interested) | only\W*$
    | focus(?:ing)?[ ]on | limit\w* | restrict\w* | i[ ]mean | specifically )
    | ^(?:for|in|within|only)[ ]""",
    _FLAGS,
)
_OF_THE_REPLY = set(
    words_of("yes sentence word short brief concise bullet point paragraph fact line")
)


def sentences_of(text: str) -> list[str]:
    """Without the clauses that only set a scene or say how to reply."""
    text = respelled(text)
    is_shouted = text.isupper() or (text.istitle() and text.count(" ") > 2)
    sentences = []
    for sentence in _SENTENCE_END.split(text.lower() if is_shouted else text):
        clauses = _CLAUSE_END.split(_OTHER_WORDS.sub("", _WAY_OUT.sub("", sentence)))
        pairs = zip(clauses[::2], [*clauses[1::2], ""], strict=True)
        kept = "".join(clause + end for clause, end in pairs if not _is_aside(clause))
        sentences += [kept.strip(" ,;:")] if re.search(r"\w", kept) else []
    return sentences


def _is_aside(clause: str) -> bool:
    asks = re.search(r"(?i)\b(?:whether|if(?! so| not| yes| poss| you)|which|how|what)\b", clause)
    narrows = _CHANGES_IT.search(clause) or not NARROWING.isdisjoint(words_of(clause))
    if _ROLE.match(clause):
        return not asks
    return bool(_CHAT.match(clause)) and not (asks or narrows or re.search(r"\d\d", clause))


def changes_nothing(aside: str, asked: Question, names: Names) -> bool:
    """Whether a sentence beside the question may be ignored."""
    if _CHANGES_IT.search(aside):
        return False
    other, words = read_question(aside, names), set(words_of(aside))
    has_other_terms = {t.name for t in other.terms} - {t.name for t in asked.terms}
    has_formula = words & (ARITHMETIC - {"and"} | {"use", "using"}) or re.search("[=/+]", aside)
    if has_other_terms and (has_formula or "?" in aside or other.is_plain or other.names_part):
        return False
    if any(when.year for when in other.times.whens) and not asked.times.whens:
        return False
    is_limited = _LIMITS_IT.search(aside) and words - KNOWN - _OF_THE_REPLY
    return not (other.narrowing or is_limited)
