"""Small inputs. A table is written on one line: spaces divide entries, and " / " divides rows."""

import re

import numpy as np
import pytest

import sampler
from sampler.formats.text.source import Upload


def file(text, name="table.tsv"):
    return Upload(name, "".join("\t".join(row.split()) + "\n" for row in re.split(" / ?", text)).encode())


def read(*texts, **choices):
    return sampler.read(*(file(text, f"table{k + 1}.tsv") for k, text in enumerate(texts)), **choices)


def refused(message):
    return pytest.raises(sampler.InputError, match=re.escape(message))


def left_out(data):
    return data.roster[data.roster != ""].to_dict()


def copies(data, sample=0):
    """Each mutation's major, minor and normal copy number."""
    return list(zip(*(field[:, sample].tolist() for field in data.copy_number[:3]), strict=True))


def reads(data):
    """Each mutation's variant reads and depth in each sample."""
    return {name: list(zip(data.alt[i], data.depth[i], strict=True)) for i, name in enumerate(data.ids)}


def finished(run):
    run.resume()
    return run.result()


def with_backgrounds():
    """Simulated calls: 30 in the trunk, 35 in the first sample's tail, and 5 germline variants.

    The purities are 0.7 and 0.6, and only the first is given.
    """
    tail = np.c_[1 / np.linspace(1 / 0.02, 1 / 0.17, 35), np.zeros(35)]
    vafs = np.r_[[[0.35, 0.3]] * 30, tail, [[0.5, 0.5]] * 5]
    scatter = np.sqrt(vafs * (1 - vafs) / 500) * np.sin(np.arange(140).reshape(70, 2))
    alt, copy_number = np.round(500 * (vafs + scatter)), sampler.CopyNumber(purity=[0.7, np.nan])
    chromosomes = [str(1 + item % 22) for item in range(70)]
    return sampler.Counts(
        alt, 500 * (alt > 0), copy_number, chromosomes=chromosomes, notes=["Simulated data."]
    )
