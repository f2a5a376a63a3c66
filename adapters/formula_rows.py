"""Write the formula adapter's training rows, from the model-written `formula_wordings/`.

Each question goes through the app's own reader, so a row is just what the adapter will be sent,
with the reader's misses and false leads in it.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from finswap.documents.formulas.companies import FIRM
from finswap.documents.formulas.formula import NONE, PROSE, Term, parse
from finswap.documents.formulas.labels import row_term
from finswap.documents.formulas.mentions import Names
from finswap.documents.formulas.question import Question, read_question
from finswap.documents.formulas.standards import ITEMS
from finswap.documents.formulas.words import KNOWN, words_of
from finswap.documents.formulas.writing import meanings, name_of, prompt_of

FOLDER = Path(__file__).with_name("formula_wordings")
CHANCES = {
    "template": 0.3,
    "sentence before": 0.12,
    "sentence after": 0.1,
    "lower case": 0.1,
    "printed row": 0.2,  # in the place of a standard item
    "absent row": 0.15,  # of those printed rows
    "other company": 0.04,
    "stray label": 0.25,  # a word of the question happens to be a row's label
    "plain": 0.2,  # of the questions that need no model, these are kept
}
PERIODS = [("fiscal 2024", "fiscal 2023"), ("FY2022", "FY2020"), ("Q2 2025", "Q2 2024")]
NUMBERS = {  # those that a template may hold, by their letter
    "N": ("365", "365", "365", "360", "90", "91", "181"),
    "M": ("21%", "25%", "0.21", "0.3"),
    "K": ("2", "4", "12", "1.5"),
}


def _yaml(name: str) -> Any:
    return yaml.safe_load((FOLDER / name).read_text(encoding="utf-8"))


def _printed(label: str) -> Term:
    return row_term(words_of(label))


class Rows:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._templates, self._fillers = _yaml("templates.yaml"), _yaml("fillers.yaml")
        texts = (path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*.txt")))
        self._lines = [line for text in texts for line in text.splitlines() if " => " in line]
        names = self._fillers["names"]
        self._amounts = [name for name in names if name in ITEMS and ITEMS[name].unit == "money"]
        self._metrics = [name for name in names if name not in ITEMS]

    def __iter__(self) -> Iterator[dict[str, str]]:
        while True:
            for line in self._random.sample(self._lines, len(self._lines)):
                text, _, formula = line.rpartition(" => ")
                yield from self._row(text, formula)
                while self._happens("template"):
                    yield from self._row(*self._template())

    def _happens(self, event: str) -> bool:
        return self._random.random() < CHANCES[event]

    def _template(self) -> tuple[str, str]:
        choose, kinds = self._random.choice, self._templates["questions"]
        (kind,) = self._random.choices(kinds, [kind["weight"] for kind in kinds])
        text, formula = choose(kind["wordings"]) + "{?|?|.|}", kind["formula"]
        if "E" in formula:
            expressions = self._templates["expressions"]
            ((_, written, said),) = self._random.choices(expressions, [e[0] for e in expressions])
            text, formula = text.replace("E", said), formula.replace("E", written)
        while "<" in text or "{" in text:
            text = re.sub(r"<(\w+)>", lambda part: choose(self._templates["parts"][part[1]]), text)
            text = re.sub(r"\{([^{}]*)\}", lambda choice: choose(choice[1].split("|")), text)
        for letter, numbers in NUMBERS.items():
            number = choose(numbers)
            text, formula = text.replace(letter, number), formula.replace(letter, number)
        slots = {"X": "earlier", "Y": "period", "Z": "part", FIRM: "company"}
        text = re.sub(rf"\b(?:[P-Z]|{FIRM})\b", lambda m: "{" + slots.get(m[0], m[0]) + "}", text)
        text = re.sub(r" (?=[,.?:;])", "", " ".join(text.split())).lstrip(", ")
        return text[0].upper() + text[1:], formula

    def _row(self, text: str, formula: str) -> Iterator[dict[str, str]]:
        choose, fillers = self._random.choice, self._fillers
        if self._happens("sentence before"):
            text = f"{choose(fillers['before'])} {text}"
        if self._happens("sentence after"):
            text += f"{'' if text[-1] in '.?!' else '.'} {choose(fillers['after'])}"
        text, formula, labels = self._with_items(text, formula)
        company, part, (period, earlier) = FIRM, choose(fillers["parts"]), choose(PERIODS)
        if "{company}" in text and formula != PROSE and self._happens("other company"):
            company, formula = choose(fillers["companies"]), NONE
        said = choose([part, part.title()])
        slots = {"company": company, "part": said, "period": period, "earlier": earlier}
        text = re.sub(r"\{(\w+)\}", lambda slot: slots[slot[1]], text)
        text = text.lower() if self._happens("lower case") else text
        strays = [word for word in words_of(text) if word not in KNOWN and word.isalpha()]
        if strays and self._happens("stray label"):
            labels.append(_printed(choose(strays)))
        question = read_question(text, Names({tuple(t.name.split()): t for t in labels}, ()))
        formula = formula.replace("[part]", f"[{part}]")
        is_sent = not question.wants_prose and (not question.is_plain or self._happens("plain"))
        if is_sent and _can_be_written(formula, question):
            yield {"input": prompt_of(question), "answer": formula}

    def _with_items(self, text: str, formula: str) -> tuple[str, str, list[Term]]:
        """Fills the slots for line items, and gives the printed rows that the filing then has."""
        labels, choose = [], self._random.choice
        for letter in dict.fromkeys(re.findall(r"\{([P-W])\}", text)):
            is_defined = f"; {letter} =" in formula or formula.startswith(f"{letter}; ")
            is_metric = is_defined or (formula == letter and self._random.random() < 0.4)
            name = choose(self._metrics if is_metric else self._amounts)
            said = choose(self._fillers["names"][name])
            if not is_metric and self._happens("printed row"):
                said = choose(self._fillers["rows"]).lower()
                name = name_of(_printed(said))
                if self._happens("absent row"):
                    formula = formula if formula == PROSE else NONE
                else:
                    labels.append(_printed(said))
            text = text.replace("{" + letter + "}", said)
            formula = re.sub(rf"\b{letter}\b", name, formula)
        return text, formula, labels


def _can_be_written(formula: str, question: Question) -> bool:
    """Whether the question's grammar allows it."""
    if formula in (PROSE, NONE):
        return True
    try:
        parse(formula, meanings(question).__getitem__)
    except ValueError:
        return False
    words = " ".join(re.findall(r"\[(.*?)\]", formula)).split()
    numbers = re.findall(r"(?<!\w)[\d.]+%?", formula)
    return set(words) <= set(question.topic) and set(numbers) <= {"1", *question.numbers}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=8000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    lines = (json.dumps(row) + "\n" for row in islice(Rows(args.seed), args.rows))
    args.output.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
