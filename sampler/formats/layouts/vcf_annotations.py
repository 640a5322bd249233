"""Each allele's gene and protein change, from what an annotator wrote in a VCF's INFO column."""

import re
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

import pandas as pd

from sampler.formats.layouts import columns
from sampler.formats.layouts.records import Records

LISTS = ("CSQ", "ANN", "FUNCOTATION", "EFF")
"""The keys of VEP, SnpEff, Funcotator and early SnpEff. Each lists consequences, whose parts
are divided by | and named in the header."""
PARTS = {
    "gene": ("symbol", "genename", "hugosymbol", "gene"),
    "change": ("hgvsp", "proteinchange", "aminoacidchange"),
    "residues": ("aminoacids",),
    "place": ("proteinposition",),
    "allele": ("allele", "tumorseqallele2", "genotypenumber", "genotype"),
    "number": ("allelenum",),
    "canonical": ("pick", "canonical"),
}
PLAIN = {
    "gene": ("Gene.refGene", "Gene.refGeneWithVer", "GENE", "Gene", "SYMBOL"),
    "change": ("AAChange.refGene", "AAChange.refGeneWithVer", "HGVSP", "AA_CHANGE"),
}
"""Keys that hold one thing each, as ANNOVAR's do."""


class Described(NamedTuple):
    gene: str
    protein_change: str


def attached(records: Records, text: str) -> Records:
    """With the columns `gene` and `protein_change`, if the header declares a key that gives them."""
    header, _, body = text.partition("\n#CHROM")
    declared = dict(re.findall(r'^##INFO=<ID=([^,]+),.*?Description="(.*)"', header, re.MULTILINE))
    lists = {key: _places(declared[key]) for key in LISTS if key in declared}
    if not (lists or declared.keys() & PLAIN["gene"]):
        return records
    found = {}
    for line in body.split("\n")[1:]:
        if len(fields := line.split("\t", 8)) < 8:
            continue
        chromosome, position, _, ref, alts, _, _, entries = fields[:8]
        info = dict(entry.partition("=")[::2] for entry in entries.split(";"))
        alleles = [ref, *alts.split(",")]
        for k in range(1, len(alleles)):
            listed = (_from_list(info[key], at, alleles, k) for key, at in lists.items() if key in info)
            described = next((each for each in listed if each.gene), None) or _from_plain(info, alleles)
            found[f"{chromosome}_{position}_{ref}_{alleles[k]}"] = described
    table = pd.DataFrame(list(found.values()), list(found), Described._fields, dtype=object)
    items, ids = records.codes("item")
    return replace(records, frame=records.frame.assign(annotation=items), annotations=table.reindex(ids))


def _places(description: str) -> dict[str, int]:
    """Where each of PARTS stands in a consequence."""
    names = re.split(r"[|(]", re.sub(r"Gencode_\d+_", "", description.rpartition(":")[2]))
    return {part: names.index(name) for part, name in columns.roles(names, PARTS).items()}


def _from_list(value: str, places: dict[str, int], alleles: list[str], k: int) -> Described:
    """Of the consequences of alleles[k], one with a protein change is best, and then a canonical one."""
    consequences = []
    for consequence in re.split("[,#]", value):
        # Funcotator writes [a|b|c], and EFF is a(b|c).
        entries = re.sub(r"^([^|(]*)\(", r"\1|", consequence).strip("[])").split("|")
        parts = {part: entries[place] for part, place in places.items() if place < len(entries)}
        if parts.get("gene") and _is_about(parts, alleles, k):
            consequences.append((parts["gene"], _change(parts), parts.get("canonical") in ("YES", "1")))
    gene, change, _ = max(consequences, key=lambda each: (each[1] != "", each[2]), default=("", "", False))
    return Described(gene, change)


def _is_about(parts: dict[str, str], alleles: list[str], k: int) -> bool:
    """VEP drops the first base where all the alleles share it, and SnpEff's EFF may give a number."""
    if len(alleles) == 2:
        return True
    spellings = [alleles[k], str(k)]
    is_vep = "residues" in parts
    if is_vep and len({allele[0] for allele in alleles}) == 1 and len(set(map(len, alleles))) > 1:
        spellings[0] = alleles[k][1:] or "-"
    return (parts.get("number") or parts.get("allele")) in spellings


def _change(parts: dict[str, str]) -> str:
    """Without the protein's accession, or a change of DNA. VEP gives R/H and 175 unless asked for HGVS."""
    if change := unquote(parts.get("change", "")).rpartition(":")[2].partition("/")[0]:
        return "" if change.startswith(("c.", "n.")) else change
    before, changed, after = parts.get("residues", "").partition("/")
    return f"p.{before}{parts.get('place', '').partition('/')[0]}{after}" if changed else ""


def _from_plain(info: dict[str, str], alleles: list[str]) -> Described:
    """These keys do not say which allele they mean, so a site with several gets only its gene."""
    gene, change = (next((info[key] for key in keys if key in info), "") for keys in PLAIN.values())
    protein = re.search(r"p\.[^,:]+", change) if len(alleles) == 2 else None
    return Described(gene.replace(r"\x3b", ";"), protein[0] if protein else "")
