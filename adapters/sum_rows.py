"""Write the formula adapter's training rows for sums in chat, from `sum_wordings/`.

With `--beside`, they are shuffled in among that file's rows, so that one run teaches both tasks.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import yaml

from finswap.sums.message import LETTERS, YEAR_LETTERS
from finswap.sums.writing import PREFIX

FOLDER = Path(__file__).with_name("sum_wordings")
CHANCES = {
    "template": 0.3,
    "before": 0.12,
    "after": 0.1,
    "also": 0.1,
    "no currency": 0.2,
    "other word": 0.4,
    "indexed flows": 0.3,
    "typo": 0.12,
    "no punctuation": 0.15,
}
MORE_OF_NEIGHBOURS = 8  # times, since there are few of them and they are the hardest
LETTER = re.compile("[A-Z]")
ASKS = re.compile("npv|irr|cagr|how much|what|calculate")
FLOWS = "EFGHIJKLM"  # in a template, whose other numbers are N to S, and the years X and Y


class Rows:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._templates = yaml.safe_load((FOLDER / "templates.yaml").read_text(encoding="utf-8"))
        paths = [*sorted(FOLDER.glob("*.txt")), *[FOLDER / "neighbours.txt"] * MORE_OF_NEIGHBOURS]
        texts = (path.read_text(encoding="utf-8") for path in paths)
        self._lines = [line for text in texts for line in text.splitlines() if " => " in line]

    def __iter__(self) -> Iterator[dict[str, str]]:
        while True:
            for line in self._random.sample(self._lines, len(self._lines)):
                text, _, formula = line.rpartition(" => ")
                yield self._row(text, formula)
                while self._happens("template"):
                    yield self._row(*self._template())

    def _happens(self, event: str) -> bool:
        return self._random.random() < CHANCES[event]

    def _template(self) -> tuple[str, str]:
        choose, kinds = self._random.choice, self._templates["kinds"]
        ((_, formula, ask, facts),) = self._random.choices(kinds, [kind[0] for kind in kinds])
        flows = FLOWS[: choose([2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 9])]
        flows = flows[:5] if "<indexed>" in str(facts) else flows
        parts = {"list": self._listed(flows), "indexed": self._indexed(flows)}
        parts["opinion"] = choose(self._templates["opinions"])
        facts = self._random.sample(facts, len(facts)) if choose([True, False]) else facts
        said = choose([", ", ", ", ". ", " ", "; "]).join(facts)
        text = choose([f"{ask}{{:|?|,| if}} {said}{{?|.|}}", f"{said}{{.|,| -}} {ask}{{?|?|}}"])
        text = self._filled(text, self._templates["parts"] | parts)
        return text, formula.replace("<flows>", ", ".join(flows))

    def _listed(self, flows: str) -> str:
        if len(flows) <= 5 and self._happens("indexed flows"):
            return self._indexed(flows)
        *first, last = (f"${letter}" for letter in flows)
        return ", ".join(first) + self._random.choice([", ", " and ", ", and ", ", then "]) + last

    def _indexed(self, flows: str) -> str:
        form = self._random.choice(["${0} in year #", "year #: ${0}", "yr{1} ${0}", "c{1} = ${0}"])
        each = (form.format(letter, year) for year, letter in enumerate(flows, 1))
        return self._random.choice([", ", "; "]).join(each)

    def _filled(self, text: str, parts: dict[str, str]) -> str:
        while re.search(r"<\w+>|\{", text):
            text = re.sub(r"<(\w+)>", lambda part: parts[part[1]], text)
            text = re.sub(r"\{([^{}]*)\}", lambda one: self._random.choice(one[1].split("|")), text)
        return text

    def _row(self, text: str, formula: str) -> dict[str, str]:
        for place in ("also", "before", "after"):
            if self._happens(place) and (place != "also" or ASKS.search(text)):
                aside = self._filled(self._random.choice(self._templates[place]), {})
                text = f"{aside} {text}" if place == "before" else f"{text} {aside}"
        text, formula = _renamed(self._roughened(text), formula)
        return {"input": PREFIX + " ".join(text.split()), "answer": formula}

    def _roughened(self, text: str) -> str:
        choose = self._random.choice
        for words in self._templates["alike"]:
            if self._happens("other word"):
                text = re.sub(rf"\b(?:{'|'.join(words)})\b", choose(words), text, count=1)
        if self._happens("no currency"):
            text = text.replace("$", "")
        if self._happens("no punctuation"):
            text = re.sub(r"\?|'|\.$", "", text)
        if self._happens("typo") and (long_words := re.findall("[a-z]{6,}", text)):
            word = choose(long_words)
            at = self._random.randrange(2, len(word) - 1)
            text = text.replace(word, word[:at] + word[at + 1 :], 1)
        return text


def _renamed(text: str, formula: str) -> tuple[str, str]:
    """With the letters in the order of the message, as `sketch_of` gives them."""
    letters, years = iter(LETTERS), iter(YEAR_LETTERS)
    names: dict[str, str] = {}

    def rename(match: re.Match[str]) -> str:
        name = next(years if match[0] in "XYZ" else letters)
        names.setdefault(match[0], name)
        return name

    text = re.sub("[A-Z#]", rename, text)
    return text, LETTER.sub(lambda letter: names[letter[0]], formula)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--beside", type=Path, help="rows from `adapters.formula_rows`")
    parser.add_argument("--rows", type=int, default=6000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    lines = [json.dumps(row) for row in islice(Rows(args.seed), args.rows)]
    lines += args.beside.read_text(encoding="utf-8").splitlines() if args.beside else []
    random.Random(args.seed).shuffle(lines)
    args.output.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main()
