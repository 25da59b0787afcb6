"""--labels: lists, tables, JSON and YAML, as people and their programs save them."""

import csv
import io
import json
import os
import random
import re
from pathlib import Path

import pytest
from PIL import Image

NAMES = ["ant", "honey bee", "café"]


@pytest.fixture
def classify(identity, save_array):
    """The words that rank three classes by a label file with the given bytes."""

    def words(labels, name="labels.txt"):
        Path(name).write_bytes(labels.encode() if isinstance(labels, str) else labels)
        scores = save_array([[0.25, 0.125, 0.5]], "f4")
        return "run", identity("float32", (1, 3)), scores, "--labels", name

    return words


@pytest.mark.parametrize(
    "labels",
    [
        "ant\nhoney bee\ncafé\n".encode(),
        "ant\nhoney bee\ncafé".encode(),
        "ant\r\nhoney bee\r\ncafé\r\n".encode("utf-8-sig"),
        "ant\rhoney bee\rcafé\r".encode(),
        "\n ant \n\t\nhoney bee\t\ncafé\n\n\n".encode(),
        "\ufeffant\r\nhoney bee\r\ncafé\r\n".encode("utf-16-le"),
        "\ufeffant\nhoney bee\ncafé".encode("utf-16-be"),
        "0 ant\n1  honey bee\n2\tcafé\n".encode(),
        "2: café\r\n0:ant\r\n1, honey bee\r\n".encode("utf-8-sig"),
        "1. ant\n2. honey bee\n3. café\n".encode(),
        "My labels\nant\nhoney bee\ncafé\n".encode(),
        "0\nant\nhoney bee\ncafé\n".encode(),  # From pandas.
        '"","x"\n"1","ant"\n"2","honey bee"\n"3","café"\n'.encode(),  # From R.
    ],
)
def test_label_files_as_people_save_them(midge, classify, labels):
    assert midge.json(*classify(labels))["outputs"][0]["top"] == [
        {"row": 0, "index": 2, "label": "café", "score": 0.5},
        {"row": 0, "index": 0, "label": "ant", "score": 0.25},
        {"row": 0, "index": 1, "label": "honey bee", "score": 0.125},
    ]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (b"", "has no labels"),
        (b"a\nb\n", "has 2 labels, but the model scores 3 classes: it may need a first line"),
        (b"a\nb\nc\nd\n", "has 4 labels, but the model scores 3 classes"),
        (b"a\nb\ncaf\xe9\n", "line 3 is not Unicode text"),
        (b"a\rb\rcaf\xe9\r", "line 3 is not Unicode text"),
        (b"PK\3\4\24\0", "is a workbook or an archive: save its labels as CSV"),
        (b"a\n\nc\n", "a blank line is not counted"),
        (b"1 a\n2 b\n", "it may need an index 0 for the background"),
        (b"a,b,c\n", "put each name on a line of its own"),
        (b"2 c\n0 a\n0 b\n", 'both "a" and "b" have the index 0'),
        (b"2 c\n0 a\nb\n", "line 3 has no index"),
        (b"c 2\na 0\nb 1\n", "the numbers in the lines may be indices"),
        (b"c (3)\na (1)\nb (2)\n", "the numbers in the lines may be indices"),
        (b"class 2: c\nclass 0: a\nclass 1: b\n", "the numbers in the lines may be indices"),
        (b"n/a,b\n0,a\n2,c\n", "line 1 may be a header, or a class whose index is missing"),
        (b"item {\n  id: 1\n  name: 'a' }\n", "Protocol Buffers' text format (.pbtxt)"),
        (b"<?xml version='1.0'?>\n<a>b</a>\n<a>c</a>\n", "is XML or HTML"),
        (b"{\\rtf1\na\nb}", "is rich text"),
        (b"CLASSES = [\n'a', 'b',\n]\n", "is code or settings"),
        (b"id,name\n0,a\n,b\n2,c\n", 'line 3 has "" in place of an index'),
        (b"id,name\n0,a\n1,b\n1,c\n", 'both "b" and "c" have the index 1'),
        (b"id,name\n5,a\n6,b\n7,c\n", "the lowest index is 5"),
        (b'id,name\n0,a\n1,b\n2,"c\n', "a quote on line 4 is never closed"),
        (b'id,name\n0,"a\n1,b"\n2,c\n', "the name on line 2 goes on to the next line"),
        (b"name,id\na,0\nb,1\nc, d,2\n", "line 4 has more columns than the header"),
        (b"name,id,trainId\na,0,1\nb,1,0\nc,2,2\n", "columns 2 and 3 could each be"),
        (b"name,rank\na,2\nb,1\nc,3\n", "unclear whether column 2 has the classes' indices"),
        (b"id,en,de\n0,a,x\n1,b,y\n2,c,z\n", "unclear which column has the names"),
        (b'{"n01": "a", "n02": "b", "n03": "c"}', '"n01" is not an index'),
        (b'{"0": "a", "1": "b", "1": "c", "2": "d"}', 'repeats the key "1"'),
        (b'{"0": 2, "1": 0, "2": 1}', "unclear which are the names"),
        (b'{"labels": ["a"], "classes": ["b"]}', 'under "labels" or under "classes"'),
        (b'["a", ["b", "x"], "c"]', "the name for index 1 is not text"),
        (b"names:\n  0: a\n 1: b\n", "line 3 of this YAML"),
        (b"names: [a]\n---\nnames: [b]\n", "a second document"),
        (b"names: " + b"[" * 1000, "nested more than 32 deep"),
        (b"a\nb\0\nc\n", "line 2 is not Unicode text"),
    ],
)
def test_label_files_that_would_mislead(midge, classify, labels, message):
    assert message in midge.error(*classify(labels))


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (b"0 ant\n2 cat\n", ["ant", None, "cat"]),
        (b"30 km/h\n50 km/h\n70 km/h\n", ["30 km/h", "50 km/h", "70 km/h"]),
        (b"1 cent\n1 euro\n2 euro\n", ["1 cent", "1 euro", "2 euro"]),
        (b"0\n1\n2\n", ["0", "1", "2"]),
        (b"0\n1\n2 or more\n", ["0", "1", "2 or more"]),
        (b"0 stars\n1 star\nunrated\n", ["0 stars", "1 star", "unrated"]),
        (b"none\n1 dollar\n2 dollars\n", ["none", "1 dollar", "2 dollars"]),
        (b'"2 euro"\n"1 dollar"\n"3 yen"\n', ["2 euro", "1 dollar", "3 yen"]),
        (b"Class 2\nClass 0\nClass 1\n", ["Class 2", "Class 0", "Class 1"]),
        (b"0_a\n1_b\n3_c\n", ["0_a", "1_b", "3_c"]),
        (b"class_1\nclass_0\nother\n", ["class_1", "class_0", "other"]),
        (b"A0\nB0\nC0\n", ["A0", "B0", "C0"]),
        (b"4:3\n16:9\n1:1\n", ["4:3", "16:9", "1:1"]),
        (b"index,name\n2,5\n0,10\n1,20\n", ["10", "20", "5"]),
        (b"0 ant\n1\n2 cat\n", ["ant", None, "cat"]),
    ],
)
def test_numbers_in_labels(midge, classify, labels, names):
    top = midge.json(*classify(labels))["outputs"][0]["top"]
    assert {entry["index"]: entry["label"] for entry in top} == dict(enumerate(names))


