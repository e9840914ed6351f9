"""The toolkit's analysis cache. Its keys are tracker and sequence names, so new results leave it stale."""

import re
import shutil
from pathlib import Path


def clear_analysis_cache(directory: Path) -> None:
    """Delete the cached analyses if `directory` is a VOT workspace."""
    config_path = directory / "config.yaml"
    if config_path.is_file() and re.search(rb"\bstack\W*:", config_path.read_bytes()):
        shutil.rmtree(directory / "cache" / "analysis", ignore_errors=True)
