"""Run this file as a script to rewrite the table in docs/settings.md."""

import re
from pathlib import Path

import numpy as np
import param
import pytest

from sampler import Counts, InputError, Measurements, Settings
from sampler.spelling import option_name

PAGE = Path(__file__).parents[2] / "docs" / "settings.md"
COUNTS, MEASUREMENTS = Counts([1, 2], [9, 9]), Measurements([1, 2], [1, 1])


def current_page():
    rows = ["| Setting | Option | Default | Allowed | Meaning |", "|---|---|---|---|---|"]
    for name, default in Settings().as_dict().items():
        setting = Settings.param[name]
        choices = [True, False] if isinstance(setting, param.Boolean) else getattr(setting, "objects", [])
        ends = [int(end) if end >= 1 else end for end in getattr(setting, "bounds", ())]
        allowed = ", ".join([f"`{choice}`" for choice in choices] + (ends and ["{:,} to {:,}".format(*ends)]))
        shown = "automatic" if default is None else f"`{default}`"
        rows.append(f"| `{name}` | `{option_name(name)}` | {shown} | {allowed} | {setting.doc} |")
    table = "\n".join(rows) + "\n"
    page, found = re.subn(r"(?m)^\| Setting .*\n(\|.*\n)*", lambda _: table, PAGE.read_text("utf-8"))
    assert found == 1
    return page


def test_the_docs_list_the_declared_settings():
    assert PAGE.read_text("utf-8") == current_page(), "run: python tests/sampler/test_settings.py"


def test_replace_copies_and_takes_numpy_numbers():
    settings = Settings()
    assert settings.replace(seed=np.int64(5)).seed == 5
    assert settings.as_dict() == Settings().as_dict()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"chains": 0}, "chains must be a whole number from 1 to"),
        ({"chains": 1.5}, "chains must be a whole number"),
        ({"kappa0": float("nan")}, "kappa0 must be a number"),
        ({"loss": "binder"}, "one of 'auto', 'credible', 'pear', 'vi'"),
        ({"ignore_uncertainty": "yes"}, "True or False"),
        ({"overdispersion": 0}, "'auto' or 'none' or a number from 1"),
        ({"chain": 2}, "There is no setting 'chain'"),
    ],
)
def test_a_bad_setting_is_named(change, message):
    with pytest.raises(InputError, match=message):
        Settings().replace(**change)


@pytest.mark.parametrize(
    ("data", "model", "expected"),
    [
        (COUNTS, "auto", ("binomial", 0.01, 0.01)),
        (COUNTS, "gaussian", ("gaussian", 3, 4)),
        (MEASUREMENTS, "auto", ("gaussian", 3, 4)),
    ],
)
def test_each_model_gets_its_papers_prior(data, model, expected):
    settings = Settings(model=model).resolved(data)
    assert (settings.model, settings.alpha_shape, settings.alpha_rate) == expected


def test_given_settings_survive_resolving():
    settings = Settings(alpha_shape=7, iterations=12).resolved(COUNTS)
    assert (settings.alpha_shape, settings.iterations) == (7, 12)


def test_the_binomial_model_refuses_measurements():
    with pytest.raises(InputError, match="needs read counts"):
        Settings(model="binomial").resolved(MEASUREMENTS)


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
