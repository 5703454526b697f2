"""Every result and corpus has a short repr, a notebook view, a data frame and a report."""

import pickle

import lxml.html
import pandas as pd
import pytest

import quillprint as q
from quillprint.corpus.demo import KNOWN_YEARS, load_address
from quillprint.runtime.results import Result

MARKUP = "<script>alert(1)</script><style>*{color:red}</style>$x$"
DELTA = {"method": "burrows-delta", "mfw": 100}


@pytest.fixture(scope="module")
def known():
    rows = [
        {"id": f"{MARKUP}{year}", "author": name, "text": load_address(year, name)[:9000]}
        for name, years in KNOWN_YEARS.items()
        for year in years[:4]
    ]
    return pd.DataFrame(rows, index=[f"row {index}" for index in range(len(rows))])


JOBS = {
    "corpus": q.read_corpus,
    "inventory": q.inventory,
    "attribute": lambda known: q.attribute(known[1:], known[:8], **DELTA),
    "verify": lambda known: q.verify(known[1:4], known[:1], others=known[4:]),
    "explore": q.explore,
    "imitate": lambda known: q.imitate(known, model="markov", n=20),
    "decompose": lambda known: q.decompose(known[:1]),
    "obfuscate": lambda known: q.obfuscate(
        known[:1], mine=known[1:4], check_only=True, neural=False
    ),
    "restyle": lambda known: q.restyle("We do not agree.", like=known[1:4], neural=False),
    "cross_validate": lambda known: q.cross_validate(known, folds=2, **DELTA),
    "grid": lambda known: q.grid(known, known[:2], folds=2, **DELTA),
    "study_novelty": lambda known: q.study_novelty(known, sizes=[1000], orders=[2], sentences=100),
    "list_models": lambda known: q.list_models(),
}


@pytest.mark.parametrize("job", JOBS)
def test_every_view_of_a_result(job, known, tmp_path):
    result = JOBS[job](known)
    assert len(repr(result)) < 1200
    assert repr(result).startswith(f"<{type(result).__name__}")
    view = lxml.html.fromstring(result._repr_html_())
    assert not view.xpath("//script | //style | //*[@style]")
    assert len(view.xpath("//tbody/tr")) == min(len(result.to_frame()), 10)
    assert len(result.to_frame()) == len(getattr(result, result.main_table))
    for table in result._list_tables():
        assert isinstance(result.to_frame(table), pd.DataFrame)
    result.write_report(tmp_path / "report.html")
    report = lxml.html.parse(tmp_path / "report.html")
    assert not report.xpath("//script")
    assert "Quillprint" in report.findtext(".//title")
    if isinstance(result, Result):
        assert f"Quillprint {q.__version__}" in result.describe_methods()


def test_every_result_class_has_its_main_table_and_the_short_repr():
    for name in q.__all__:
        getattr(q, name)  # imports every job
    result_classes = [item for item in Result.__subclasses__() if "quillprint." in item.__module__]
    assert len(result_classes) >= 17
    for result_class in result_classes:
        assert result_class.main_table in result_class.__dataclass_fields__
        assert result_class.__repr__ is Result.__repr__


def test_markup_in_a_text_is_shown_as_text():
    assert MARKUP in lxml.html.fromstring(q.read_corpus([MARKUP])._repr_html_()).text_content()


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([30, 10, 10], name="serial"),
        pd.date_range("2020-01-01", periods=3),
        pd.MultiIndex.from_tuples([("b", 1), ("a", 2), ("a", 1)], names=["box", None]),
    ],
)
def test_the_frame_has_the_index_of_the_questioned_texts(known, index):
    texts = pd.Series([known.text.iloc[-1], "", known.text.iloc[0]], index, name="text")
    model = q.train_attributor(known[["author", "text"]], **DELTA)
    for source in (texts, texts.to_frame(), q.read_corpus(texts.to_frame(), keep_empty=True)):
        result = pickle.loads(pickle.dumps(q.attribute(model, source)))
        frame = result.to_frame()
        assert frame.index.equals(index) and frame.index.names == index.names
        assert frame.closest.fillna("").tolist() == [
            known.author.iloc[-1],
            "",
            known.author.iloc[0],
        ]
    assert result.to_frame("ranking").index.equals(index.repeat(len(KNOWN_YEARS)))


def test_skipped_rows_do_not_shift_the_index(known):
    frame = known.copy()
    frame.loc["row 1", "text"], frame.loc["row 5", "author"] = " ", None
    predictions = q.cross_validate(frame, folds=2, **DELTA).to_frame()
    assert predictions.index.tolist() == frame.index.drop(["row 1", "row 5"]).tolist()
    assert predictions.id.equals(frame.id[predictions.index])


def test_the_known_texts_index_is_not_given_to_other_texts(known):
    result = q.attribute(known[["author", "text"]], {"text": known.text[:2].tolist()}, **DELTA)
    assert result.to_frame().index.tolist() == [0, 1]


def test_an_unknown_table_is_refused(known):
    with pytest.raises(q.OptionError, match="Choose from: documents, notes"):
        q.read_corpus(known).to_frame("edits")


def test_a_report_does_not_replace_an_input(known, tmp_path):
    path = tmp_path / "texts.csv"
    known.to_csv(path)
    contents = path.read_bytes()
    for result in (q.read_corpus(path), q.attribute(q.read_corpus(path), known[:1], **DELTA)):
        with pytest.raises(q.OutputError, match="would replace an input"):
            result.write_report(path)
    assert path.read_bytes() == contents
