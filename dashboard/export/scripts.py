"""A command and a Python script that make a fresh run of what the page shows."""

import shlex
from typing import Any

from dashboard.app.download import file_name
from dashboard.app.session import Source
from sampler.formats.results import SAVED_RUN
from sampler.settings import Settings
from sampler.spelling import option_name

FRESH = "A fresh run with the current settings. It does not replay changes that you made while sampling."


def advice(source: Source) -> str:
    if source.files:
        return f"{FRESH} Run it in the folder that holds your files."
    return FRESH if _simulated(source) else f"{FRESH} Download the saved run first: it holds these data."


def command(source: Source, asked: Settings) -> str:
    if source.files:
        words = [*map(_as_file, source.files), *_options(source.choices)]
    elif _simulated(source):
        words = [
            "--example",
            ",".join([str(source.example), *(f"{k}={v!r}" for k, v in source.options.items())]),
        ]
    else:
        return shlex.join(["dpscope", "fit", file_name(source, SAVED_RUN), "--restart", "-o", "results"])
    return shlex.join(["dpscope", "fit", *words, *_options(asked.to_repeat()), "-o", "results"])


def python(source: Source, asked: Settings) -> str:
    if source.files:
        lines = ["", f"data = sampler.read({_arguments(*map(repr, source.files), **source.choices)})"]
    elif _simulated(source):
        made = f"EXAMPLES[{source.example!r}].make({_arguments(**source.options)})"
        lines = ["from sampler.simulate import EXAMPLES", "", f"data = {made}.data"]
    else:
        lines = [
            "",
            f"run = sampler.load({file_name(source, SAVED_RUN)!r})",
            "run.restart()",
            "run.resume()",
            "result = run.result()",
        ]
        return "\n".join(["import sampler", *lines])
    return "\n".join(
        ["import sampler", *lines, f"result = sampler.fit({_arguments('data', **asked.to_repeat())})"]
    )


def _simulated(source: Source) -> bool:
    return bool(source.example) and not source.edited


def _as_file(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name


def _options(values: dict[str, Any]) -> list[str]:
    words = []
    for name, value in values.items():
        if isinstance(value, bool):
            words.append(option_name(name if value else f"no_{name}"))
        else:
            for each in value if isinstance(value, list | tuple) else [value]:
                words += [option_name(name), str(each)]
    return words


def _arguments(*given: str, **keywords: Any) -> str:
    return ", ".join([*given, *(f"{name}={value!r}" for name, value in keywords.items())])
