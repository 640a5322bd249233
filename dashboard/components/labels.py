"""The page's names for the settings, where the library has its keywords."""

import re

from sampler.settings import Settings

_NAMES = list(Settings().as_dict())
_CODED = [name for name in _NAMES if not name.isalpha()]
# A name such as "noise" is also a plain word, so it counts only where it opens a message.
_NAMED = re.compile(rf"^(?:{'|'.join(_NAMES)})\b|\b(?:{'|'.join(_CODED)})\b")


def label(name: str) -> str:
    return str(Settings.param[name].label)


def with_labels(refusal: object) -> str:
    """The library's refusal of a setting, with κ₀ for kappa0 and so on."""
    return _NAMED.sub(lambda found: label(found[0]), str(refusal))
