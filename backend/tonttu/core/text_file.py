"""Reading a small file that an owner has written."""

from pathlib import Path

from tonttu.core.errors import Problem


def read_text_file(path: Path, called: str, most_chars: int, *, newline: str | None = None) -> str:
    """Raises `Problem`, which names the file as `called`. `newline` is as for `open`."""
    try:
        with path.open(encoding="utf-8-sig", newline=newline) as file:
            text = file.read(most_chars + 1)
    except OSError as error:
        raise Problem(f"Cannot read {called} ({error.strerror}): check its path and rights.") from None
    except ValueError:
        raise Problem(f"Cannot read {called}: save it as UTF-8 text.") from None
    if len(text) > most_chars:
        raise Problem(f"Cannot read {called}: keep it under {most_chars:,} characters.")
    return text
