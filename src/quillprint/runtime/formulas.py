"""Protection against formula injection in spreadsheet cells."""

_FORMULA_PREFIXES = ("=", "+", "-", "@")


def escape_formula(cell: str) -> str:
    """Prefix ``cell`` with an apostrophe if a spreadsheet would evaluate it."""
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_PREFIXES) else cell


def unescape_formula(cell: str) -> str:
    """Invert ``escape_formula``."""
    return cell[1:] if cell and escape_formula(cell[1:]) == cell else cell
