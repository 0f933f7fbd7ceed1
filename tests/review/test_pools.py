from pathlib import Path

from letdgl.tables.pairs import read_pairs
from tests.review.conftest import ruled_pairs
from tests.support.samples import triples, write_pairs

NOVEL = [("怎么冻结信用卡", "怎么挂失信用卡"), ("明天去北京的航班", "明天飞北京的航班")]


def chosen(cli, cache, pool, count):
    items = cli("review", cache, "--unlabelled", pool, "--count", count, "--json").json()["pairs"]
    return [(item["text_a"], item["text_b"]) for item in items]


def test_what_the_labels_do_not_decide_is_chosen_once(cli, noisy, cache_of):
    repeats = [(a + "呢", b + "呢") for a, b in NOVEL]
    pool = cache_of([*(row[:2] for row in ruled_pairs()[240:]), *NOVEL, *repeats])
    found = chosen(cli, noisy, "own.tsv", 20)
    plain = [(a.rstrip("呢"), b.rstrip("呢")) for a, b in found]
    assert plain[0] == NOVEL[0]
    assert len(set(plain)) == len(found) == 20
    assert chosen(cli, noisy, pool, 20) == found


def test_labelled_pairs_are_not_asked_again(cli, noisy, noisy_rows):
    write_pairs("pool.tsv", [*((b, a) for a, b, _ in noisy_rows), NOVEL[0]])
    assert chosen(cli, noisy, "pool.tsv", 10) == NOVEL[:1]


def test_a_list_of_texts_gives_pairs_of_like_ones(cli, noisy):
    Path("texts.txt").write_text("\n".join(text for pair in NOVEL for text in pair))
    assert set(chosen(cli, noisy, "texts.txt", 10)) == set(NOVEL)


def test_new_labels_are_added_to_the_pair_file(cli, noisy, noisy_rows):
    write_pairs("pool.tsv", NOVEL[:1])
    cli("review", noisy, "--unlabelled", "pool.tsv", "--out", "new.tsv").ok()
    Path("new.tsv").write_text(Path("new.tsv").read_text().replace("信用卡\t\t", "信用卡\t1\t"))
    cli("relabel", noisy.with_name("pairs.tsv"), "new.tsv", "--out", "more.tsv").ok()
    assert triples(read_pairs(Path("more.tsv"))) == [*noisy_rows, (*NOVEL[0], 1)]
