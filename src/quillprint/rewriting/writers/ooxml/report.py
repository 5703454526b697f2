"""What a rebuild removed, changed and kept, as notices."""

from dataclasses import dataclass, field

from quillprint.rewriting.details import format_name_list
from quillprint.runtime.messages import Notice


@dataclass
class RebuildReport:
    """``removed`` names kinds of invisible data, and ``lost`` kinds of visible content.

    ``unedited_text`` is the displayed text that the draft does not include, such as notes.
    ``warnings`` are pairs of a notice code and a sentence without its subject.
    """

    removed: set[str] = field(default_factory=set)
    lost: set[str] = field(default_factory=set)
    deleted_properties: set[str] = field(default_factory=set)
    retained_properties: set[str] = field(default_factory=set)
    link_targets: set[str] = field(default_factory=set)
    warnings: list[tuple[str, str]] = field(default_factory=list)
    unedited_text: str = ""

    def format_notices(self, file_name: str) -> tuple[Notice, ...]:
        removed = ", ".join([*sorted(self.removed), "all other metadata"])
        summary = f"is rebuilt from its text, formatting and pictures. Removed: {removed}."
        messages = {"docx_rebuilt": summary}
        if self.deleted_properties:
            messages["docx_identity_fields_deleted"] = (
                "had fields that show an author or other data on its origin. This text is deleted: "
                f"{format_name_list(sorted(self.deleted_properties))}. Check the gaps it leaves."
            )
        if self.retained_properties:
            messages["docx_property_text_kept"] = (
                "keeps this text from its document properties, which may identify you: "
                f"{format_name_list(sorted(self.retained_properties))}"
            )
        if self.link_targets:
            messages["docx_link_targets_removed"] = (
                "keeps the text of its links, but not these targets, which the text does not "
                f"show: {format_name_list(sorted(self.link_targets))}"
            )
        if self.lost:
            messages["docx_content_lost"] = (
                f"loses visible content that cannot be rebuilt: {', '.join(sorted(self.lost))}. "
                "Compare the output with the draft, and add what you need as text or a PNG picture."
            )
        pairs = (*messages.items(), *self.warnings)
        return tuple(Notice(code, f"{file_name} {message}") for code, message in pairs)