def test_a_label_cannot_steer_the_terminal(midge, classify):
    assert "?[2J?c (class 2)" in midge.text(*classify("a\nb\n\x1b[2J\x9bc".encode()))


def names_in(midge, words):
    top = midge.json(*words)["outputs"][0]["top"]
    return [entry["label"] for entry in sorted(top, key=lambda entry: entry["index"])]


@pytest.mark.parametrize(
    "names",
    [
        ["tench, Tinca tinca", "label, tag", "ray"],
        ["[PAD]", "[UNK]", "[CLS]"],
        ["<s>", "</s>", "<unk>"],
        [",", ";", '"'],
        ["{", "#", "}"],
        ["name", "date", "label"],
        ["-", "- 5", "="],
    ],
)
def test_names_that_look_like_a_format(midge, classify, names):
    assert names_in(midge, classify("\n".join(names))) == names


TABLES = [
    "index;name\n0;ant\n2;café\n1;honey bee\n",
    '2;"café"\n0;"ant"\n1;"honey bee"\n',
    "index,mid,display_name\n0,/m/0a,ant\n1,/m/0b,honey bee\n2,/m/0c,café\n",
    "sep=;\r\nInsects;;\r\n;;\r\nClass ID;Name;\r\n3;café;\r\n;;\r\n1;ant;\r\n2;honey bee;\r\n",
    "Nr\tBezeichnung\n2\tcafé\n0\tant\n1\thoney bee\n",
    "café,2\nant,0\nhoney bee,1\n",
    "café: 2\nant: 0\nhoney bee: 1\n",
    "name,count\nant,120\nhoney bee,7\ncafé,55\n",
    "label,name\n2.0,café\n0.0,ant\n1.0,honey bee\n",
    ",name\n2,café\n0,ant\n1,honey bee\n",
    "No,id,name\n1,2,café\n2,0,ant\n3,1,honey bee\n",
    'name,notes,id\ncafé,"two\nlines",2\nant,,0\nhoney bee,"a, b",1\n',
    ";name;\n;ant;\n;honey bee;\n;;\n;café;\n",
    '"ant"\n"honey bee"\n"café"\n',
    "Insects\nClass name\nant\nhoney bee\ncafé\n",
    "label\nant\nhoney bee\ncafé\n",
    "# Insects\nant\nhoney bee\n# Other\ncafé\n",
    "My classes\n\n2 café\n0 ant\n1 honey bee\n",
    "id name\n1 ant\n2 honey bee\n3 café\n",
    "[2] café\n[0] ant\n[1] honey bee\n",
    "ant\r\r\nhoney bee\xa0\r\r\n\ufeffcafé\r\r\n\x1a",
]
JSON = [
    NAMES,
    {"2": ["n00000003", "café"], "0": ["n00000001", "ant"], "1": ["n00000002", "honey bee"]},
    {"id2label": dict(enumerate(NAMES)), "label2id": {n: i for i, n in enumerate(NAMES)}},
    {"café": 2, "ant": 0, "honey bee": 1},
    {"categories": [{"supercategory": "x", "id": i + 1, "name": NAMES[i]} for i in (2, 0, 1)]},
]
YAML = [
    "# Data\npath: ../data\nnames:\n  2: café\n  0: ant # Small\n  1: honey bee\nget: |\n  0: x\n",
    "nc: 3\nnames: [ant, 'honey bee',\n  \"café\"]\n",
    "names:\n- ant\n- honey bee\n- café\n",
    "---\n- ant\n- honey bee\n- café\n",
    "{0: 'ant',\n 1: 'honey bee',\n 2: 'café'}",
]


