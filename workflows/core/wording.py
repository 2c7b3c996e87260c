"""Small turns of phrase that messages share."""

import re


def counted(number: int, noun: str, plural: str = "") -> str:
    """As in "1 line" and "1,200 lines"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def file_stem(*parts: object) -> str:
    """Users' names as the start of a file name that every system takes."""
    return re.sub(r"\W+", "-", " ".join(map(str, parts))).strip("-")[:120]


def fixed(number: float, places: int, *, signed: bool = False) -> str:
    """With so many decimals, or a dash where the number is not known."""
    return "–" if number != number else f"{number:{'+' * signed}z,.{places}f}".replace("-", "−")


def in_figures(number: float) -> str:
    """To three significant digits, or whole: 0.0512, 51.2 and 51,234."""
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"
