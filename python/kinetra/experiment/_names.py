"""File names for ids, which may be any text."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable

_LONGEST = 60
_DEVICES_OF_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


def file_names(ids: Iterable[str]) -> dict[str, str]:
    """By id, a name without a dot that is valid on every system, and distinct also where case is ignored."""
    listed = list(ids)
    spellings = Counter(id.lower() for id in listed)

    def name(id: str) -> str:
        safe = re.sub(r"[^A-Za-z0-9_-]+", "_", id).lstrip("-")[:_LONGEST]
        if safe == id and spellings[id.lower()] == 1 and not _DEVICES_OF_WINDOWS.fullmatch(id):
            return id
        return f"{safe}+{hashlib.sha256(id.encode(errors='surrogatepass')).hexdigest()[:8]}"

    return {id: name(id) for id in listed}
