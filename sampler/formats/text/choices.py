"""What the user may say about the files, and the error that asks for it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sampler.errors import InputError
from sampler.formats.text.source import File

Names = str | Sequence[str] | None
SEXES = ("female", "male")


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The keywords of `sampler.read`. docs/inputs.md describes each."""

    depth: File | None = None
    variances: File | None = None
    std_errors: File | None = None
    segments: File | Sequence[File] | Mapping[str, File] | None = None
    sheet: str | None = None
    id_column: Names = None
    sample_column: str | None = None
    value_column: Names = None
    variance_column: Names = None
    se_column: Names = None
    patient: str | None = None
    samples: Names = None
    sex: str | None = None
    purity: float | str | Sequence[float | str] | Mapping[str, float] | None = None
    keep_filtered: bool = False
    drivers: File | Sequence[str] | None = None


class Ambiguous(InputError):
    """The files can be read once `keyword` is given one of the `candidates`.

    `answers` maps each candidate to the keywords that choose it. Where they differ from one candidate
    to the next, `keyword` is the likeliest of them, and `problem` has to name the options itself.
    """

    def __init__(
        self, problem: str, keyword: str, candidates: Iterable[str] | dict[str, dict[str, Any]]
    ) -> None:
        super().__init__(problem, keyword, candidates if isinstance(candidates, dict) else list(candidates))
        self.problem, self.keyword, given = self.args
        self.spans_keywords = isinstance(given, dict)
        self.answers = given if self.spans_keywords else {name: {keyword: name} for name in given}
        self.candidates = list(self.answers)

    def __str__(self) -> str:
        if self.spans_keywords:
            return self.problem
        return (
            f"{self.problem} Choose with --{self.keyword.replace('_', '-')}: {listed(self.candidates, 60)}."
        )


def without_options(message: str) -> str:
    """A message without the command line's options, which messages give in brackets for this reason."""
    return re.sub(r" \(--[a-z][^()]*\)", "", message)


def picked(given: Names, available: Sequence[str], keyword: str, source: str) -> list[str]:
    """The names given, which must be available. A name that is not is read as a list with commas."""
    known = set(available)
    names = [given] if isinstance(given, str | int) else [] if given is None else given
    parts = [part for name in map(str, names) for part in ([name] if name in known else name.split(","))]
    parts = [part if part in known else part.strip() for part in parts]
    for part in parts:
        if part not in known:
            kind = keyword.split("_")[-1].removesuffix("s")
            raise Ambiguous(f"There is no {kind} {part!r} in {source}.", keyword, available)
    return list(dict.fromkeys(parts))


def listed(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
