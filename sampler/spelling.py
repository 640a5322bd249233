"""How settings are typed: in a command, an address or a box on the page."""

from typing import Any

import param

from sampler.settings import Settings


def from_text(name: str, text: str) -> Any:
    """A setting's value as it is typed. What cannot be one is returned as it is, for `replace` to refuse."""
    parameter = Settings.param.objects(instance=False).get(name)
    if isinstance(parameter, param.Boolean):
        return {"true": True, "false": False}.get(text.lower(), text)
    try:
        number = float(text)
    except ValueError:
        return text
    return int(number) if isinstance(parameter, param.Integer) and number.is_integer() else number


def option_name(name: str) -> str:
    """How the command line spells a setting or a keyword of `read`: max_clusters is --max-clusters."""
    return "--" + name.replace("_", "-")
