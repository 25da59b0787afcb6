"""The labels in the archive that ends a model's file."""

import io
import zipfile

import pytest

from rig.metadata import about


@pytest.mark.parametrize("is_zip64", [False, True])
@pytest.mark.parametrize("outputs", [[], [about(labels="labels.txt")]])
def test_an_archive_that_was_joined_to_the_model(
    midge, identity, save_array, monkeypatch, outputs, is_zip64
):
    model = identity("float32", (1, 3), outputs=outputs)
    if is_zip64:
        monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 0)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("labels.txt", "ant\nbee\ncat\n")
        archive.comment = b"Made by zip"
    assert (b"PK\6\7" in stream.getvalue()) == is_zip64
    model.write_bytes(model.read_bytes() + stream.getvalue())
    report = midge.json("run", model, save_array([[1, 3, 2]], "f4"))
    assert report["outputs"][0]["top"][0]["label"] == "bee"
