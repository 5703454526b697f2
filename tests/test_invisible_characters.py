"""Texts that look the same get the same result in every job."""

import random
import unicodedata

import docx
import numpy as np
import pandas as pd
import pytest

import quillprint
from quillprint.corpus.documents import Corpus, Document
from quillprint.decomposition.copies import write_marked_copy
from quillprint.obfuscation.writer import Writer
from quillprint.reports.terminal import escape_control_characters

INVISIBLE = (
    "\xad\u034f\u061c\u180e\u200b\u200c\u200d\u200e\u200f\u202a\u202c\u202d\u2060\u2063\u2066\u2069"
    "\u3164\ufe00\ufe0f\ufeff\U000e0041\U000e0100"
)
REQUIRED = "👩\u200d💻 می\u200cخواهم ❤\ufe0f"


def add_invisible(text, seed):
    rng, text = random.Random(seed), unicodedata.normalize("NFD", text)
    noisy = "".join(item + rng.choice(INVISIBLE) * (rng.random() < 0.05) for item in text)
    return f"\u202a{noisy}\u202c"


def drop_signature(result):
    return {key: value for key, value in result.to_dict().items() if key != "signature"}


@pytest.fixture(scope="module")
def texts(demo_corpus):
    """Three texts by each of four authors."""
    by_author = {}
    for document in quillprint.read_corpus(demo_corpus / "known").documents:
        by_author.setdefault(document.author, []).append(f"A café. {document.text[:6000].strip()}")
    return {author: item[:3] for author, item in list(by_author.items())[:4]}


def build_source(texts, form, directory, seed=None):
    rows = [
        (author, text if seed is None else add_invisible(text, seed + index))
        for author, author_texts in texts.items()
        for index, text in enumerate(author_texts)
    ]
    if form == "frame":
        return pd.DataFrame(rows, columns=["author", "text"])
    if form == "strings":
        return {author: [text for name, text in rows if name == author] for author in texts}
    if form == "corpus":
        documents = (Document(str(index), text, name) for index, (name, text) in enumerate(rows))
        return Corpus("texts", tuple(documents))
    directory.mkdir(parents=True)
    for index, (author, text) in enumerate(rows):
        (directory / f"{author}_{index}.txt").write_text(text, "utf-8")
    return directory


def verify_first_author(source, text):
    documents = quillprint.read_corpus(source, keep_invisible=True).documents
    return quillprint.verify(documents[:3], [text], others=documents[3:])


