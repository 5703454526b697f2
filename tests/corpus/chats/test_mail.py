from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quillprint.corpus.readers.chats.mail import read_mail
from quillprint.corpus.sources import read_corpus
from quillprint.runtime.errors import InputError

OWN_TEXT = "The café is shut on the ninth."
ATTRIBUTION = "On Mon, 4 Mar 2024 at 10:00, Bo Li <bo@example.org> wrote:"
OUTLOOK_FIELDS = "From: Bo Li\nSent: Monday, March 4, 2024 10:00\nTo: Ann\nSubject: Hall\n\nOld."
SEPARATOR = b"From ann@example.org Mon Mar  4 10:00:00 2024\n"


def build_message(body, sender="Ann Ray <ann@example.org>", headers=(), **content_options):
    message = EmailMessage()
    for name, value in {"From": sender, "Subject": "Hall", **dict(headers)}.items():
        message[name] = value
    message.set_content(body, **content_options)
    return message


def build_mbox(messages):
    return b"".join(
        SEPARATOR + bytes(message).replace(b"\nFrom ", b"\n>From ") + b"\n" for message in messages
    )


def get_messages(corpus):
    return [(document.author, document.text) for document in corpus.documents]


@pytest.mark.parametrize(
    "suffix",
    [
        f"{ATTRIBUTION}\n> Old.\n>> Older.\n\n-- \nAnn, who writes whole sentences here.",
        "On Mon, Mar 4, 2024 at 10:00 AM Bo Li <\nbo@example.org> wrote:\n\n> Old.",
        "On Mon, Mar 4, 2024 at 10:00 AM Bo Li <bo@example.org>\nwrote:\n\n> Old.",
        f"Sent from my iPhone\n\n> {ATTRIBUTION}\n>\n> Old.",
        f"{ATTRIBUTION}\n\nOld, with no prefix.",
        "Am 04.03.24 um 10:00 schrieb Bo Li:\n> Alt.",
        "пн, 4 мар. 2024 г. в 10:00, Bo Li <bo@example.org>:\n\n> Старое.",
        "Bo Li wrote:\n> Old.",
        f"-----Original Message-----\n{OUTLOOK_FIELDS}",
        f"{'_' * 32}\n{OUTLOOK_FIELDS}",
        "De : Bo Li\nEnvoyé : lundi 4 mars 2024 10:00\nÀ : Ann\nObjet : Salle\n\nAncien.",
        "---------- Forwarded message ---------\nFrom: Bo <bo@example.org>\n\nOld.",
        "-------- Välitetty viesti --------\nAihe: Sali\nPäiväys: maanantai\n\nVanha.",
        "Bo Li@EXAMPLE\n01/02/2001 09:00 AM\nTo: Ann Ray/HOU@ECT\ncc:  \nSubject: Hall\n\nOld.",
        "Bo Li <bo@example.org> on 01/02/2001 09:00 AM\nTo: Ann\ncc: Cy\n\nSubject: Hall\n\nOld.",
        "Begin forwarded message:\n\nOld.",
        "--\nAnn\nTel. 555 0100",
        "Ann Ray | Secretary\nExample Ltd.\n555 0100\n\nThis e-mail is confidential. If you are "
        "not the intended recipient, delete it.",
        f"{'_' * 40}\nHalls mailing list\nhalls@example.org",
    ],
)
def test_plain_text_quotations_and_signatures_are_cut(write_file, suffix):
    corpus = read_corpus(write_file("a.eml", bytes(build_message(f"{OWN_TEXT}\n\n{suffix}"))))
    assert get_messages(corpus) == [("Ann Ray", OWN_TEXT)]
    assert {note.kind for note in corpus.notes} == {"cut"}


@pytest.mark.parametrize(
    "suffix",
    [
        '<div class="gmail_signature">Our motto is long.</div><div class="gmail_quote">'
        '<div class="gmail_attr">On Mon, Mar 4, 2024 at 10:00 AM Bo wrote:<br></div>'
        '<blockquote class="gmail_quote">Old.</blockquote></div>',
        '<div id="Signature">Ann</div><hr><div id="divRplyFwdMsg">Bo</div><div>Old.</div>',
        '<div><p class="MsoNormal"><b>From:</b> Bo<br><b>Sent:</b> Monday</p></div><p>Old.</p>',
        '<div>Sent from my iPad</div><blockquote type="cite">Old.</blockquote>',
        '<div class="yahoo_quoted"><div>Old.</div></div>',
    ],
)
def test_html_quotations_and_signatures_are_cut(write_file, suffix):
    html = f"<style>p {{}}</style><div>The <b>caf&eacute;</b> is\nshut on the ninth.</div>{suffix}"
    corpus = read_corpus(write_file("a.eml", bytes(build_message(html, subtype="html"))))
    assert corpus.texts == [OWN_TEXT]


@pytest.mark.parametrize(
    ("subtype", "body"),
    [
        ("plain", f"Hi,\n{ATTRIBUTION}\n> When?\nAt noon.\n\n> Where?\n\nHere."),
        ("html", "Hi,<blockquote>When?</blockquote>At noon.<blockquote>Where?</blockquote>Here."),
    ],
)
def test_inline_replies_are_kept(write_file, subtype, body):
    corpus = read_corpus(write_file("a.eml", bytes(build_message(body, subtype=subtype))))
    assert corpus.texts == ["Hi,\n\nAt noon.\n\nHere."]


