"""The errors and the one warning that hitmiss raises."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral

OptionValue = str | float | bool | Sequence[str] | Mapping[str, str]


class InputError(ValueError):
    """The input cannot be scored. The message says what is wrong, where, and what to do."""


class DataWarning(UserWarning):
    """Some data was missing or left out, or there is too little of it."""


@dataclass(frozen=True)
class Answer:
    """Options that settle a question, and the reading that they stand for."""

    options: Mapping[str, OptionValue]
    meaning: str = ""


class Question(InputError):
    """The input can be read in several ways. Each of `answers` chooses one, the likeliest first."""

    def __init__(self, cause: str, answers: Sequence[Answer]) -> None:
        super().__init__(cause, answers)
        self.cause, self.answers = cause, list(answers)

    def offering(self, lead: str, lines: Sequence[str]) -> str:
        """Return the cause, and then each answer as written in `lines`."""
        comments = (f"  # {answer.meaning}" if answer.meaning else "" for answer in self.answers)
        offers = (f"  {line}{comment}" for line, comment in zip(lines, comments, strict=True))
        return "\n".join([self.cause, f"{lead}{' one of' * (len(lines) > 1)}:", *offers])

    def __str__(self) -> str:
        each = ((f"{name}={value!r}" for name, value in answer.options.items()) for answer in self.answers)
        return self.offering("Pass", list(map(", ".join, each)))


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{option} cannot be {value!r}. Choose one of: {', '.join(choices)}.")


def check_share(option: str, value: object) -> None:
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError(f"{option} must be a number from 0 to 1, such as 0.9, not {value!r}.")


def check_count(option: str, value: object, least: int, reason: str = "") -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{option} must be a whole number, {least} or more, not {value!r}. {reason}".strip())
