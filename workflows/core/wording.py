"""Small turns of phrase that messages share."""

import re


def counted(number: int, noun: str, plural: str = "") -> str:
    """As in "1 line" and "1,200 lines"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def file_stem(*parts: object) -> str:
    """Users' names as the start of a file name that every system takes."""
    return re.sub(r"\W+", "-", " ".join(map(str, parts))).strip("-")[:120]
