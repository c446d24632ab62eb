"""The folders that `scripts/record_release.py` has written, one for each release."""

from pathlib import Path

import pytest

RELEASES = sorted(path for path in Path(__file__).parent.glob("[0-9]*") if path.is_dir())


def files(pattern):
    """These files of every release. A release without one is an error, not a skipped test."""
    found = [sorted(release.glob(pattern)) for release in RELEASES]
    assert found and all(found), f"a release lacks {pattern}"
    return [path for paths in found for path in paths]


def each(pattern):
    """Runs a test on each such file, as `path`."""
    return pytest.mark.parametrize(
        "path", files(pattern), ids=lambda path: path.relative_to(Path(__file__).parent).as_posix()
    )
