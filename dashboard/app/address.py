"""The page's address: an example, its options and the settings. It never names a file."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode

from dashboard.app.session import MOST_OPTION, OPTIONS, Source
from sampler.errors import InputError
from sampler.settings import Settings, from_text
from sampler.simulate import EXAMPLES

NOT_OURS = ("theme", "bokeh-session-id")


class Link(NamedTuple):
    example: str | None
    options: dict[str, float]
    settings: dict[str, Any]


def parse(arguments: Mapping[str, list[bytes]]) -> Link:
    """With an example, every setting that is not named has its default, whatever the server's own are."""
    texts = {}
    for name, values in arguments.items():
        if len(values) > 1:
            raise InputError(f"{name} is given {len(values)} times. Give it once.")
        if name not in NOT_OURS:
            texts[name] = values[0].decode(errors="replace")
    example = texts.pop("example", None)
    if example is not None and example not in EXAMPLES:
        raise InputError(f"There is no example {example!r}. The examples are: {', '.join(EXAMPLES)}.")
    options = {name: _option(name, texts.pop(name)) for name in OPTIONS.get(example, {}) if name in texts}
    settings = {name: from_text(name, text) for name, text in texts.items()}
    Settings().replace(**settings)  # This refuses an unknown name or a bad value.
    return Link(example, options, Settings().as_dict() | settings if example else settings)


def query(source: Source, asked: Settings) -> str:
    """The address's query string. It is empty for a user's own data, which an address cannot restore."""
    if source.example is None:
        return ""
    fields = source.options | asked.to_repeat()
    texts = {name: str(value).lower().removesuffix(".0") for name, value in fields.items()}
    return urlencode({"example": source.example} | texts)


def _option(name: str, text: str) -> float:
    value = from_text(name, text)
    if isinstance(value, str) or not 0 < value <= MOST_OPTION:
        raise InputError(f"{name} must be a number above 0 and at most {MOST_OPTION:,}, not {text!r}.")
    return value
