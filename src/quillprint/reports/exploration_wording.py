"""The phrases that an exploration's terminal output, page and figures share."""

from collections import Counter

from quillprint.corpus.documents import format_names
from quillprint.exploration.result import Exploration
from quillprint.exploration.zeta import ContrastGroup
from quillprint.reports.page import format_count
from quillprint.scoring.registry import SCORERS

_WORD_FEATURE_SETS = ("words", "stylo-words", "stylo-letter-runs", "jgaap-words")

TREE_CAPTION = (
    "The cluster tree joins the most similar texts first. The further to the right two branches "
    "join, the more alike their texts are."
)
ZETA_DEFINITION = (
    "A distinctive word occurs in many equal-length segments of one group's texts and in few of "
    "the others' (Craig's Zeta). Such words often reflect the subject as much as the style."
)


def get_group_column(result: Exploration) -> str:
    """Return the metadata column by which the texts are grouped."""
    return str(result.signature.settings["colour"])


def get_group_name(result: Exploration, group: str | None) -> str:
    """Return ``group``, or a name such as "no author" for the texts that have none."""
    return group or f"no {get_group_column(result)}"


def get_side_name(side: ContrastGroup) -> str:
    """Return the name of one side of a Zeta contrast."""
    return side.group or "the others"


def get_distance_title(result: Exploration) -> str:
    """Return the distance's name, such as "Cosine Delta"."""
    return SCORERS[result.signature.settings["method"]].title


def format_text_count(result: Exploration) -> str:
    """Return a phrase such as "12 texts" or "40 samples"."""
    is_sampled = "sample_size" in result.signature.settings
    return format_count(len(result.texts), "sample" if is_sampled else "text")


def format_feature(result: Exploration, feature: str) -> str:
    """Return the name ``feature``, with visible spaces if it is a character n-gram."""
    counts_characters = "character" in result.signature.settings["features"]
    return feature.replace(" ", "␣") if counts_characters else feature


def describe_distance(result: Exploration, *, all_lists: bool = False) -> str:
    """Return the distance's name, followed by ``describe_feature_list``."""
    return f"{get_distance_title(result)}, {describe_feature_list(result, all_lists=all_lists)}"


def describe_feature_list(result: Exploration, *, all_lists: bool = False) -> str:
    """Describe the main feature list, or all of them: "500 most frequent words, from rank 5"."""
    settings = result.signature.settings
    sizes = result.consensus_mfw if all_lists else (result.mfw,)
    cullings = (settings["culling"][0], settings["culling"][-1]) if all_lists else (result.culling,)
    name, _, order = settings["features"].partition(":")
    if order:
        name = f"{name.removesuffix('s')} {order}-grams"
    noun = "words" if name in _WORD_FEATURE_SETS else name
    parts = [f"{_format_range(sizes)} most frequent {noun}"]
    if settings.get("start_at", 1) > 1:
        parts.append(f"from rank {settings['start_at']:,}")
    if any(cullings):
        parts.append(f"each in {_format_range(cullings)}% of texts or more")
    if settings.get("delete_pronouns"):
        parts.append("without pronouns")
    return ", ".join(parts)


def describe_findings(result: Exploration) -> list[str]:
    """Return sentences on how well the tree and the nearest neighbours agree with the groups."""
    sentences, column = [], get_group_column(result)
    if testable := [group for group in result.groups if group.together is not None]:
        tree = "consensus tree" if result.consensus else "cluster tree"
        divided = [group.name for group in testable if not group.together]
        sentences.append(
            f"The {tree} puts all texts with the same {column} on a branch of their own for "
            f"{len(testable) - len(divided):,} of {format_count(len(testable), 'group')}."
        )
        if 0 < len(divided) < len(testable):
            sentences.append(f"It does not for {format_names(divided)}.")
    if (matches := _match_neighbour_groups(result)) and len(result.groups) > 1:
        sentences.append(
            f"For {sum(matches):,} of {format_count(len(matches), 'text')}, the most similar text "
            f"from another work has the same {column}."
        )
    return sentences


def _match_neighbour_groups(result: Exploration) -> list[bool]:
    """Return whether each text's nearest neighbour is in its group, where that is possible."""
    documents = {(text.group, text.id) for text in result.texts}
    document_counts = Counter(group for group, _ in documents)
    return [
        text.group == neighbour_group
        for text in result.texts
        if text.group and document_counts[text.group] > 1 and text.nearest is not None
        if (neighbour_group := result.texts[text.nearest].group)
    ]


def _format_range(values: tuple[float, ...]) -> str:
    return "–".join(f"{value:,g}" for value in dict.fromkeys(values))
