import json
import zipfile

import pytest

from quillprint import QuillprintError, attribute, load_attributor, train_attributor
from quillprint.corpus.demo import KNOWN_YEARS, load_address

SMALL_CORPUS = {
    name: [load_address(year, name)[:3000] for year in KNOWN_YEARS[name][:3]]
    for name in ("Bush", "Obama", "Reagan")
}
SENTENCES = {name: " ".join(texts).split(". ") for name, texts in SMALL_CORPUS.items()}
QUERY = load_address(2013, "Obama")[:3000]


@pytest.mark.parametrize(
    ("known", "options"),
    [
        (SMALL_CORPUS, {}),
        (SENTENCES, {}),
        (SMALL_CORPUS, {"method": "burrows-delta"}),
        (SMALL_CORPUS, {"method": "naive-bayes", "lsa": 4}),
        (SMALL_CORPUS, {"method": "decision-tree"}),
        (SMALL_CORPUS, {"method": "nearest-neighbours"}),
        (SMALL_CORPUS, {"method": "canberra", "features": "stems"}),
    ],
)
def test_a_saved_model_gives_the_same_result(known, options, tmp_path):
    train_attributor(known, **options).save(tmp_path / "model.quill")
    assert attribute(tmp_path / "model.quill", QUERY) == attribute(known, QUERY, **options)


def test_a_model_holds_no_content_words(presidents, tmp_path):
    presidents.save(tmp_path / "model.quill")
    saved = (tmp_path / "model.quill").read_bytes().lower()
    for word in ("america", "congress", "terrorist"):
        assert word.encode() not in saved
        assert word.encode("utf-32-le") not in saved


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"part": "Habits"', '"part": "Popen"'),
        ('"part": "Habits"', '"part": "Fingerprints"'),
        ('"piece_words"', '"size"'),
        ('"stream": "masked"', '"stream": "other"'),
        ('{"array": "0"}', '{"array": "none"}'),
        ('{"array": "2"}', "7"),
    ],
)
def test_a_changed_header_is_reported_as_damage(old, new, tmp_path):
    train_attributor(SMALL_CORPUS).save(tmp_path / "original.quill")
    with (
        zipfile.ZipFile(tmp_path / "original.quill") as original,
        zipfile.ZipFile(tmp_path / "damaged.quill", "w") as damaged,
    ):
        header = json.dumps(json.loads(original.read("quillprint.json")))
        assert old in header
        damaged.writestr("quillprint.json", header.replace(old, new))
        for name in original.namelist()[1:]:
            damaged.writestr(name, original.read(name))
    with pytest.raises(QuillprintError, match="damaged"):
        load_attributor(tmp_path / "damaged.quill")
