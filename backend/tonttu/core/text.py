"""Shortening, mending and counting in text."""


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def clip_line(text: str, limit: int) -> str:
    """On one line, with single spaces."""
    return clip(" ".join(text.split()), limit)


def clip_middle(text: str, limit: int) -> str:
    """Keep both ends: a list starts with what matters most, and a log ends with it."""
    if len(text) <= limit:
        return text
    gap = "\n[… cut to fit …]\n"
    half = max(limit - len(gap), 2) // 2
    head, tail = text[:half], text[-half:]
    return (head.rpartition("\n")[0] or head) + gap + (tail.partition("\n")[2] or tail)


def well_formed(text: str) -> str:
    """JSON can carry half a surrogate pair, which UTF-8, and so the database and the wire, cannot."""
    return text.encode(errors="replace").decode()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
