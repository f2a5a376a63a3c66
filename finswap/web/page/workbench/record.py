"""A question and its answer as the browser stores them. All that is shown or exported is from this.

It holds text and numbers, and never HTML. A new field needs a default, or a new `version`.
"""

from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, BaseModel, Field, ValidationError, field_validator

from engine.core.errors import RequestError
from engine.core.request import Reply
from finswap.documents.check import figures as checks
from finswap.documents.evidence.place import Place
from finswap.documents.read.limits import MAX_CHARACTERS
from finswap.web.page.phase import Phase

PLACE_CHARACTERS = 5000
Id = Annotated[str, Field(pattern=r"^[0-9a-f]{16,64}$")]
Number = Annotated[float, Field(gt=-1e100, lt=1e100)]  # so that no chart's arithmetic overflows


class Untrusted(BaseModel, allow_inf_nan=False, str_max_length=MAX_CHARACTERS):
    """What comes from a browser. With a limit, pydantic also refuses half of a character."""

    @classmethod
    def read(cls, sent: object) -> Self:
        try:
            return cls.model_validate(sent)
        except ValidationError:
            raise RequestError("The page sent something that cannot be read.") from None


class FileName(Untrusted):
    id: Id  # the SHA-256 of its content, so that old answers lead to it if it is uploaded again
    name: str


class Cite(Untrusted):
    file: FileName
    place: Place

    @field_validator("place")
    @classmethod
    def _bounded(cls, place: Place) -> Place:
        text, context = place.text[:PLACE_CHARACTERS], place.context[:PLACE_CHARACTERS]
        return Place(place.page, text, context, place.box, place.fact)

    @property
    def where(self) -> str:
        return f"{self.file.name}, page {self.place.page}"


class Fact(Untrusted):
    label: str
    text: str
    value: Number
    unit: str | None
    period: str
    cite: Cite


class Figure(Untrusted):
    label: str  # its name among the figures of a finding or a chart
    order: str  # sorts by time
    text: str
    value: Number
    unit: str | None
    subject: str
    aside: str
    when: str
    company: str
    formula: str
    working: str
    facts: list[Fact]


class Quote(Untrusted):
    text: str
    cite: Cite | None  # None if it is not in the passages


class Passage(Untrusted):
    text: str
    marks: list[tuple[int, int]]
    cite: Cite


class Finding(Untrusted):
    kind: str
    text: str


class Said(Untrusted):
    """One answer. An entry has a second if the bare base was asked too."""

    reply: Reply
    title: str | None = None  # of the model, if one ran
    figures: list[Figure] = []
    finding: Finding | None = None
    declined: str | None = None
    passages: list[Passage] = []  # or the rows that the figures came from
    quotes: list[Quote] = []
    sentence: Quote | None = None  # the source's own, where no quote of the model's was found
    checked: list[checks.Figure] = []
    calculations: list[checks.Calculation] = []

    @property
    def is_generated(self) -> bool:
        return not (self.figures or self.declined)


class Earlier(Untrusted):
    """The question that another may follow."""

    id: Id
    whole: str


class Entry(Untrusted):
    version: Literal[1]
    id: Id
    asked_at: AwareDatetime
    question: str  # as typed
    heading: str  # with the question that it follows, if a model was sent both
    whole: str  # with all those that it follows
    follows: Earlier | None = None
    files: list[FileName]
    is_fiction: bool = False
    section: str = ""
    pages: str = ""
    answers: list[Said] = []
    phase: Phase = Phase.RUNNING  # if it is stored so, a reload cut it short
    problem: str = ""
