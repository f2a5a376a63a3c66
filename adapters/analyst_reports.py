"""Made-up reports for the analyst adapter, with questions that they answer and near misses."""

import random
import string
from pathlib import Path
from typing import Any, NamedTuple

import yaml

HERE = Path(__file__).parent
SECTIONS = yaml.safe_load((HERE / "analyst_facts.yaml").read_text(encoding="utf-8"))
FILLERS = yaml.safe_load((HERE / "analyst_fillers.yaml").read_text(encoding="utf-8"))
STATED = 0.65  # of the facts. The questions on the others have no answer


class Item(NamedTuple):
    question: str
    quotes: tuple[str, ...]  # the evidence; for a near miss, what looks like it
    answer: str | None  # such as "Answer: 12"
    topic: str  # a section's title, or the id of an extract


class Slots(dict[str, str]):
    """Makes up each slot's value when it is first needed."""

    def __init__(self, chance: random.Random, **fixed: str) -> None:
        super().__init__(fixed)
        self._chance = chance

    def __missing__(self, slot: str) -> str:
        values = (self._made_up(slot.rstrip(string.digits)) for _ in range(100))
        self[slot] = next(value for value in values if value not in self.values())
        return self[slot]

    def _made_up(self, kind: str) -> str:
        pick, between, real = self._chance.choice, self._chance.randint, self._chance.uniform
        amounts = f"{between(2, 990)} million", f"{real(1, 400):.1f} million"
        made: dict[str, Any] = {
            "person": f"{pick(FILLERS['first'])} {pick(FILLERS['surname'])}",
            "firm": f"{pick(FILLERS['stem'])} {pick(FILLERS['trade'])}",
            "money": "$" + pick([*amounts, f"{real(1, 9):.2f} billion"]),
            "less": f"${between(100, 399)} million",
            "more": f"${between(400, 640)} million",
            "low": f"{real(25, 33):.1f}%",
            "high": f"{real(34, 41):.1f}%",
            "pay": f"${between(60, 320) * 5000:,}",
            "eps": f"${real(0.05, 4):.2f}",
            "pct": pick([f"{between(2, 60)}%", f"{real(1, 45):.1f}%", f"{between(2, 40)} percent"]),
            "rate": f"{between(16, 64) / 8:.3f}%",
            "ratio": f"{between(10, 20) / 4:.2f} to 1",
            "small": between(13, 99),
            "count": f"{between(300, 2400):,}",
            "big": f"{between(30, 9000) * 100:,}",
            "age": between(38, 67),
            "old": between(1950, 2014),
            "future": between(2028, 2036),
            "date": f"{pick(FILLERS['month'])} {between(1, 28)}, {self.get('year')}",
            "time": f"{between(1, 11)}:{pick(['00', '30'])} {pick(['a.m.', 'p.m.'])} Eastern",
            "ticker": "".join(self._chance.sample(string.ascii_uppercase, between(3, 4))),
        }
        return str(made[kind] if kind in made else pick(FILLERS[kind]))


def report(chance: random.Random) -> tuple[list[str], list[Item]]:
    """Its sections, each with a title, and questions on what it states and on what it does not."""
    year = chance.randint(2016, 2025)
    cast = Slots(chance, year=str(year), last=str(year - 1), next=str(year + 1))
    fixed = {"company": cast["firm1"], "ceo": cast["person1"], "cfo": cast["person2"]}
    fixed |= {name: cast[name] for name in ("year", "last", "next", "site")}
    sections, items = [], []
    for title, facts in SECTIONS.items():
        text = title + "\n\n"
        for fact in chance.sample(facts, len(facts)):
            slots, is_stated = Slots(chance, **fixed), chance.random() < STATED
            sentence = chance.choice(fact["says"]).format_map(slots).replace("..", ".")
            quotes = (sentence,) if is_stated else ()
            text += sentence + chance.choice([" ", " ", "\n\n"]) if is_stated else ""
            for wordings, answer in fact["asks"].items():
                question = chance.choice(wordings.split("|")).format_map(slots)
                written = f"Answer: {answer.format_map(slots)}" if answer and is_stated else None
                items.append(Item(question, quotes, written, title))
        sections.append(text.strip())
    return sections, items
