"""Form controls, generated from the fields of an options model that have a ``label``."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass
from typing import Any, Literal

from quillprint.runtime.option_models import OptionField
from quillprint.web.errors import RequestError


@dataclass(frozen=True)
class Control:
    """The control of ``field``. ``choices`` maps each value that it accepts to a title."""

    field: OptionField
    choices: Mapping[str, str]
    hint: str

    @property
    def widget(self) -> Literal["select", "checkbox", "number", "text"]:
        if self.field.is_sequence:
            return "text"
        if self.choices:
            return "select"
        if self.field.item_type is bool:
            return "checkbox"
        return "number" if self.field.item_type in (int, float) else "text"

    @property
    def default_title(self) -> str:
        """What an empty control means, or an empty string if the option is then unused."""
        default = self.field.default
        if self.field.option.default_text:
            default = self.field.option.default_text
        elif default is None or default is MISSING:
            return ""
        items = default if isinstance(default, tuple) else [default]
        return ", ".join(self.choices.get(item, str(item)) for item in items)

    def format_setting(self, text: str) -> str:
        """Return the label with the submitted ``text``, or an empty string for the default."""
        label = self.field.option.label
        if self.widget == "checkbox":
            is_changed = bool(text) and (text == "true") != bool(self.field.default)
            return f"{label}: {'yes' if text == 'true' else 'no'}" if is_changed else ""
        return f"{label}: {self.choices.get(text, text)}" if text.strip() else ""

    def parse_value(self, text: str) -> Any:
        """Return the job's argument for the submitted ``text``, or ``None`` for the default."""
        if not (text := text.strip()):
            return None
        items = [item.strip() for item in text.split(",")] if self.field.is_sequence else [text]
        items = [item for item in items if item]
        # An unlisted value could name a file or a model, and `parse` may accept one.
        if self.choices and not set(items) <= self.choices.keys():
            raise RequestError("Choose one from the list.", self.field.name)
        value = items if self.field.is_sequence else text
        if self.field.option.parse:  # it takes what the command line would pass
            if self.widget == "number":
                return self._parse_number(text)
            self.field.validate(value, from_text=True)
            return value
        value = self.field.validate(value, from_text=True)
        return None if value is False and self.field.default is not True else value

    def _parse_number(self, text: str) -> Any:
        try:
            return self.field.item_type(text)
        except ValueError:
            raise RequestError(f"{text!r} is not a valid number.", self.field.name) from None
