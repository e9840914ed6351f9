"""A server without libGL."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "code",
    [
        "import sabof_vot; sabof_vot.create('ivt')",
        "import sabof_vot.got10k",
        "from sabof_vot.cli.main import main; raise SystemExit(main(['demo']))",
    ],
)
def test_missing_libgl_error_gives_install_command(code, tmp_path):
    loader_message = "libGL.so.1: cannot open shared object file: No such file or directory"
    (tmp_path / "cv2.py").write_text(f"raise ImportError({loader_message!r})")  # `-c` imports from here first
    result = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1
    assert "libGL.so.1: run `apt-get install libgl1" in result.stderr.splitlines()[-1]
