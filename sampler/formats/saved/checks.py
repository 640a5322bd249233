"""How the parts of a saved run are checked. A ValueError is reported as damage to the file."""

from typing import Any


def require(holds: Any) -> None:
    if not holds:
        raise ValueError("the parts of the file contradict each other")


def whole(*numbers: Any) -> bool:
    return all(type(number) is int and 0 <= number < 2**62 for number in numbers)
