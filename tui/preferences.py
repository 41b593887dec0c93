"""What the app remembers about the person at this computer: their name and their colours."""

import json
from contextlib import suppress
from pathlib import Path

from typer import get_app_dir

from judgekit.errors import JudgekitError
from judgekit.files.write import replacing


def recall(name: str) -> str | None:
    value = _read().get(name)
    return value if isinstance(value, str) and value else None


def remember(name: str, value: str) -> None:
    # With a read-only home folder, the app only has to ask again.
    with suppress(OSError, JudgekitError):
        _file().parent.mkdir(parents=True, exist_ok=True)
        with replacing(_file()) as stream:
            json.dump(_read() | {name: value}, stream)


def _file() -> Path:
    return Path(get_app_dir("judgekit")) / "app.json"


def _read() -> dict[str, object]:
    try:
        return dict(json.loads(_file().read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
