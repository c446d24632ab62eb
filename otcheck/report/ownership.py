"""Telling the files that otcheck wrote from those of the user."""

import hashlib
import json
import os
import re
from pathlib import Path

_SEAL = "<!-- otcheck page "
# Pages of version 0.1.0 have no seal.
_UNSEALED = {
    ".html": r'<!DOCTYPE html>\n.*<p class="eyebrow">otcheck\b.*</html>\s*',
    ".md": r'# .*\n## <a name="claims"></a>Claims\n.*\nSeed \d+, budget [^\n]*\n'
    r'|# LALOT on [^\n]*\n\n## <a name=".*',
}


def signed(name: str, text: str) -> str:
    """A page gets a digest, so that an edited one is the user's. A figure gets its own name."""
    if name.endswith(".svg"):
        return f"{text}\n<!-- otcheck figure {name} -->\n"
    if Path(name).suffix not in _UNSEALED:
        return text
    digest = hashlib.sha256(re.sub(r"\r\n?", "\n", text).encode(errors="replace")).hexdigest()
    return f"{text}\n{_SEAL}{digest[:16]} -->\n"


def is_ours(path: Path) -> bool:
    try:
        text = path.read_text("utf-8")
        if path.suffix == ".json":
            return {"format", "title", "seed", "budget", "claims"} <= json.loads(text).keys()
    except (OSError, ValueError, AttributeError, RecursionError):
        return False
    if path.suffix == ".svg":
        return text.endswith(signed(path.name, ""))
    if _SEAL in text:
        return text == signed(path.name, text.rpartition(f"\n{_SEAL}")[0])
    return path.suffix in _UNSEALED and bool(re.fullmatch(_UNSEALED[path.suffix], text, re.S))


def is_foreign(path: Path) -> bool:
    """Whether writing to `path` would lose something."""
    if os.path.isfile(path):
        return path.stat().st_size > 0 and not is_ours(path)
    return os.path.lexists(path)
