"""Which sample a file belongs to, where only its name says so."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from sampler.errors import InputError
from sampler.formats.layouts import counts, measurements
from sampler.formats.layouts.records import UNNAMED, Purity, Records, Segments
from sampler.formats.text.choices import listed
from sampler.formats.text.source import stem_of

VARIANT_KINDS = ("snv", "snp", "mnv", "sub", "mut", "indel", "caveman", "pindel")
"""Words by which the names of one tumour's files differ. Each may end in s."""
_KIND = re.compile(rf"(?:^|[\W_])(?:{'|'.join(VARIANT_KINDS)})s?(?![^\W_])", re.IGNORECASE)


def with_sample_names(parts: list[Records]) -> list[Records]:
    """A sample without a name of its own takes its file's."""
    generic = {UNNAMED, *((*counts.TUMOUR, *measurements.VALUE) if len(parts) > 1 else ())}
    names = _file_names([PurePath(part.sources[0]) for part in parts])
    if all(part.are_counts for part in parts):
        names = _without_kinds(names, parts)
    named = []
    for part, name in zip(parts, names, strict=True):
        own = [sample for sample in part.samples if sample not in part.matched_normals]
        nameless = len(own) == 1 and own[0].lower() in generic and part.layout not in ("long table", "MAF")
        named.append(part.renaming({own[0]: name}) if nameless else part)
    return named


def matched[OfSample: (Segments, Purity)](
    given: Sequence[OfSample], samples: Sequence[str]
) -> tuple[OfSample, ...]:
    """Each with its sample: the one that it names, or the one in its file's name.

    Failing those, a lone file of segments serves every sample, and a lone purity serves a lone sample.
    """
    result = []
    for each in given:
        stem = stem_of(each.source)
        inside = [
            s for s in samples if re.search(rf"(?<![^\W_]){re.escape(s)}(?![^\W_])", stem, re.IGNORECASE)
        ]
        names = [each.sample] if each.sample else sorted(inside, key=len)[-1:]
        serves_all = len(given) == 1 and (isinstance(each, Segments) or len(samples) == 1)
        result += [each._replace(sample=name) for name in names or (samples if serves_all else [])]
    placed = {each.source for each in result if each.sample in samples}
    for each in given:
        if each.source not in placed:
            what, option = (
                ("segments", "--segments SAMPLE=FILE")
                if isinstance(each, Segments)
                else ("a purity", "--purity SAMPLE=0.7")
            )
            raise InputError(
                f"{each.source} has {what} for none of the samples, {listed(samples)}. Name the file after "
                f"its sample, or add a column named sample ({option} also serves)."
            )
    return tuple(result)


def _file_names(paths: list[PurePath]) -> list[str]:
    """Each file's stem, with its folder if a file in another folder has that stem too."""
    stems = [stem_of(path.name) for path in paths]
    folders: dict[str, set[PurePath]] = {}
    for stem, path in zip(stems, paths, strict=True):
        folders.setdefault(stem, set()).add(path.parent)
    return [
        (path.parent / stem).as_posix() if len(folders[stem]) > 1 else stem
        for stem, path in zip(stems, paths, strict=True)
    ]


def _without_kinds(names: list[str], parts: list[Records]) -> list[str]:
    """T.snv and T.indel both become T. Files that share a mutation are not two halves of one sample."""
    shorter = [_KIND.sub("", name).lstrip("._- ") or "tumour" for name in names]
    if len(set(shorter)) == len(set(names)):
        return names
    seen: dict[str, set[str]] = {}
    for name, part in zip(shorter, parts, strict=True):
        items = part.codes("item")[1]
        if not seen.setdefault(name, set()).isdisjoint(items):
            return names
        seen[name].update(items)
    return shorter
