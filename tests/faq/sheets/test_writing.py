from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from letdgl_faq.sheets.entries import FaqEntry, read_faq, write_faq
from tests.tables.test_writing import ANY_TEXT, FORMATS, QUICK, TRIMMED

ENTRY = st.builds(
    FaqEntry,
    st.lists(TRIMMED, min_size=1, max_size=3, unique=True).map(tuple),
    st.sampled_from([None, "请到一楼服务台办理。"]) | TRIMMED.map(lambda text: text.replace("\r", "\n")),
    st.fixed_dictionaries({"链接": st.just("") | ANY_TEXT}),
)


@FORMATS
@QUICK
@given(entries=st.lists(ENTRY, min_size=1, max_size=4, unique_by=lambda entry: entry.wordings[0]))
def test_any_faq_is_read_back_the_same(suffix, entries):
    write_faq(Path(f"faq{suffix}"), entries)
    assert read_faq(f"faq{suffix}") == entries
