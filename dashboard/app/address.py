"""The page's address: an example, its options and the settings. It never names a file."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode

from dashboard.app.session import OPTIONS, Source
from sampler.errors import InputError
from sampler.settings import Settings
from sampler.simulate import example_named
from sampler.spelling import from_text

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
    typed = {name: texts.pop(name) for name in OPTIONS.get(example, {}) if name in texts}
    options = {} if example is None else example_named(example).parse_options(typed)
    settings = {name: from_text(name, text) for name, text in texts.items()}
    Settings().replace(**settings)  # This refuses an unknown name or a bad value.
    return Link(example, options, Settings().as_dict() | settings if example else settings)


def query(source: Source, asked: Settings) -> str:
    """The address's query string. It is empty for a user's own data, which an address cannot restore."""
    if source.example is None:
        return ""
    # The option `noise` of three-clusters shares its name with a setting, which measurements do not use.
    settings = {name: value for name, value in asked.to_repeat().items() if name not in source.options}
    fields = source.options | settings
    texts = {name: str(value).lower().removesuffix(".0") for name, value in fields.items()}
    return urlencode({"example": source.example} | texts)
