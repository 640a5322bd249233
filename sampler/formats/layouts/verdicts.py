"""What a caller says of a variant, as the reason to leave it out, or "" if there is none."""

from collections.abc import Iterable

from sampler.formats.text import entries

PASSES = frozenset(("pass", "tier1", "tier2", "tier3", "tier4", "tier5"))
"""MuSE's tiers are grades of confidence."""
ALLELE_PASSES = ("SITE", "PASS", ".", "")
"""In Mutect2's AS_FilterStatus, SITE says that the allele has no fault of its own."""

GERMLINE, LOH, NO_VARIANT = "called germline", "called loss of heterozygosity", "called reference"
_IN_WORDS = {"germline": GERMLINE, "loh": LOH, "reference": NO_VARIANT}
NOT_SOMATIC = {
    # VarScan
    "ss": {"0": NO_VARIANT, "1": GERMLINE, "3": LOH},
    "somaticstatus": _IN_WORDS,
    # VarDict. The normal has the variant in each: at another frequency in AFDiff, and alone in Deletion.
    "status": dict.fromkeys(("germline", "afdiff", "deletion"), GERMLINE)
    | dict.fromkeys(("strongloh", "likelyloh"), LOH),
    # MAF
    "mutationstatus": _IN_WORDS,
}
"""By the name of a column or of an INFO field, the values that say that a variant is not somatic."""


def of_filters(filters: Iterable[str]) -> str:
    failed = [name for name in filters if name.lower() not in PASSES and not entries.is_missing(name)]
    return f"failed FILTER ({';'.join(failed)})" if failed else ""


def of_status(field: str, value: str) -> str:
    reason = NOT_SOMATIC[field.lower()].get(value.lower())
    return f"{reason}, not somatic" if reason else ""


def of_alleles(status: str, count: int) -> list[str]:
    """From AS_FilterStatus, in which | divides the `count` variant alleles, and commas an allele's faults."""
    faults = [each.strip("[] ") for each in status.split("|")]
    if len(faults) != count:  # The site was split or merged after it was filtered.
        return [""] * count
    return ["" if each in ALLELE_PASSES else f"failed AS_FilterStatus ({each})" for each in faults]
