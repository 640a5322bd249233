"""VCF. Each variant allele is a mutation, and each caller has its own fields for the reads."""

import io
import math
import re
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import vcfpy

from sampler.errors import InputError
from sampler.formats.layouts import vcf_header, verdicts
from sampler.formats.layouts.records import Records, from_rows

# They concern fields that the header does not declare, which are read all the same.
warnings.filterwarnings("ignore", category=vcfpy.exceptions.VCFPyWarning)

Reads = tuple[float, float] | None
"""Variant reads and depth."""
STATUS_FIELDS = ("SS", "STATUS")
NO_ALLELE = ("*", "<*>", "<NON_REF>")


class Allele(NamedTuple):
    """One sample's fields, for the variant allele alleles[k]. The reference is alleles[0]."""

    fields: dict[str, Any]
    alleles: list[str]
    k: int

    def numbers(self, key: str, count: int) -> list[float]:
        """The field, if it has this many numbers."""
        value = self.fields.get(key)
        values: list = value if isinstance(value, list) else [value]
        return [] if len(values) != count or None in values else [float(each) for each in values]

    def of_this_allele(self, key: str) -> list[float]:
        """From a field with a number for each variant allele."""
        return self.numbers(key, len(self.alleles) - 1)[self.k - 1 : self.k]

    def sum_of(self, *keys: str) -> list[float]:
        """The sum of fields with one number each, if they are all there."""
        values = [value for key in keys for value in self.numbers(key, 1)]
        return [sum(values)] if len(values) == len(keys) else []

    @property
    def is_called(self) -> bool:
        """Whether a field with room for one variant allele describes this one."""
        called = set(re.findall(r"[1-9]\d*", self.fields.get("GT") or ""))
        return len(self.alleles) == 2 or called == {str(self.k)}


def _from_alt_and_ref(alt: list[float], ref: list[float]) -> Reads:
    return (alt[0], alt[0] + ref[0]) if alt and ref else None


def _from_alt_and_depth(alt: list[float], depth: list[float]) -> Reads:
    return (alt[0], depth[0]) if alt and depth else None


def _allele_depths(a: Allele) -> Reads:
    """A count that is missing spoils its own allele, and no other unless it is the reference's."""
    depths = a.fields.get("AD")
    if not isinstance(depths, list) or len(depths) != len(a.alleles) or None in (depths[0], depths[a.k]):
        return None
    return float(depths[a.k]), sum(float(depth) for depth in depths if depth is not None)


def _bases_by_strand(a: Allele) -> Reads:
    return _from_alt_and_ref(*(a.sum_of(f"F{a.alleles[k]}Z", f"R{a.alleles[k]}Z") for k in (a.k, 0)))


def _strands(a: Allele) -> Reads:
    counts = a.fields.get("DP4") or []
    counts = counts.split(",") if isinstance(counts, str) else counts
    reads = a._replace(fields={"DP4": counts}).numbers("DP4", 4)
    return (sum(reads[2:]), sum(reads)) if reads and a.is_called else None


CALLERS: dict[str, tuple[str, Callable[[Allele], Reads]]] = {
    "AD": ("AD", _allele_depths),
    "AD and RD": (
        "RD",
        lambda a: _from_alt_and_ref(a.numbers("AD", 1), a.numbers("RD", 1)) if a.is_called else None,
    ),
    "AU, CU, GU and TU": (
        "AU",
        lambda a: _from_alt_and_ref(*(a.numbers(a.alleles[k] + "U", 2) for k in (a.k, 0))),
    ),
    "TAR and TIR": ("TIR", lambda a: _from_alt_and_ref(a.numbers("TIR", 2), a.numbers("TAR", 2))),
    "NV and NR": (
        "NV",
        lambda a: _from_alt_and_depth(a.of_this_allele("NV"), a.of_this_allele("NR") or a.numbers("NR", 1)),
    ),
    "MTR and WTR": ("WTR", lambda a: _from_alt_and_ref(a.of_this_allele("MTR"), a.numbers("WTR", 1))),
    "MTR and DEP": ("MTR", lambda a: _from_alt_and_depth(a.of_this_allele("MTR"), a.numbers("DEP", 1))),
    "AO and RO": ("AO", lambda a: _from_alt_and_ref(a.of_this_allele("AO"), a.numbers("RO", 1))),
    "FAZ to RTZ": ("FAZ", _bases_by_strand),
    "PU, NU, PR and NR": (
        "PU",
        lambda a: _from_alt_and_depth(a.sum_of("PU", "NU"), a.sum_of("PR", "NR")) if a.is_called else None,
    ),
    "DP4": ("DP4", _strands),
}
"""Each caller's fields: one that must be in FORMAT, and a function that gives the reads. The first that
gives any is used."""


