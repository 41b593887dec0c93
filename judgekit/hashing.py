"""Content hashes. Stores keep them, so the recipe cannot change without a migration."""

import hashlib
import json

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(*parts: object) -> str:
    return hashlib.sha256(_encode(parts).encode()).hexdigest()[:32]
