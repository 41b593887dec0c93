"""Whether a model fits in memory, asked before the system answers by killing the process."""

from collections.abc import Iterator
from pathlib import Path

from judgekit.providers.call import CallFailed, Fault

ALTERNATIVES = (
    "Other judges: a hosted model (--judge anthropic/MODEL or openai/MODEL), "
    "a server (--judge NAME --api-base URL), or a smaller embedded model (--judge local:HF_ID_OR_FOLDER)."
)


def require_memory(model: str, weight_bytes: int) -> None:
    needed, free = needed_bytes(weight_bytes), available_bytes()
    if free < needed:
        raise CallFailed(
            Fault.FATAL,
            f"The embedded judge, {model}, needs about {needed / 1e9:.1f} GB of memory, "
            f"and {free / 1e9:.1f} GB is available. {ALTERNATIVES}",
        )


def needed_bytes(weight_bytes: int) -> int:
    """Measured. The weight files are mapped as well during the load, but those pages can be given back."""
    return int(weight_bytes * 1.25) + 300_000_000


def available_bytes(root: Path = Path("/")) -> int:
    import psutil

    return min([psutil.virtual_memory().available, *_cgroup_headroom(root)])


def _cgroup_headroom(root: Path) -> Iterator[int]:
    """The room under each limit on this process: a container sees its host's memory, but cannot use it."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, group = line.split(":", 2)
        if not controllers:
            mount, limit_file, in_use = root / "sys/fs/cgroup", "memory.max", "anon"
        elif "memory" in controllers.split(","):
            mount, limit_file, in_use = root / "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"
        else:
            continue
        own = Path(group.lstrip("/"))
        for level in (own, *own.parents):
            try:
                limit = int((mount / level / limit_file).read_text())
                counters = (mount / level / "memory.stat").read_text().splitlines()
            except (OSError, ValueError):  # not visible from here, or "max"
                continue
            yield max(0, limit - int(dict(map(str.split, counters)).get(in_use, 0)))
