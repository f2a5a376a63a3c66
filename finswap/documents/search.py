"""Ranks passages by BM25, with analysts' shorthand spelled out in the words that filings use."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import bm25s
import numpy as np
import Stemmer
from bm25s.stopwords import STOPWORDS_EN_PLUS
from bm25s.tokenization import Tokenized

from engine.core.courtesy import giving_way
from finswap.documents.document import Document, Passage, split
from finswap.documents.sections import bare_title, openings, titles_over

logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets its own to DEBUG
SYNONYM_WEIGHT, FILLER_WEIGHT = 0.6, 0.25
TITLES = 2  # of the sections that a passage is in, which count as its words
# Chinese and Japanese go sign by sign; `R&D` and `Q3` stay whole.
_WORD = re.compile(r"[\u3040-\u9fff]|\bq[1-4]|\b[1-4]q|[^\W\d_]+(?:&[a-z]+)?|\d+(?:[.,]\d+)*")
_STOP = {*STOPWORDS_EN_PLUS, "much", "many"}
_SHORT_YEAR = re.compile(r"(?i)(?:\b(?:fy|cy|[qh][1-4] ?(?:fy)?|[1-4]q) ?['’]?| ['’])(\d\d)\b")
_FOLLOWS = re.compile(  # "Same for 2022?", but not "Same-store sales?"
    r"""\W* (?: and\b | (?:what|how)[ ]about\b
      | same (?:[ ](?:for|in|with|but|as|again|question|thing|period|year|quarter)\b | [?,.:]|$) )
    | .*\b(?:it|that|they|those)\W*$""",
    re.VERBOSE | re.IGNORECASE,
)


def terms(texts: Sequence[str]) -> list[list[str]]:
    stemmer = Stemmer.Stemmer("english")
    words = [_WORD.findall(text.lower()) for text in giving_way(texts)]
    stems = {word: stemmer.stemWord(word) for word in set().union(*words) - _STOP}
    return [[stems[word] for word in text if word in stems] for text in giving_way(words)]


_LINES = Path(__file__).with_name("glossary.txt").read_text(encoding="utf-8").splitlines()
_ENTRIES = [line for line in _LINES if not line.startswith("#")]
_GLOSSARY = [[*map(tuple, terms(re.split("; | = ", entry)))] for entry in _ENTRIES]
_EQUALS = [part.split(" = ") for entry in _ENTRIES for part in entry.split("; ") if " = " in part]
# Words that frame a question. A filing seldom uses them, which would make them weigh a lot.
_FRAMING = (
    "main major key primary primarily important biggest largest large big best worst top "
    "mention report filing document say state tell explain describe discuss list show give "
    "please based data according fiscal year fy period company happen like really roughly "
    "reasonably substantially potential kind sort thing got get make made go went k "
    "anyone anything someone something"
)
FILLERS = frozenset(terms([_FRAMING])[0])


def _groups(stems: Sequence[str]) -> list[list[tuple[str, ...]]]:
    spelled = f" {' '.join(stems)} "
    return [group for group in _GLOSSARY if any(f" {' '.join(p)} " in spelled for p in group)]


def synonyms(stems: Sequence[str]) -> set[str]:
    """The stems, and those of every other way to say what they say."""
    return {*stems, *(stem for group in _groups(stems) for phrase in group for stem in phrase)}


def in_words_of(text: str, question: str) -> str:
    """The question, with each term that the text lacks changed for an equal one that it has."""
    for equals in _EQUALS:
        patterns = {term: re.compile(rf"(?i)\b{re.escape(term)}(?=s?\b)") for term in equals}
        used = [term for term in equals if patterns[term].search(text)]
        for term in equals:
            if used and term not in used:
                question = patterns[term].sub(used[0], question)
    return question


def whole_question(question: str, previous: str | None) -> str:
    """A follow-up such as "And in 2022?" means nothing without the question before it."""
    words = [term for term in terms([question])[0] if term.isalpha()]
    leans = _FOLLOWS.match(question[:200]) or not words
    return f"{previous} {question}" if previous and leans else question


class _Corpus(list[list[int]]):
    """Makes the library's own loops give way."""

    def __iter__(self) -> Iterator[list[int]]:
        return giving_way(super().__iter__())


class Index:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self.passages: list[Passage] = []
        self.titles: dict[Passage, str] = {}  # of the innermost sections that each is in
        for document in documents:
            passages = [*giving_way(split(document, openings(document)))]
            over = titles_over(document, [passage.body[-1] for passage in passages])
            self.passages += passages
            for passage, titles in zip(passages, over, strict=True):
                self.titles[passage] = " > ".join(map(bare_title, titles[-TITLES:]))
        # The file's name counts, so that a question can name the company or the year.
        names = {d: Path(d.name).stem if len(documents) > 1 else "" for d in documents}
        texts = [f"{self.titles[p]} {p.text} {names[p.document]}" for p in self.passages]
        self._bm25 = bm25s.BM25(k1=1.2, b=0.6)
        ids: dict[str, int] = {}
        corpus = _Corpus(
            [ids.setdefault(term, len(ids)) for term in found or ["-"]]
            for found in giving_way(terms(texts))
        )
        self._bm25.index(Tokenized(corpus, ids), show_progress=False)

    def search(
        self, question: str, count: int, within: Sequence[Document] | None = None
    ) -> list[Passage]:
        """The best first; equals in reading order."""
        ranked = (passage for passage, _ in self.scored(question))
        return [*islice((p for p in ranked if p.document in (within or self.documents)), count)]

    def scored(self, question: str) -> Iterator[tuple[Passage, float]]:
        """Every passage, the best first. One that shares no word with the question scores 0."""
        years = " ".join(f"20{year}" for year in _SHORT_YEAR.findall(question))
        (asked,) = terms([f"{question} {years}"])
        scores = self._scores([term for term in asked if term not in FILLERS])
        scores += FILLER_WEIGHT * self._scores([term for term in asked if term in FILLERS])
        for group in _groups(asked):
            others = [self._scores([t for t in phrase if t not in asked]) for phrase in group]
            scores += SYNONYM_WEIGHT * np.max(others, axis=0)
        return ((self.passages[n], float(scores[n])) for n in np.argsort(-scores, kind="stable"))

    def _scores(self, asked: Sequence[str]) -> np.ndarray:
        known = [term for term in dict.fromkeys(asked) if term in self._bm25.vocab_dict]
        return np.array(self._bm25.get_scores(known) if known else [0.0] * len(self.passages))
