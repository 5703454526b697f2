"""What is given to the app is only ever text, and never a path."""

import pytest

SECRET = "Zanzibar quokkas confess nothing."


@pytest.fixture
def secret(tmp_path):
    path = tmp_path / "secret.txt"
    path.write_text(SECRET)
    return path


def list_documents(client, corpus_id):
    data = client.run_job("corpus", source=corpus_id)["documents"]
    return [(document["id"], document["author"]) for document in data]


def test_a_pasted_path_is_a_text(client, secret):
    corpus_id = client.upload("decompose/document", text=str(secret))
    assert client.run_job("decompose", document=corpus_id)["text"] == str(secret)


def test_a_path_in_place_of_the_texts_is_refused(client, secret):
    response = client.start_run("decompose", document=str(secret))
    assert response == {
        "message": "These texts are no longer here. Add them again.",
        "field": "document",
    }


def test_a_list_of_files_is_not_followed(client, secret):
    listing = f"Ann,{secret},One\nBen,{secret},Two\n".encode()
    response = client.update_input("corpus/source", [("experiment.csv", listing)])
    assert response.status_code == 400
    assert "Cannot read experiment.csv" in response.json()["message"]


def test_a_setting_must_be_one_that_is_listed(client, secret):
    corpus_id = client.upload("imitate/source", text=SECRET)
    error = client.wait_for_run(client.start_run("imitate", source=corpus_id, model=str(secret)))[
        "error"
    ]
    assert error == {"message": "Choose one from the list.", "field": "model"}


@pytest.mark.parametrize("name", ["../../{}", "{}", "..\\..\\{}", "a/../../{}", "~/{}"])
def test_a_file_name_is_only_a_label(client, server, secret, name):
    corpus_id = client.upload("decompose/document", [(name.format(secret), b"What was sent.")])
    result = client.run_job("decompose", document=corpus_id)
    assert result["text"] == "What was sent."
    assert result["signature"]["inputs"]["document"]["name"] == "secret.txt"
    assert secret.read_text() == SECRET


def test_no_upload_reaches_the_disk_or_the_log(client, server):
    text = f"{SECRET} ".encode() * 60_000  # past the size at which Starlette would use a file
    client.run_job("corpus", source=client.upload("corpus/source", [("Ann_long.txt", text)]))
    assert list(server.temporary_directory.iterdir()) == []
    assert "quokka" not in server.log.read_text()


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["all/Ann/1.txt", "all/Ben/2.txt"], [("Ann/1.txt", "Ann"), ("Ben/2.txt", "Ben")]),
        (["all/Ann_1.txt", "all/Ben_2.txt"], [("Ann_1.txt", "Ann"), ("Ben_2.txt", "Ben")]),
        (["Ann/1.txt", "Ann/2.txt"], [("Ann/1.txt", "Ann"), ("Ann/2.txt", "Ann")]),
        (["Ben/2.txt", "Ann/1.txt"], [("Ann/1.txt", "Ann"), ("Ben/2.txt", "Ben")]),
        (["Åse_1.txt"], [("Åse_1.txt", "Åse")]),
    ],
)
def test_authors_come_from_directories_and_names(client, names, expected):
    corpus_id = client.upload("corpus/source", [(name, f"By {name}.".encode()) for name in names])
    assert list_documents(client, corpus_id) == expected


def test_what_is_skipped_is_named(client):
    files = [("Ann_1.txt", b"Some words."), ("Ann_2.doc", b"x"), ("Ann_3.txt", b""), (".x", b"y")]
    page = client.update_input("corpus/source", files).text
    for message in ("Ann_2.doc: .doc files are not read", "Skipped Ann_3.txt", ".x: hidden"):
        assert message in page


def test_a_correction_leaves_the_earlier_texts_as_they_were(client):
    names = ("Ann_1.txt", "Ann_2.txt", "Ann_3.txt", "Ben_4.txt")
    first = client.upload("corpus/source", [(name, f"By {name}.".encode()) for name in names])
    changes = {"rename-0": "Anna", "author-1": " Ben ", "drop-2": "on"}
    second = client.upload(
        "corpus/source", corpus_id=first, text="More.", title="5", author="Cy", **changes
    )
    assert list_documents(client, second) == [
        ("Ann_1.txt", "Anna"),
        ("Ann_2.txt", "Ben"),
        ("Ben_4.txt", "Ben"),
        ("5", "Cy"),
    ]
    assert list_documents(client, first) == [(name, name[:3]) for name in names]


def test_authors_can_come_from_a_table(client):
    corpus_id = client.upload(
        "corpus/source", [("1.txt", b"One text."), ("2.txt", b"Another text.")]
    )
    table = ("list.csv", b"file,author\n2.txt,Ben\n1.txt,Ann\n")
    page = client.post(
        "corpus/inputs/source", files={"corpus_id": (None, corpus_id), "table": table}
    ).text
    assert page.index('value="Ann"') < page.index('value="Ben"')


def test_one_document_is_not_many(client):
    response = client.update_input(
        "decompose/document", [("rows.csv", b"text\nOne row.\nAnother.\n")]
    )
    assert "holds 2 separate texts" in response.json()["message"]
