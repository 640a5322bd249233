"""One try at reading some uploaded files with some choices."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from dashboard.app.session import Source
from sampler.data import Counts, Data
from sampler.errors import InputError
from sampler.formats import reading
from sampler.formats.assemble import cohort
from sampler.formats.assemble.files import ROLES, Incomplete, gather
from sampler.formats.layouts.records import Records
from sampler.formats.text.choices import Ambiguous, Choices, without_options
from sampler.formats.text.source import Upload

NEEDS_MORE = Ambiguous, Incomplete
"""The files may be sound. These call for an answer or another file, and are not shown as errors."""


@dataclass(eq=False)
class UploadAttempt:
    """The files and choices, and how far the reading got."""

    files: list[Upload] = field(default_factory=list)
    choices: Choices = field(default_factory=Choices)
    records: Records | None = None
    source: Source | None = None
    error: InputError | None = None
    added: Sequence[Upload] = ()
    """The files that have just arrived."""
    unreadable: bool = False
    """None of the added files can be read, whatever goes with it."""
    separable: bool = False
    """The added files do not go with the others, but may be a set of their own."""

    @property
    def names(self) -> list[str]:
        return [file.name for file in self.files]

    def has_any_of(self, files: list[Upload]) -> bool:
        return any(file.name in self.names for file in files)

    def with_choices(self, **changes: Any) -> UploadAttempt:
        return UploadAttempt(self.files, replace(self.choices, **changes), self.records)

    def with_files(self, files: list[Upload]) -> UploadAttempt:
        """The choices stay, as long as one of the files that they were made for does."""
        if not self.has_any_of(files):
            return UploadAttempt(files)
        named = {file.name: file for file in files}
        seconds = {role: getattr(self.choices, role) for role in ROLES}
        roles: dict[str, Any] = {
            role: named.get(file.name) if file and len(files) > 1 else None for role, file in seconds.items()
        }
        return UploadAttempt(files, replace(self.choices, **roles))

    def read(self, before: UploadAttempt | None = None) -> Source:
        """`before` is the attempt that the choices were made in, if it had other files."""
        try:
            if self.records is None:
                self.records = gather(self.files, self.choices)
                if before:
                    self.choices = _carried_over(self.choices, before, self.records)
            data = reading.assemble(self.records, self.choices)
        except InputError as error:
            explained = self._explain(error, before) if self.added and before else error
            self.error = copy.copy(explained)  # A copy has no traceback, which would keep the page in memory.
            raise explained from None
        given = {k: getattr(v, "name", v) for k, v in vars(self.choices).items() if v}
        names = [name for name in self.names if name not in given.values()]
        self.source = Source(data, self.records.source, files=names, choices=given)
        return self.source

    def _explain(self, error: InputError, before: UploadAttempt) -> InputError:
        """Find out whether the added files are at fault, or only do not go with the others."""
        if _is_refusal(error):
            self.unreadable = all(_is_refusal(_error_of([file])) for file in self.added)
        if self.unreadable or len(self.files) == len(self.added):
            return error
        alone = _error_of(self.added)
        begins_a_pair = type(alone) is Incomplete and not (
            self.records or isinstance(before.error, Incomplete)
        )
        self.separable = begins_a_pair or alone is None or isinstance(alone, Ambiguous)
        if not self.separable or self.records or isinstance(error, NEEDS_MORE):
            return error
        question = Incomplete(str(error))
        reason = "" if begins_a_pair else f" {without_options(str(error))}"
        question.request = f"These cannot be read together.{reason}"
        return question


def _error_of(files: Sequence[Upload]) -> InputError | None:
    try:
        gather(files, Choices())
    except InputError as error:
        return error
    return None


def _is_refusal(error: InputError | None) -> bool:
    return error is not None and not isinstance(error, NEEDS_MORE)


def purity_text(data: Data, samples: Sequence[str]) -> str:
    """The purities that the data have for these samples, as they would be typed."""
    if not isinstance(data, Counts):
        return ""
    known = {name: value for name, value in zip(data.samples, data.purity, strict=True) if value > 0}
    known = {name: known[name] for name in samples if name in known}
    # A comma parts two purities, so names that have one can only be left unsaid.
    unnamed = any("," in name for name in known)
    return ", ".join(f"{value:g}" if unnamed else f"{name}={value:g}" for name, value in known.items())


def _carried_over(choices: Choices, before: UploadAttempt, records: Records) -> Choices:
    """A sample that was dropped stays dropped, a new one joins, and a purity stays with its sample."""
    if choices.patient is not None and choices.patient not in records.patients:
        return replace(choices, patient=None, samples=None, sex=None, purity=None)
    available = cohort.of_patient(records, choices.patient).samples
    if choices.samples and before.records:
        new = [name for name in available if name not in {*before.records.samples, *records.matched_normals}]
        choices = replace(choices, samples=[n for n in choices.samples if n in available] + new or None)
    if choices.purity and before.source:
        choices = replace(choices, purity=purity_text(before.source.data, available) or None)
    return choices
