import tracemalloc

import pytest

from letdgl.errors import LetdglError
from letdgl.limits import MAX_LINE_BYTES
from letdgl.tables.formats.lines import read_lines


def test_only_lf_crlf_and_cr_end_a_line(tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes("\ufeff一\r\n二\r三\u2028四\x85五\x0c\n\n 六 ".encode())
    assert list(read_lines(path)) == [(1, "一"), (2, "二"), (3, "三\u2028四\x85五\x0c"), (4, ""), (5, " 六 ")]


def test_another_encoding_must_be_named(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("苹果", encoding="gb18030")
    assert list(read_lines(path, encoding="gb18030")) == [(1, "苹果")]
    with pytest.raises(LetdglError, match=r"words.txt is not UTF-8 text. Save it as UTF-8."):
        list(read_lines(path))
    with pytest.raises(LetdglError, match="unknown encoding 'ansii'"):
        list(read_lines(path, encoding="ansii"))


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(LetdglError, match="absent does not exist"):
        list(read_lines(tmp_path / "absent"))
    with pytest.raises(LetdglError, match="is a folder"):
        list(read_lines(tmp_path))


def test_the_limit_counts_bytes(tmp_path):
    path = tmp_path / "long.txt"
    path.write_bytes(b"a" * MAX_LINE_BYTES + b"\r\n" + "字".encode() * (MAX_LINE_BYTES // 3 + 1))
    lines = read_lines(path)
    assert next(lines) == (1, "a" * MAX_LINE_BYTES)
    with pytest.raises(LetdglError, match=r"line 2.*1,000,000 bytes"):
        next(lines)


def test_a_huge_line_is_refused_without_reading_it(tmp_path):
    path = tmp_path / "huge.txt"
    with path.open("wb") as file:
        file.truncate(50 * MAX_LINE_BYTES)
    tracemalloc.start()
    try:
        with pytest.raises(LetdglError, match="line 1"):
            list(read_lines(path))
        assert tracemalloc.get_traced_memory()[1] < 10 * MAX_LINE_BYTES
    finally:
        tracemalloc.stop()
