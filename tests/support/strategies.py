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

_WORDS = "苹果 手机 怎么 截图 退款 不 没 三 5 从 到 总馆 分馆 开通 关闭 花呗 iPhone 圖書 🦩 ？ zzqx"
questions = st.lists(st.sampled_from(_WORDS.split()), min_size=1, max_size=7).map("".join)
