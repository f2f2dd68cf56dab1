import pytest

from rapier.errors import RapierError
from rapier.results import Span
from slots.formats import ReadOptions, read, read_labelled

TAGGED = "<a@b.org> <paragraph><s>By <who>Ann</who> <unknown> in <city>Rome</paragraph></city>"
PLAIN = "<a@b.org> By Ann <unknown> in Rome"
MAIL = (
    "From: Ann <ann@example.org>\r\nSubject: =?utf-8?q?Caf=C3=A9_job?=\r\nMessage-ID: <1@x>\r\n"
    "Content-Type: text/plain; charset=iso-8859-1\r\n"
    "Content-Transfer-Encoding: quoted-printable\r\n"
    "\r\nCity: Z=FC=\r\nrich\r\nPay: 9\r\n"
)
MAIL_TEXT = "From: Ann <ann@example.org>\nSubject: Café job\n\nCity: Zürich\nPay: 9\n"


def test_inline_tags(save):
    [record] = read_labelled([save("a.txt", TAGGED)])
    assert (record.text, record.spans) == (PLAIN, (Span("who", 13, 16), Span("city", 30, 34)))
    assert record.fields == {"who": ["Ann"], "city": ["Rome"]}


def test_structure_tags_are_slots_when_named(save):
    [record] = read_labelled([save("a.txt", "<s>One.</s> <x>Two</x>")], ReadOptions(slots=("s",)))
    assert (record.text, record.fields) == ("One. Two", {"s": ["One."]})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<who>A</who>\n<who>B", "line 2: <who> has no </who>"),
        ("A</who>", "line 1: </who> has no <who>"),
        ("<who>B", "<who> has no </who>"),
    ],
)
def test_unmatched_tags(save, content, message):
    save("d/a.txt", TAGGED)
    save("d/b.txt", content)
    with pytest.raises(RapierError, match=f"b.txt: {message}"):
        read_labelled(["d"])


def test_extraction_removes_only_the_tags_of_a_tagged_file(save):
    names = [save("a.txt", TAGGED), save("b.txt", "Use <b>Rust</b>")]
    records = read(names, ReadOptions(labels=False, model_slots=("city",)))
    assert [record.text for record in records] == [PLAIN, "Use <b>Rust</b>"]


def test_texts_with_templates_beside_them(save):
    save("d/2.txt", "\ufeffIn Rome\r\n")
    save("d/2.json", '{"city": "Rome"}')
    save("d/10.html", "<p>In Oslo</p>")
    save("d/10.json", '{"fields": {"city": ["Oslo"]}}')
    save("d/more/3.txt", "Unlabelled")
    save("d/.DS_Store", b"\xff")
    save("d/logo.png", b"\xff")
    notes = []
    assert [(r.id, r.text, r.fields) for r in read(["d"], notes=notes.append)] == [
        ("2.txt", "In Rome\r\n", {"city": ["Rome"]}),
        ("10.html", "In Oslo", {"city": ["Oslo"]}),
        ("more/3.txt", "Unlabelled", None),
    ]
    assert "Passed over 1 file of unknown kind" in notes[0]


def test_unreadable_documents_keep_their_place(save):
    for name, content in {"a.txt": "", "b.txt": b"caf\xe9", "c.pdf": "%PDF-", "d.txt": "x"}.items():
        save(f"d/{name}", content)
    first, second, third, last = read(["d"])
    assert (first.text, first.error, last.text) == ("", None, "x")
    assert "--encoding" in second.error
    assert "Save it as text" in third.error


def test_an_empty_folder(tmp_path):
    with pytest.raises(RapierError, match="holds no documents"):
        read([tmp_path])


def test_html_keeps_its_lines(save):
    page = """<html><head><meta charset="iso-8859-1"><style>p {}</style></head><body>
    <h1>Caf\xe9 &amp; <b>Bar</b>s</h1><![if !ie]><script>a < b</script><!-- no -->
    <p>Pay:
       9<br>City: Rome</p><ul><li>Go<li>C</ul>
    <table><tr><th>a</th> <td>b</td></tr><tr><td>c</td></tr></table><pre>x  y\n z</pre>"""
    [record] = read([save("a.html", page.encode("latin-1"))])
    assert record.text == "Café & Bars\n\nPay: 9\nCity: Rome\n\nGo\nC\n\na\tb\nc\n\nx  y\n z"


@pytest.mark.parametrize("name", ["a.eml", "cur/1699.M20P3.host:2,S", "17."])
def test_mail(save, name):
    [record] = read([save(name, MAIL)])
    assert (record.text, record.converted) == (MAIL_TEXT, True)


def test_mail_with_only_html_and_an_attachment(save):
    mail = (
        "Subject: Hi\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/html\n\n"
        "<div>One</div><div>Twö</div>\n--B\nContent-Disposition: attachment\n\nNot this\n--B--\n"
    )
    assert [record.text for record in read([save("a.eml", mail)])] == ["Subject: Hi\n\nOne\nTwö"]


def test_mbox(save):
    start = b"From ann Mon Jan  1 00:00:00 2018\n"
    messages = [MAIL.encode(), b"Subject: Bad\n\n\xff\n", b"Subject: Two\n\n>From here\n"]
    first, second, third = read([save("a.mbox", b"\n".join(start + each for each in messages))])
    assert (first.text, third.text) == (MAIL_TEXT, "Subject: Two\n\nFrom here\n")
    assert second.error.startswith("a.mbox: message 2: it is not UTF-8")


@pytest.mark.parametrize("unit", ["x", "<a ", "a: b\n", "<x>y</x> " + "z" * 200, '{"a', "a|O "])
@pytest.mark.parametrize("name", ["a.txt", "a"])
def test_a_megabyte_of_anything(save, name, unit):
    text = "." + unit * (1_000_000 // len(unit))
    [record] = read([save(name, text)])
    assert record.text == text.replace("<x>y</x>", "y")


def test_the_published_seminars_give_the_spans_of_their_json(shared_data):
    tagged = read_labelled([shared_data / "seminars" / "tagged"])
    listed = read_labelled([shared_data / "seminars" / "seminars.jsonl"])
    assert {r.id: (r.text, r.spans) for r in tagged} == {
        f"{r.id}.txt": (r.text, r.spans) for r in listed
    }
