"""The one error and the one warning that hitmiss raises."""

from collections.abc import Collection


class InputError(ValueError):
    """The input cannot be scored. The message says what is wrong, where, and what to do."""


class DataWarning(UserWarning):
    """Some data was missing or left out, or there is too little of it."""


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{option} cannot be {value!r}. Choose one of: {', '.join(choices)}.")


def check_share(option: str, value: object) -> None:
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError(f"{option} must be a number from 0 to 1, such as 0.9, not {value!r}.")
