"""Shapes that fit a phone."""

from collections.abc import Sequence

from tonttu.core.reply import Button, in_rows

_HALF_ROW_LABEL = 18


def button_rows(buttons: Sequence[Button]) -> list[list[Button]]:
    """Two abreast if every label would still show whole."""
    abreast = 2 if all(len(button.label) <= _HALF_ROW_LABEL for button in buttons) else 1
    return in_rows(buttons, abreast)


def percent(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.0f}%"