@pytest.mark.parametrize(
    "body",
    [
        "The trip:\nFrom: Leeds\nTo: York\nDate: 3 May\n\nIs that right?",
        "In 1813 Austen wrote:\nIt is a truth universally acknowledged.",
        "First point.\n--\nThe second point is a longer one.",
        "Ask about it.\nAnn Ray\n\nP.S. Bring the kettle",
        "From here on we walk.\nFrom 10:00 we rest.\n\nThanks,\nAnn",
    ],
)
def test_own_lines_that_resemble_markers_are_kept(write_file, body):
    assert read_corpus(write_file("a.mbox", build_mbox([build_message(body)]))).texts == [body]


@pytest.mark.parametrize("name", ["Inbox", "a.mbox", "2024-March.txt"])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_mbox_is_read_by_sender(write_file, name, newline):
    first = build_message("One.", headers={"Message-ID": "<1@example.org>"})
    messages = [
        first,
        first,
        build_message("Two.", '"Ray, Ann" <ANN@example.org>'),
        build_message("Три.", "Zoë Li <zoe@example.org>", charset="koi8-r", cte="base64"),
        build_message("Four.", "Zoë Li <li@example.org>"),
        build_message("Away.", headers={"Auto-Submitted": "auto-replied"}),
        build_message("Five.", "Cy via Halls <halls@example.org>"),
        build_message("Six.", "Di via Halls <halls@example.org>"),
    ]
    corpus = read_corpus(write_file(name, build_mbox(messages).replace(b"\n", newline)))
    assert get_messages(corpus) == [
        ("Ann Ray", "One."),
        ("Ann Ray", "Two."),
        ("Zoë Li (zoe@example.org)", "Три."),
        ("Zoë Li (li@example.org)", "Four."),
        ("Cy", "Five."),
        ("Di", "Six."),
    ]
    assert get_messages(read_corpus(corpus)) == get_messages(corpus)


def test_one_alternative_is_read_and_attachments_are_cut(write_file):
    message = build_message(OWN_TEXT)
    message.add_alternative(f"<p>{OWN_TEXT}</p>", subtype="html")
    message.add_attachment("Attached text.", filename="a.txt")
    message.add_attachment(build_message("Forwarded text."))
    corpus = read_corpus(write_file("1", bytes(message)))
    assert corpus.texts == [OWN_TEXT]
    assert len(corpus.notes) == 2


def test_flowed_lines_are_joined(write_file):
    source = "From: ann@example.org\nContent-Type: text/plain; format=flowed\n\nOne \ntwo\n-- \nAnn"
    assert get_messages(read_corpus(write_file("a.eml", source))) == [
        ("ann@example.org", "One two")
    ]


def test_soft_line_break_with_padding(write_file):
    source = "From: a@example.org\nContent-Transfer-Encoding: quoted-printable\n\nca= \nf=C3=A9"
    assert read_corpus(write_file("a.eml", source)).texts == ["café"]


def test_an_undecodable_message_is_named(write_file):
    source = build_mbox([build_message("One.")]) + SEPARATOR + b"From: Bo\n\n\x00\x01\x81\x02\n"
    corpus = read_corpus(write_file("a.mbox", source))
    assert corpus.texts == ["One."]
    assert [note.message.code for note in corpus.notes] == ["message_skipped"]
    assert "message 2" in corpus.notes[0].message


def test_a_typed_memo_is_not_mail(write_file):
    memo = "From: Ann\nTo: Bo\nSubject: Hall\n\nIt is booked."
    assert read_corpus(write_file("a.txt", memo)).texts == [memo]
    with pytest.raises(InputError, match="e-mail headers"):
        read_corpus(write_file("a.eml", "It is booked."))


OWN_LINES = st.lists(st.sampled_from(["From", "café", "we", "wrote", "3"]), min_size=1).map(
    lambda words: " ".join(words) + " so."
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.lists(OWN_LINES, min_size=1, max_size=3), min_size=1, max_size=3),
    st.sampled_from(["8bit", "base64", "quoted-printable"]),
)
def test_exactly_the_unquoted_lines_are_read(bodies, transfer_encoding):
    quotation = f"\n\n{ATTRIBUTION}\n> Old.\n"
    messages = [build_message(quotation.join(lines), cte=transfer_encoding) for lines in bodies]
    documents = read_mail(build_mbox(messages)).documents
    assert [document.text for document in documents] == ["\n\n".join(lines) for lines in bodies]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text('a@<>"=?(,:\n -é', max_size=20), st.text("a>-: \n<p=", max_size=40), st.booleans())
def test_malformed_messages_do_not_crash(header, body, is_html):
    content_type = "text/html" if is_html else f"multipart/mixed; boundary={header}"
    source = f"From: {header}\nDate: {header}\nContent-Type: {content_type}\n\n{body}"
    assert all(document.text for document in read_mail(source.encode()).documents)
