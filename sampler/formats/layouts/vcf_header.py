"""The matched normals that a VCF's header declares."""

import re

NORMAL_SAMPLES = {"id": ("normal",), "genomes": ("germline",), "description": ("normal", "wild type")}
"""A ##SAMPLE line with one of these values describes a normal."""
NAMES = ("id", "samplename", "name")
"""The keys of that line that may hold the name of the sample's column."""


def normals(header: str, samples: list[str]) -> tuple[str, ...]:
    found = re.findall(r"^##normal_sample=(.*)", header, re.MULTILINE)  # Mutect2
    for line in _lines(header, "SAMPLE"):
        if any(line.get(key, "").lower() in values for key, values in NORMAL_SAMPLES.items()):
            found += [line[key] for key in NAMES if key in line]
    # VCF 4.2 calls the tumour Derived, and 4.3 calls it ID. One tumour may be the origin of another.
    origins = {
        line.get("derived", line.get("id")): line.get("original") for line in _lines(header, "PEDIGREE")
    }
    found += [name for name in origins.values() if name and not origins.get(name)]
    # VarDict puts the normal second, and names it after the tumour unless it is given a name.
    found += [f"{name}-match" for name in samples]
    if "##source=VarDict" in header and "##INFO=<ID=STATUS," in header and len(samples) == 2:
        found.append(samples[1])
    return tuple(name for name in samples if name in found)


def _lines(header: str, kind: str) -> list[dict[str, str]]:
    return [
        {key.lower(): value.strip('" ') for key, value in re.findall(r'(\w+)=("[^"]*"|[^,]*)', line)}
        for line in re.findall(rf"^##{kind}=<(.*)>", header, re.MULTILINE)
    ]
