"""Where the embedded model's files are, and fetching them on first use."""

import hashlib
import io
import os
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from judgekit.providers.call import CallFailed, Fault
from judgekit.providers.embedded_memory import ALTERNATIVES, require_memory

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
DEFAULT_REVISION = "fcdab600285a1a9288ed2b08a38e2499bb9cca79"

# Repositories also hold ONNX exports and training logs, in folders.
_WANTED = {"allow_patterns": ["*.json", "*.safetensors", "*.jinja"], "ignore_patterns": ["*/*"]}


def local_folder(model: str) -> Path | None:
    folder = Path(model).expanduser()
    return folder.resolve() if folder.is_dir() else None


def revision_of(model: str) -> str:
    """A name for these exact weights. The hub is asked only about a model that it has never served here."""
    if folder := local_folder(model):
        # Hashing gigabytes would take longer than reading stored verdicts does.
        files = sorted(file for pattern in _WANTED["allow_patterns"] for file in folder.glob(pattern))
        stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return hashlib.sha256(repr(stamps).encode()).hexdigest()[:40]
    if model == DEFAULT_MODEL:
        return DEFAULT_REVISION
    hub = _hub()
    try:
        config = hub.try_to_load_from_cache(model, "config.json")
        if not isinstance(config, str):
            config = hub.hf_hub_download(model, "config.json")
    except Exception as error:  # the hub's errors share no base class
        raise _unavailable(model, error) from error
    return Path(config).parent.name


def fetch(model: str, notify: Callable[[str], None]) -> Path:
    """The folder that holds the model, once it is known to fit in memory."""
    folder = local_folder(model) or _cached(model) or _download(model, notify)
    weights = list(folder.glob("*.safetensors"))
    if not (weights and (folder / "config.json").is_file() and (folder / "tokenizer.json").is_file()):
        raise CallFailed(
            Fault.FATAL,
            f"{model} is not a model that judgekit can load: "
            "it needs config.json, tokenizer.json and weights in .safetensors files.",
        )
    require_memory(model, sum(file.stat().st_size for file in weights))
    return folder


def _hub() -> ModuleType:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read on import
    import huggingface_hub

    return huggingface_hub


def _cached(model: str) -> Path | None:
    revision = revision_of(model)
    try:
        folder = Path(_hub().snapshot_download(model, revision=revision, local_files_only=True, **_WANTED))
    except FileNotFoundError:  # never fetched, or interrupted
        return None
    return folder if any(folder.glob("*.safetensors")) else None


def _download(model: str, notify: Callable[[str], None]) -> Path:
    hub, revision = _hub(), revision_of(model)
    try:
        files = hub.HfApi().list_repo_tree(model, revision=revision)
        sizes = {file.path: getattr(file, "size", 0) for file in files}
        weights = sum(size for name, size in sizes.items() if name.endswith(".safetensors"))
        require_memory(model, weights)
        notify(
            f"Downloading the embedded judge, {model} ({weights / 1e9:.1f} GB), from Hugging Face "
            f"to {hub.constants.HF_HUB_CACHE}. This happens once."
        )
        progress = _progress(weights, notify)
        return Path(hub.snapshot_download(model, revision=revision, tqdm_class=progress, **_WANTED))
    except CallFailed:
        raise
    except Exception as error:
        raise _unavailable(model, error) from error


def _progress(size: int, notify: Callable[[str], None]) -> type:
    """A progress bar that speaks in whole lines, one for each tenth, so that logs and apps can show it."""
    from tqdm import tqdm  # type: ignore[import-untyped]

    told = 0

    class Tenths(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            nonlocal told
            super().update(n)
            if self.unit == "B" and size and (tenths := min(10, int(10 * self.n / size))) > told:
                told = tenths
                notify(f"Downloaded {tenths * 10}% of {size / 1e9:.1f} GB")

    return Tenths


def _unavailable(model: str, error: Exception) -> CallFailed:
    cause = str(error.__cause__ or error).strip().partition("\n")[0]
    return CallFailed(
        Fault.FATAL,
        f"{model} is not a folder, and could not be fetched from Hugging Face ({cause}). "
        f"Check the name, the connection and the free disk space. {ALTERNATIVES}",
    )
