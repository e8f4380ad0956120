"""How a result shows itself: a short `repr` in a terminal, and a table in a notebook."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields, is_dataclass
from html import escape
from itertools import islice
from typing import Any, TypeVar

_LONGEST_FIELD = 100  # characters
_MOST_ROWS = 20

_Class = TypeVar("_Class", bound=type)


def displayed(cls: _Class) -> _Class:
    """Give a dataclass both views. One that it writes itself is kept."""
    own: object = cls.__repr__
    if own is object.__repr__ or hasattr(own, "__wrapped__"):  # as the one that `dataclass` generates is
        cls.__repr__ = _short_repr  # type: ignore[assignment]
    if not hasattr(cls, "_repr_html_"):
        cls._repr_html_ = _html_view  # type: ignore[attr-defined]
    return cls


def _public_fields(result: Any, every: bool = False) -> dict[str, Any]:
    names = [each.name for each in fields(result) if (each.repr or every) and not each.name.startswith("_")]
    return {name: getattr(result, name) for name in names}


def _short_repr(result: Any) -> str:
    listed = ", ".join(f"{name}={_brief(value)}" for name, value in _public_fields(result).items())
    return f"{type(result).__name__}({listed})"


def _brief(value: Any) -> str:
    """A value's own repr if that is short, else what it is and how large."""
    if shape := getattr(value, "shape", ()):
        return f"<{type(value).__name__} {'×'.join(map(str, shape))}>"
    is_long = isinstance(value, Collection) and len(value) > _LONGEST_FIELD
    if not is_long and len(text := repr(value)) <= _LONGEST_FIELD:
        return text
    if isinstance(value, str):
        return f"{value[:_LONGEST_FIELD]!r}…"
    return f"<{len(value):,} items>" if isinstance(value, Collection) else f"<{type(value).__name__}>"


def _html_view(result: Any) -> str:
    shown = _public_fields(result, every=True)
    if hasattr(result, "table"):
        shown["table"] = result.table
    return html_table(type(result).__name__, shown)


def html_table(caption: str, shown: Mapping[str, Any]) -> str:
    rows = "".join(f"<tr><th>{name}</th><td>{_html(value)}</td></tr>" for name, value in shown.items())
    return f"<table><caption>{caption}</caption>{rows}</table>"


def _html(value: Any) -> str:
    if hasattr(value, "to_html"):
        return str(value.to_html(max_rows=_MOST_ROWS, index=False))
    if isinstance(value, tuple | list) and value and all(map(is_dataclass, value[:_MOST_ROWS])):
        rows = (_public_fields(each).values() for each in value)
        return _grid(_public_fields(value[0]), rows, len(value))
    if isinstance(value, Mapping) and value:
        return _grid((), value.items(), len(value))
    return escape(_in_words(value))


def _grid(headings: Iterable[str], rows: Iterable[Iterable[Any]], count: int) -> str:
    lines = ["".join(f"<th>{heading}</th>" for heading in headings)]
    lines += [
        "".join(f"<td>{escape(_in_words(cell))}</td>" for cell in row) for row in islice(rows, _MOST_ROWS)
    ]
    if count > _MOST_ROWS:
        lines.append(f"<td>and {count - _MOST_ROWS:,} more</td>")
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def _in_words(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    if all(isinstance(getattr(value, end, None), float) for end in ("value", "low", "high")):
        return f"{value.value:.4g} [{value.low:.4g}, {value.high:.4g}]"
    if isinstance(value, tuple) and len(value) <= _MOST_ROWS and all(isinstance(each, str) for each in value):
        return "; ".join(value)
    return value if isinstance(value, str) else _brief(value)
