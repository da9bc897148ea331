"""Where a story and a key may go. A workflow can name this computer, or a server set up here."""

import ipaddress
import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .chat import LlmError

# Narrow on purpose: no user name, query, fragment or escape for two parsers to disagree about.
_ADDRESS = (
    r"(?i)(https?)://([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?((?:/[a-z0-9_~-][a-z0-9._~-]*)*)/?"
)


@dataclass(frozen=True)
class Server:
    url: str  # up to and including /v1
    key: str = field(default="", repr=False)
    set_up: bool = False  # listed in the settings file, and so trusted with the story

    @property
    def is_local(self) -> bool:
        match = re.fullmatch(_ADDRESS, self.url)
        host = match[2].strip("[]") if match else ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"


def find_server(typed: str, settings: Path) -> Server:
    """`typed` comes from a workflow, which may be a stranger's. It never gets a key by address."""
    typed = typed.strip()
    listed = _read_settings(settings)
    if typed in listed:
        return _set_up(typed, listed[typed], settings)
    url = _base_url(typed if "://" in typed else f"http://{typed}")
    if url and Server(url).is_local:
        return Server(url)
    # What was typed is not repeated: it may be a key, pasted in the wrong place.
    raise LlmError(
        "The server must be an address on this computer, such as http://127.0.0.1:11434/v1, or "
        f"a name from {settings} (it has: {', '.join(listed) or 'none yet'}). Add other servers "
        'there, as {"studio": {"url": "https://example.com/v1", "key": "..."}}, so that a shared '
        "workflow cannot send your story or key elsewhere."
    )


def _read_settings(settings: Path) -> dict[str, Any]:
    if not settings.is_file():
        return {}
    try:
        listed = json.loads(settings.read_bytes())
    except ValueError as error:
        line = getattr(error, "lineno", 1)
        raise LlmError(f"{settings} is not valid JSON. Check line {line}.") from None
    if not isinstance(listed, dict):
        raise LlmError(f'{settings} must look like {{"studio": {{"url": "..."}}}}.')
    return listed


def _set_up(name: str, entry: Any, settings: Path) -> Server:
    url = _base_url(str(entry.get("url"))) if isinstance(entry, dict) else None
    if url is None:
        raise LlmError(f'In {settings}, {name} needs a "url" such as "https://example.com/v1".')
    key = str(entry.get("key") or os.environ.get(str(entry.get("key_env", "")), "")).strip()
    if entry.get("key_env") and not key:
        raise LlmError(f'Set the variable that "key_env" names for {name}, and restart ComfyUI.')
    if not re.fullmatch(r"[!-~]*", key):
        raise LlmError(f"The key for {name} has a space or an odd character in it. Copy it again.")
    return Server(url, key, set_up=True)


def _base_url(typed: str) -> str | None:
    match = re.fullmatch(_ADDRESS, typed.strip(), re.ASCII)
    if match is None or int((match[3] or ":0")[1:]) > 65535:
        return None
    path = match[4].removesuffix("/chat/completions") or "/v1"
    return f"{match[1].lower()}://{match[2].lower()}{match[3] or ''}{path}"
