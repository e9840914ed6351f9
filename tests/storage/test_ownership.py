import errno

import pytest

from sabof_vot.storage.atomic import write_atomically
from sabof_vot.storage.ownership import MANIFEST_NAME, OutputDirectory, stage_output_file


def write_outputs(root, contents, replaced_paths=()):
    with OutputDirectory(root).stage_files(replaced_paths) as staging_directory:
        for name, text in contents.items():
            (staging_directory / name).parent.mkdir(parents=True, exist_ok=True)
            (staging_directory / name).write_text(text)


def read_files(root):
    paths = (path for path in root.rglob("*") if path.is_file() and path.name != MANIFEST_NAME)
    return {path.relative_to(root).as_posix(): path.read_text() for path in paths}


def test_stage_files_replaces_unmodified_output_without_backup(tmp_path):
    write_outputs(tmp_path, {"a/x.txt": "1"})
    write_outputs(tmp_path, {"a/x.txt": "2"})
    assert read_files(tmp_path) == {"a/x.txt": "2"}


def test_stage_files_keeps_permissions_of_replaced_file(tmp_path):
    write_outputs(tmp_path, {"x.txt": "1"})
    (tmp_path / "x.txt").chmod(0o600)
    write_outputs(tmp_path, {"x.txt": "2"})
    assert (tmp_path / "x.txt").stat().st_mode & 0o777 == 0o600


def test_stage_files_backs_up_modified_and_foreign_files(tmp_path, caplog):
    write_outputs(tmp_path, {"x.txt": "1"})
    for name in ("x.txt", "x.txt.bak1", "y"):
        (tmp_path / name).write_text(f"user {name}")
    write_outputs(tmp_path, {"x.txt": "2", "y/z.txt": "2"})
    assert read_files(tmp_path) == {
        "x.txt": "2",
        "x.txt.bak1": "user x.txt.bak1",
        "x.txt.bak2": "user x.txt",
        "y.bak1": "user y",
        "y/z.txt": "2",
    }
    assert "x.txt.bak2" in caplog.text


def test_stage_files_deletes_only_unmodified_obsolete_files(tmp_path):
    write_outputs(tmp_path, {"a/edited.txt": "1", "a/b/obsolete.txt": "1", "other.txt": "1"})
    for name in ("a/edited.txt", "a/notes.txt"):
        (tmp_path / name).write_text("user")
    write_outputs(tmp_path, {}, [tmp_path / "a"])
    assert read_files(tmp_path) == {"a/edited.txt": "user", "a/notes.txt": "user", "other.txt": "1"}
    assert not (tmp_path / "a/b").exists()


def test_stage_files_keeps_previous_files_when_block_raises(tmp_path):
    write_outputs(tmp_path, {"a/x.txt": "1"})
    with pytest.raises(OSError), OutputDirectory(tmp_path).stage_files([tmp_path / "a"]) as staging_directory:
        (staging_directory / "y.txt").write_text("partial")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert read_files(tmp_path) == {"a/x.txt": "1"}


def test_stage_files_keeps_modification_time_of_identical_file(tmp_path):
    write_outputs(tmp_path, {"x.txt": "1"})
    expected = (tmp_path / "x.txt").stat()
    write_outputs(tmp_path, {"x.txt": "1"})
    assert (tmp_path / "x.txt").stat().st_mtime_ns == expected.st_mtime_ns


def test_corrupt_manifest_makes_all_files_foreign(tmp_path):
    write_outputs(tmp_path, {"a/x.txt": "1"})
    assert OutputDirectory(tmp_path).find_foreign_files(tmp_path / "a") == []
    (tmp_path / MANIFEST_NAME).write_text('{"a/x')
    assert OutputDirectory(tmp_path).find_foreign_files(tmp_path / "a") == [tmp_path / "a/x.txt"]


def test_stage_output_file_backs_up_once_and_adds_no_manifest(tmp_path):
    (tmp_path / "boxes.csv").write_text("user")
    for text in ("1", "2"):
        with stage_output_file(tmp_path / "boxes.csv") as staged_path:
            staged_path.write_text(text)
    assert read_files(tmp_path) == {"boxes.csv": "2", "boxes.csv.bak1": "user"}
    assert not (tmp_path / MANIFEST_NAME).exists()


def test_write_atomically_follows_link_and_keeps_permissions(tmp_path):
    (tmp_path / "target").touch(0o640)
    (tmp_path / "link").symlink_to("target")
    write_atomically(tmp_path / "link", b"new")
    assert (tmp_path / "target").read_bytes() == b"new"
    assert (tmp_path / "target").stat().st_mode & 0o777 == 0o640
