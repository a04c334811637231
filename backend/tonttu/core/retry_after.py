"""How long a server that turns a request away wants to be left alone."""

import re
import time
from email.utils import parsedate_to_datetime


def seconds_to_wait(retry_after: str) -> float | None:
    """The header holds seconds or a date. None if it holds neither."""
    if re.fullmatch(r"\d+(?:\.\d+)?", retry_after):
        return float(retry_after)
    try:
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    except ValueError:
        return None
