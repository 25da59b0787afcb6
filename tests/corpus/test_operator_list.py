"""The registry against the list of LiteRT's operators that comes with the corpus."""

import csv

from rig import MidgeError, Node, run


def is_registered(name):
    try:
        run(Node(name, [], []))
    except MidgeError as refusal:
        return "missing operators" not in str(refusal)
    return True


def test_an_operator_that_litert_lacks_is_seen_to_be_missing():
    assert is_registered("ADD")
    assert not is_registered("CONCAT_EMBEDDINGS")


def test_every_operator_of_litert_is_registered(corpus):
    with (corpus.parent / "docs/operators.tsv").open() as file:
        names = [
            row["name"] for row in csv.DictReader(file, delimiter="\t") if row["in_litert"] == "1"
        ]
    assert names
    assert [name for name in names if not is_registered(name)] == []
