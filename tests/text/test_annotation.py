import subprocess
import sys
import textwrap

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from quillprint.runtime.arrays import compute_row_indices
from quillprint.runtime.cache import get_cache_directory
from quillprint.runtime.errors import InputError, OptionError
from quillprint.runtime.parallel import using_jobs
from quillprint.runtime.progress import using_listener
from quillprint.text.annotation import annotate
from quillprint.text.syntax import parsing
from quillprint.text.syntax.constituents import derive_trees
from quillprint.text.syntax.labels import LABELS, PARTS_OF_SPEECH, TAGS
from quillprint.text.syntax.parse_cache import get_parse_cache_path
from quillprint.text.syntax.pipelines import fetch_pipeline
from quillprint.text.syntax.schemes import convert_to_english_scheme
from quillprint.text.tokens import tokenize

DEFAULT_CACHE = get_cache_directory()
STORY = " ".join(
    f"The {who} carried {number} baskets of quinces to the {where}."
    for number, who in enumerate(["zookeeper", "miller", "vicar", "widow", "sailor"] * 5, start=2)
    for where in ("market", "harbour", "chapel", "orchard")
)
FRAGMENTS = (
    "The dog didn't 'tis U.S. Mr. to-day _very_ cannot ran and , . ? \" ' ( ) -- - _ é 今 :) 3.5"
)
TEXTS = st.lists(
    st.tuples(
        st.sampled_from(FRAGMENTS.split()), st.sampled_from(["", " ", " ", "\n", "\n\n", "\xad"])
    )
).map(lambda parts: "".join(word + gap for word, gap in parts))


class RecordingListener:
    def __init__(self):
        self.notices, self.tasks = [], []

    def on_notice(self, message):
        self.notices.append(message)

    def on_progress(self, task, done, total):
        self.tasks.append(task)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """An empty cache of parses, beside the real pipeline."""
    pipeline = fetch_pipeline("en")
    if pipeline.is_fetched:
        (tmp_path / "models").symlink_to(pipeline.directory.parent)
    monkeypatch.setenv("QUILLPRINT_CACHE", str(tmp_path))
    return tmp_path


def format_tree(sentence):
    annotation = annotate([sentence], cache=False)
    return annotation.trees.format_brackets(0, annotation.get_token_texts())


def record_tasks(texts, **options):
    with using_listener(listener := RecordingListener()):
        annotate(texts, **options)
    return set(listener.tasks)


def check_trees(trees, sentence_bounds):
    roots, non_roots = trees.offsets[:-1], np.flatnonzero(trees.parents >= 0)
    assert np.array_equal(trees.starts[roots], sentence_bounds[:-1])
    assert np.array_equal(trees.ends[roots], sentence_bounds[1:])
    assert (trees.ends[non_roots] <= trees.ends[trees.parents[non_roots]]).all()
    assert ((trees.starts <= trees.heads) & (trees.heads < trees.ends)).all()
    assert len(trees.children.items) == len(non_roots) + sentence_bounds[-1]


@pytest.mark.parametrize(
    "expected",
    [
        "[S [NP The old dog] [VP has [VP chased [NP a cat] [PP into [NP the garden]]]] .]",
        "[S [NP She] [VP said [SBAR that [S [NP he] [VP would [VP come]]]]] .]",
        "[S [NP We] [VP met [NP [NP the man] [SBAR [WHNP who] [S [VP wrote [NP it]]]]]] .]",
        "[S [NP They] [VP want [S [VP to [VP buy [NP apples and pears]]]]] .]",
        "[SBARQ [WHADVP Why] [SQ did [NP you] [VP leave]] ?]",
        "[S [S [NP I] [VP sang]] and [S [NP she] [VP danced]] .]",
    ],
)
def test_trees_follow_the_treebanks_conventions(expected):
    words = [word.strip("]") for word in expected.split() if not word.startswith("[")]
    assert format_tree(" ".join(words[:-1]) + words[-1]) == expected


def test_a_700_word_sentence_and_a_smiley_are_parsed_and_no_escape_shows():
    long_sentence = "He saw " + ", ".join(["a red hen and the old dog"] * 100) + "."
    annotation = annotate(
        [f"It rained. {long_sentence} We left.", "Ann (a nurse) left :)"], cache=False
    )
    assert np.diff(annotation.text_sentence_offsets).tolist() == [3, 1]
    assert np.diff(annotation.sentence_bounds)[1] > 700
    check_trees(annotation.trees, annotation.sentence_bounds)
    assert annotation.bracketed(2) == "[S [NP [PRP We]] [VP [VBD left]] [. .]]"
    assert "[( (] [NP [DT a] [NN nurse]]" in annotation.bracketed(3)
    assert not any("RB-" in name for name in (annotation.bracketed(3), *annotation.tag_names))


def test_a_sentence_longer_than_the_parser_takes_is_still_one_tree():
    annotation = annotate(["The dog ran and " * 1200 + "fell."], cache=False)
    assert len(annotation.sentence_bounds) == 2
    check_trees(annotation.trees, annotation.sentence_bounds)


@given(st.lists(TEXTS, max_size=3))
@example(["can\xadnot\xad did\xadn'\xadt"])
def test_any_text_gets_exact_offsets_and_one_tree_a_sentence(texts):
    annotation = annotate(texts, cache=False)
    spans = zip(
        compute_row_indices(annotation.bounds), annotation.starts, annotation.ends, strict=True
    )
    token_texts = [
        texts[text_index][start:end].replace("\xad", "") for text_index, start, end in spans
    ]
    assert token_texts == [word.replace("\xad", "") for word in annotation.get_token_texts()]
    expected = "".join(tokenize(texts).get_token_texts())
    assert "".join(token_texts).replace("_", "") == expected.replace("\xad", "").replace("_", "")
    check_trees(annotation.trees, annotation.sentence_bounds)


