"""Access to parsed JSON of unknown shape. A value of the wrong type is treated as missing."""

from datetime import UTC, datetime
from typing import Any

type JsonObject = dict[str, Any]


def get_field(value: Any, *path: str) -> Any:
    """Return the value under the nested keys ``path``, or ``None``."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def get_string(value: Any, *keys: str) -> str:
    """Return the first nonempty string under one of ``keys``, or else ``""``."""
    for key in keys if isinstance(value, dict) else ():
        if (field := value.get(key)) and isinstance(field, str):
            return field
    return ""


def select_objects(value: Any) -> list[JsonObject]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def format_unix_time(value: str, units_per_second: int = 1) -> str:
    """Return ``value`` in ISO 8601, or unchanged if it is not a Unix time."""
    try:
        return datetime.fromtimestamp(float(value) // units_per_second, UTC).isoformat()
    except ValueError, OverflowError, OSError:
        return value