@pytest.mark.parametrize(
    ("text", "name"),
    [(text, "labels.csv") for text in TABLES]
    + [(json.dumps(value, indent=1), "labels.json") for value in JSON]
    + [(text, "labels.yaml") for text in YAML],
)
def test_each_format_under_any_name(midge, classify, text, name):
    assert names_in(midge, classify(text, name)) == NAMES
    assert names_in(midge, classify(text.encode("utf-16"), "labels")) == NAMES


def test_labels_from_a_pipe_and_past_the_limit(midge, classify):
    *words, name = classify("")
    assert "c (class 2)" in midge.start(*words, "/dev/stdin", input="a\nb\nc").stdout
    os.truncate(name, (64 << 20) + 1)
    assert "limited to 64 MiB" in midge.error(*words, name)
    assert "cannot read absent.txt: No such file" in midge.error(*words, "absent.txt")


def test_yaml_keeps_names_as_they_are_written(midge, classify):
    assert names_in(midge, classify("names: [no, 007, 1.50]", "x.yml")) == ["no", "007", "1.50"]


def test_tables_as_a_csv_writer_makes_them(midge, classify):
    draw = random.Random(0)
    for _ in range(40):
        names = draw.sample(["a, b", 'c "d" e', "f;g", "1 dollar", "h|i", "j: k", "name", "é"], 3)
        columns = draw.sample(["index", "name", "notes", ""], 4)
        start = draw.choice([0, 1])
        rows = [{"index": i + start, "name": n, "notes": "x, y"} for i, n in enumerate(names)]
        draw.shuffle(rows)
        writer = csv.DictWriter(
            stream := io.StringIO(),
            columns,
            delimiter=draw.choice(",;\t|"),
            lineterminator=draw.choice(["\n", "\r\n", "\r"]),
            quoting=draw.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]),
        )
        writer.writeheader()
        writer.writerows(rows)
        text = stream.getvalue().encode(draw.choice(["utf-8", "utf-8-sig", "utf-16"]))
        assert names_in(midge, classify(text, draw.choice(["a.txt", "a.csv"]))) == names, text


@pytest.mark.parametrize(
    "text",
    [
        "a\nb\ncat\n\n",
        "a\n\nb\n\ncat\n",
        "names:\n  0: a\n  1: dog\n  2: cat\n",
        "id;name\n2;cat\n0;a\n40;z\n",
        "Animals\n2 cat\n0 a\n1 b\n",
        "economy class\nb\ncat\n",
        "0\n1\ncat\n",
    ],
)
def test_labels_for_a_detector_that_does_not_count_its_classes(midge, detector, text):
    Path("labels").write_text(text)
    report = midge.json(*detector([0, 0, 1, 1]), "--labels", "labels")
    assert report["detections"][0]["label"] == "cat"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\n\nb\nc\n", "line 2: .* this blank line is a class"),
        ("name\na\nb\nc\n", "line 1: .* this line is a title or a class"),
        ("a\n# Pets\nb\nc\n", "line 2: .* this line is a title or a class"),
        ("1 a\n2 b\n3 c\n", "index 1 is its class 0 or its class 1"),
        ("0 a\n5 b\n17 c\n", "whether the numbers are indices"),
        ("a;b;c\n", "one name or several"),
        ("0,1,2\na,b,c\n", "line 2: .* one name or several"),
        ("COCO classes\na\nb\nc\n", "line 1: .* this line is a title or a class"),
        ("0\na\nb\nc\n", "line 1: .* this line is a title or a class"),
        ('"","x"\n"1","a"\n"2","b"\n"3","c"\n', "index 1 is its class 0 or its class 1"),
    ],
)
def test_labels_that_only_a_count_could_confirm(midge, detector, identity, text, message):
    Path("labels").write_text(text)
    assert re.search(message, midge.error(*detector([0, 0, 1, 1]), "--labels", "labels"))
    Image.new("L", (2, 2)).save("x.png")
    mask = "run", identity("int32", (1, 2, 2, 1)), "x.png"
    assert re.search(message, midge.error(*mask, "--labels", "labels"))
