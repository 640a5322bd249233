"""Small tables written on one line: spaces divide cells, and " / " divides rows."""

import re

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
