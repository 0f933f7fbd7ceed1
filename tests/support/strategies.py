from hypothesis import strategies as st

_TRICKY = [
    *(
        "苹果",
        "南京市长江大桥",
        "怎么",
        "《书》",
        "2020年",
        "3.5mm",
        "100ml",
        "Ｉ６",
        "[SEP]",
        "http://a.b/c",
    ),
    *(" ", "\u3000", "\t", "\n", "\u2028", "\x00", "\x1c", "\u200b", "\u0301", "\ufffd"),
    *("😀", "👨‍👩‍👧", "한국", "𠮷", "臺灣", "İ", "Σ", "…", "——", "“", "_", "/", "%"),
]
odd_texts = st.lists(st.text(max_size=3) | st.sampled_from(_TRICKY), min_size=1, max_size=8).map("".join)