JOBS = {
    "attribute": lambda source, text: quillprint.attribute(source, [text]),
    "verify": verify_first_author,
    "explore": lambda source, text: quillprint.explore(source),
    "decompose": lambda source, text: quillprint.decompose(text, authors=2, known=source),
    "imitate": lambda source, text: quillprint.imitate(source, model="markov", seed=0),
    "corpus": lambda source, text: quillprint.inventory(source),
    "cross-validate": lambda source, text: quillprint.cross_validate(source),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("job", JOBS)
def test_every_job_ignores_invisible_characters(job, seed, texts, demo_corpus, tmp_path):
    form = ("files", "frame", "strings", "corpus")[(list(JOBS).index(job) + 2 * seed) % 4]
    text = (demo_corpus / "draft.txt").read_text("utf-8")
    expected = JOBS[job](build_source(texts, form, tmp_path / "a/known"), text)
    source = build_source(texts, form, tmp_path / "b/known", seed)
    assert drop_signature(JOBS[job](source, add_invisible(text, seed))) == drop_signature(expected)


def test_the_estimator_and_a_saved_model_ignore_them(texts, tmp_path):
    clean = [text for item in texts.values() for text in item]
    labels = [author for author, item in texts.items() for _ in item]
    noisy = [add_invisible(text, seed) for seed, text in enumerate(clean)]
    expected = quillprint.AuthorClassifier().fit(clean, labels)
    classifier = quillprint.AuthorClassifier().fit(noisy, labels)
    assert np.array_equal(classifier.predict_proba(noisy), expected.predict_proba(clean))
    classifier.attributor_.save(tmp_path / "model.quill")
    model = quillprint.load_attributor(tmp_path / "model.quill")
    assert np.array_equal(model.predict_proba(noisy), model.predict_proba(clean))


def test_reading_moves_blocks_and_joins_labels(tmp_path):
    path = tmp_path / "page.html"
    path.write_text(f"<p>\u202dOne\u202c {REQUIRED}</p><h1>Ti\u200btle</h1><p>Two</p>", "utf-8")
    (document,) = quillprint.read_corpus(path).documents
    assert document.text == f"One {REQUIRED}\n\nTitle\n\nTwo"
    assert [document.text[block.start : block.end] for block in document.blocks] == ["Title"]
    (draft,) = quillprint.read_corpus([document], keep_invisible=True).documents
    assert [draft.text[block.start : block.end] for block in draft.blocks] == ["Ti\u200btle"]
    frame = pd.DataFrame(
        {"\u200eauthor": ["Ann", "\u202aAnn", "Bo"], "text": ["a", "\u200b b", "\u2060"]}
    )
    documents = quillprint.read_corpus(frame).documents
    assert [(item.author, item.text) for item in documents] == [("Ann", "a"), ("Ann", "b")]


def test_the_input_hash_covers_invisible_characters():
    """A saved result holds the hash of the text with them, which ``rerun`` compares."""
    corpus = Corpus("texts", (Document("a", "One \u202dtwo\u202c."),))
    assert quillprint.read_corpus(corpus).texts == ["One two."]
    assert quillprint.read_corpus(corpus).compute_fingerprint() == corpus.compute_fingerprint()


def test_a_coloured_copy_is_cut_at_the_same_sentences(texts, tmp_path):
    paragraph = " ".join(" ".join(item[0] for item in list(texts.values())[:2]).split())
    run_texts = []
    for name, text in (("clean", paragraph), ("noisy", add_invisible(paragraph, 0))):
        path, copy = tmp_path / f"{name}.docx", tmp_path / f"{name}-copy.docx"
        document = docx.Document()
        document.add_paragraph(text)
        document.save(path)
        write_marked_copy(quillprint.decompose(path, authors=2), path, copy)
        runs = [run.text for run in docx.Document(copy).paragraphs[0].runs if run.text]
        assert "".join(runs) == unicodedata.normalize("NFC", text)
        run_texts.append(quillprint.read_corpus([Document("run", run) for run in runs]).texts)
    assert len(run_texts[0]) > 1 and run_texts[0] == run_texts[1]


@pytest.mark.parametrize("seed", range(3))
def test_obfuscation_ranks_and_markers_ignore_them(texts, seed):
    *mine, text = next(iter(texts.values()))
    noisy = add_invisible(text, seed)
    expected, writer = Writer(mine), Writer([add_invisible(item, seed) for item in mine])
    assert writer.standings(noisy) == expected.standings(text)

    def summarize(markers, source):
        return [
            (
                marker.label,
                marker.weight,
                [Document("", source[start:end]) for start, end in marker.places],
            )
            for marker in markers
            if marker.label != "invisible characters"
        ]

    markers = writer.marker_index.find_markers([noisy])[0]
    assert "invisible characters" in [marker.label for marker in markers]
    pairs = zip(
        summarize(markers, noisy),
        summarize(expected.marker_index.find_markers([text])[0], text),
        strict=True,
    )
    for actual, reference in pairs:
        assert actual[:2] == reference[:2]
        if any(document.text.strip() for document in reference[2]):
            assert (
                quillprint.read_corpus(actual[2]).texts
                == quillprint.read_corpus(reference[2]).texts
            )


@pytest.mark.parametrize("seed", range(3))
def test_obfuscation_removes_them_and_makes_the_same_edits(texts, seed, tmp_path):
    *mine, text = next(iter(texts.values()))
    suffix = f"\n\n{REQUIRED} שלום\u200f!"
    noisy, writer = add_invisible(text, seed) + suffix, Writer(mine)
    (expected,) = quillprint.obfuscate(text + suffix, mine=writer, neural=False).results
    result = quillprint.obfuscate(noisy, mine=writer, neural=False)
    (rewrite,) = result.results
    assert rewrite.original == unicodedata.normalize("NFC", noisy)
    assert unicodedata.normalize("NFC", rewrite.text) == expected.text != expected.original
    assert rewrite.text.endswith(suffix)
    assert (rewrite.before, rewrite.after) == (expected.before, expected.after)
    assert quillprint.obfuscate(noisy, mine=writer, replay=result).results == result.results
    draft, output = tmp_path / "draft.txt", tmp_path / "output.txt"
    draft.write_text(noisy, "utf-8")
    quillprint.obfuscate(draft, mine=writer, neural=False, output=output)
    assert unicodedata.normalize("NFC", output.read_text("utf-8")) == expected.text


def test_a_terminal_shows_no_replacement_for_a_direction_mark():
    assert escape_control_characters(f"a\u202db\u202c {REQUIRED}\x1b") == f"ab {REQUIRED}\ufffd"
