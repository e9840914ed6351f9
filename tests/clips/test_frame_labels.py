import pytest

from sabof_vot.clips.frame_labels import read_frame_labels


@pytest.mark.parametrize(
    "text",
    [
        "0\n1\n0\n",
        "\ufeff0\r\n1.0\r\n0\r\n\r\n",
        '"0"\n"1"\n"0"',
        "\n1\n0\n",
        "0\n\n1\n\n0\n",
        "0,\n1,\n0,\n0,\n",
    ],
)
def test_read_frame_labels_normalizes_saved_variants(text, tmp_path):
    (tmp_path / "a.tag").write_bytes(text.encode())
    assert read_frame_labels(tmp_path / "a.tag", 3) == ["0", "1", "0"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0\nyes\n", "line 2"),
        ("0,1,0\n", "line 1"),
        ("(1)\n", "line 1"),
        ("0\n0\n0\n1\n", "4 labels for 3 frames"),
    ],
)
def test_read_frame_labels_rejects_ambiguous_files(text, cause, tmp_path):
    (tmp_path / "a.tag").write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_frame_labels(tmp_path / "a.tag", 3)