def read(name: str, text: str) -> Records:
    # vcfpy refuses a pedigree without an ID, as in VCF 4.2, so it is shown the line under another name.
    stream: Any = io.StringIO(re.sub(r"\n\n+", "\n", text).replace("\n##PEDIGREE=", "\n##origin="))
    used: set[str] = set()
    reader = None
    try:
        reader = vcfpy.Reader.from_stream(stream)
        rows = [row for record in reader for row in _rows(record, used)]
    except Exception as error:  # vcfpy lets through whatever a malformed line causes.
        # It reads one line ahead.
        line = stream.getvalue().count("\n", 0, stream.tell()) - 1
        where = f"near line {max(line, 1)}" if reader else "in its header"
        raise InputError(f"{name} is not valid VCF {where}. Correct it, or export it again.") from error
    if not used:
        raise InputError(
            f"{name} has no read counts for any sample. Give a VCF with one of these in FORMAT: "
            f"{'; '.join(CALLERS)}."
        )
    ids, samples, *rest = zip(*rows, strict=True)
    kinds = {"chromosome": object, "position": float, "filter": object, "alt": float, "depth": float}
    fields = {
        field: np.array(values, kind) for (field, kind), values in zip(kinds.items(), rest, strict=True)
    }
    note = f"Reads come from {'; '.join(caller for caller in CALLERS if caller in used)}."
    normals = vcf_header.normals(text[: text.find("\n#CHROM")], reader.header.samples.names)
    return Records("VCF", (name,), from_rows(ids, samples, fields), (note,), normals)


def _rows(record: Any, used: set[str]) -> Iterator[tuple]:
    alleles = [record.REF, *(alt.serialize() for alt in record.ALT)]
    reasons = _reasons(record)
    callers = [(caller, reads) for caller, (key, reads) in CALLERS.items() if key in record.FORMAT]
    # A site without a variant allele still has its row in the results, as one without reads.
    for k in [k for k in range(1, len(alleles)) if alleles[k] not in NO_ALLELE] or [0]:
        name = f"{record.CHROM}_{record.POS}_{record.REF}_{alleles[k] if k else '.'}"
        for call in record.calls:
            found = None
            for caller, reads in callers if k else ():
                if found := reads(Allele(call.data, alleles, k)):
                    used.add(caller)
                    break
            yield name, call.sample, record.CHROM, record.POS, reasons[k], *(found or (math.nan, math.nan))


def _reasons(record: Any) -> list[str]:
    """For each allele, from the reference on, the caller's reason to leave it out."""
    reason = verdicts.of_filters(record.FILTER)
    for key in STATUS_FIELDS:
        if not reason and key in record.INFO:
            reason = verdicts.of_status(key, _as_written(record.INFO[key]))
    if reason or "AS_FilterStatus" not in record.INFO:
        return [reason] * (1 + len(record.ALT))
    return ["", *verdicts.of_alleles(_as_written(record.INFO["AS_FilterStatus"]), len(record.ALT))]


def _as_written(value: Any) -> str:
    """vcfpy splits a field at its commas, or not, as the header says."""
    values = value if isinstance(value, list) else [value]
    return ",".join("." if each is None else str(each) for each in values)
