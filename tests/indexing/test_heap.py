import mmap
import os
import sys

import psutil
import pytest

from inkseek.app.heap import page_out


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_paging_out_loses_nothing_and_leaves_other_folders_alone(tmp_path):
    content, maps = os.urandom(4_000_000), {}
    for name in ("index", "index-too"):
        (tmp_path / name).mkdir()
        with (tmp_path / name / "file").open("w+b") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
            maps[name] = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        assert maps[name][:] == content

    page_out(tmp_path / "index")

    resident = {each.path: each.rss for each in psutil.Process().memory_maps()}
    assert resident[str(tmp_path / "index-too/file")] >= len(content)
    assert maps["index"][:] == content