@given(st.integers(0, 10_000), st.integers(1, 14))
def test_any_dependencies_even_crossing_ones_give_nested_phrases(seed, size):
    rng = np.random.default_rng(seed)
    order, heads = rng.permutation(size), np.empty(size, dtype=np.int32)
    heads[order] = order[(rng.random(size) * np.arange(size)).astype(int)]
    tags, labels = rng.integers(len(TAGS), size=size), rng.integers(len(LABELS), size=size)
    bounds = np.array([0, size])
    check_trees(derive_trees(tags, heads, labels, LABELS, bounds), bounds)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            "Le DET 1 det|chat NOUN 2 nsubj|dort VERB 2 ROOT|dans ADP 5 case|la DET 5 det|"
            "cour NOUN 2 obl:mod",
            "[S [NP Le chat] [VP dort [PP dans [NP la cour]]]]",
        ),
        (
            "Der DET 2 nk|alte ADJ 2 nk|Hund NOUN 3 sb|lag VERB 3 ROOT|in ADP 3 mo|der DET 6 nk|"
            "Sonne NOUN 4 nk",
            "[S [NP Der alte Hund] [VP lag [PP in [NP der Sonne]]]]",
        ),
    ],
)
def test_other_languages_schemes_give_the_same_kinds_of_phrase(rows, expected):
    words, parts, heads, relations = zip(*(row.split() for row in rows.split("|")), strict=True)
    part_ids = np.array([PARTS_OF_SPEECH.index(part) for part in parts])
    parse = convert_to_english_scheme(
        part_ids, np.array(heads, dtype=np.int32), np.arange(len(words)), relations
    )
    assert (
        derive_trees(*parse, LABELS, np.array([0, len(words)])).format_brackets(0, words)
        == expected
    )


def test_contractions_split_as_in_the_treebank_and_emphasis_is_no_token():
    annotation = annotate(["I don’t think Mr. Day's _very_ ill."], parse=False, cache=False)
    assert "|".join(annotation.get_token_texts()) == "I|do|n’t|think|Mr.|Day|'s|very|ill|."
    assert [annotation.tag_names[tag] for tag in annotation.tags[:4]] == ["PRP", "VBP", "RB", "VB"]
    with pytest.raises(OptionError, match="parse=True"):
        _ = annotation.trees


def test_two_processes_match_one(monkeypatch):
    sequential = annotate([STORY], cache=False)
    monkeypatch.setattr(parsing, "_MIN_MULTIPROCESS_SIZE", 0)
    monkeypatch.setattr(parsing, "_TASK_SIZE", 300)
    with using_jobs(2):
        parallel = annotate([STORY], cache=False)
    assert np.array_equal(sequential.heads, parallel.heads)
    assert np.array_equal(sequential.tags, parallel.tags)


def test_the_cache_serves_the_same_text_however_it_is_wrapped(empty_cache):
    first = annotate([STORY, "Yes."])
    assert record_tasks([textwrap.fill(STORY, 60), "Yes."]) == set()
    assert record_tasks([STORY], parse=False) == set()
    assert np.array_equal(first.heads, annotate([STORY, "Yes."]).heads)


def test_cached_tags_do_not_satisfy_a_parse(empty_cache):
    assert record_tasks([STORY], parse=False) == {"Tagging"}
    assert record_tasks([STORY]) == {"Parsing"}


def test_an_edit_adds_only_its_own_passage(empty_cache, monkeypatch):
    token_count, parsed = len(annotate([STORY])), []
    run_task = parsing._run_task
    monkeypatch.setattr(
        parsing, "_run_task", lambda *task: parsed.append(task[2]) or run_task(*task)
    )
    annotate([STORY.replace("carried 12 baskets", "dropped 12 baskets", 1)])
    assert 0 < sum(len(task.words) for task in parsed) < token_count / 2


def test_a_cached_run_does_not_import_spacy(empty_cache):
    annotate([STORY])
    code = (
        "import sys; from quillprint.text.annotation import annotate;"
        "annotate([sys.argv[1]]); sys.exit('spacy' in sys.modules)"
    )
    (empty_cache / "kernels").symlink_to(DEFAULT_CACHE / "kernels")
    assert subprocess.run([sys.executable, "-c", code, STORY], check=False).returncode == 0


def test_the_cache_holds_no_word_and_no_hash_of_one(empty_cache):
    annotate([STORY])
    cache_bytes, tokens = (
        get_parse_cache_path().read_bytes(),
        tokenize(["zookeeper quinces harbour baskets"]),
    )
    for word in tokens.get_token_texts():
        assert not any(
            word.encode(encoding) in cache_bytes for encoding in ("utf-8", "utf-16-le", "utf-32-le")
        )
    assert not any(
        key.tobytes() in cache_bytes for key in (*tokens.exact_hashes, *tokens.folded_hashes)
    )


def test_short_or_uncached_requests_write_nothing(empty_cache):
    annotate(["Meet Ann."])
    annotate([STORY], cache=False)
    assert not get_parse_cache_path().exists()


def test_corrupt_cache_is_reported_and_skipped(empty_cache):
    get_parse_cache_path().write_bytes(b"not a database" * 100)
    with using_listener(listener := RecordingListener()):
        assert len(annotate([STORY])) > 1000
    assert [notice.code for notice in listener.notices] == ["parse_cache_unusable"]


def test_errors_state_the_remedy():
    with pytest.raises(InputError, match=r"\[text\]"):
        annotate("One text.")
    with pytest.raises(OptionError, match=r"'tlh'.*en, "):
        annotate(["nuqneH"], language="tlh")
