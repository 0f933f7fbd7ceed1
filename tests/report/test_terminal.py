import re
import subprocess
import sys
from dataclasses import replace

import pytest
from rich.cells import cell_len

from letdgl.evaluation.comparisons import Comparison
from letdgl.inspection.findings import Findings
from letdgl.inspection.search import view_pairs
from letdgl.report.summaries.distributions import distributions
from letdgl.report.terminal.cache import print_pairs, print_summary
from letdgl.report.terminal.results import (
    print_evaluation,
    print_explanation,
    print_ranking,
    print_table,
)
from letdgl.tables.formats.writing import format_tsv
from tests.report.samples import (
    APPLE,
    HOSTILE,
    HOSTILE_PAIR,
    HOSTILE_SHOWN,
    HOSTILE_TEXT,
    HOTEL,
    PAIR,
    compared_runs,
    evaluation_of,
    explanation_of,
    text_view,
)
from tests.support.samples import ROOT, write_pairs


def squeezed(output):
    return [" ".join(line.split()) for line in output.splitlines()]


def ranking(text="怎么退款", extra=None, threshold=0.5):
    results = [
        {"corpus_id": 3, "score": 0.75, "text": text, "is_match": threshold <= 0.75, "extra": extra or {}},
        {"corpus_id": 0, "score": 0.25, "text": "运费", "is_match": False, "extra": {}},
    ]
    return {"query": text, "threshold": threshold, "is_match": results[0]["is_match"], "results": results}


def test_the_summary_counts_right_without_a_shard(cli, recipe_flags, tmp_path):
    rows = [("苹果", "zzqx", 1), ("ZZQX", "苹果", 0), ("苹果", "苹果", 0), ("zzqx", "手机", 0)]
    cli(
        "build", write_pairs("pairs.tsv", rows), "--out", "cache", *recipe_flags, "--segmenters", "jieba"
    ).ok()
    (tmp_path / "cache/shards/00000.bin").unlink()
    lines = squeezed(cli("inspect", "cache", "--overlap", "cache").ok().stdout)
    assert lines[:8] == [
        "Cache cache",
        "Pairs 4",
        "Labels 1 positive (25.0%), 3 negative (75.0%)",
        "Truncated 0 pairs (0.0%)",
        "Duplicates 1 pair (25.0%)",
        "Conflicting labels 1 pair, in 2 rows",
        "Lexicon coverage 62.5% of words have a sense, 50.0% several",
        "Segmenters disagree on 0 texts (0.0%)",
    ]
    assert lines[8].startswith("Nodes token 22, word 8, sense 9, ")
    expected = {"Overlap 4 pairs (100.0%) also in the other cache", "Tokens per text 2.8 2 2 4 4 █ ▅"}
    assert expected | {"zzqx×3J", "max_tokens 128"} <= set(lines)


def test_a_distributions_last_bin_takes_its_tail(cache):
    counts = dict.fromkeys(range(1, 41), 5) | {1000: 1}
    (shape,) = distributions(cache.manifest.summary.model_copy(update={"distributions": {"a_b": counts}}))
    assert (shape.name, shape.least, shape.median, shape.p95, shape.most) == ("A b", 1, 21, 39, 1000)
    assert list(shape.bins.values()) == [10] * 19 + [11]
    assert list(shape.bins)[::19] == ["1–2", "39–1000"]


def test_inspect_imports_nothing_slow():
    slow = "{'torch', 'dgl', 'sklearn', 'pandas', 'jinja2'}"
    code = "import sys; import letdgl.report.pages.cache, letdgl.report.pages.figure; "
    code += "import letdgl.report.terminal.cache; "
    code += f"print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"


def test_a_lattice_is_drawn_over_its_characters(capsys):
    print_pairs([PAIR], n_chosen=1)
    output = capsys.readouterr().out
    hotel = [
        "          [人  和  宾  馆]",
        "  [北  京  人]",
        "  [北  京][人][和][宾  馆]",
        "   北  京  人  和  宾  馆 ",
    ]
    assert "\n".join(hotel) in output
    assert "  [苹  果]   [4  G]\n   苹  果  ␣  4  G \n" in output
    assert output.startswith("Pair 7, label 1 (same)")
    rows = {"和 3:4 jieba,thulac {功能词} {和谐,关系}", "人和宾馆 2:6 pkuseg none"}
    assert rows <= set(squeezed(output))
    assert "--limit" not in output


@pytest.mark.parametrize("width", [40, 80])
def test_hard_texts_stay_aligned_and_in_the_terminals_width(hard_cache, capsys, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    print_pairs(view_pairs(hard_cache, range(len(hard_cache))), n_chosen=len(hard_cache))
    output = capsys.readouterr().out
    drawings = [block.splitlines() for block in output.split("\n\n") if re.match(r"  +[\[<]", block)]
    assert len(drawings) > 2 * len(hard_cache)
    for *lanes, characters in drawings:
        below = {(cell_len(characters[:i]), character) for i, character in enumerate(characters)}
        for lane in lanes:
            assert cell_len(lane) <= cell_len(characters) <= width
            assert {(cell_len(lane[:i]), c) for i, c in enumerate(lane) if c not in " []<>"} <= below
    assert output.count("Truncated.") == 1
    assert re.search(r"… 9,\d{3} more", output)


def test_a_word_wider_than_the_terminal_goes_on_in_the_next_row(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "18")
    print_pairs([replace(PAIR, a=text_view("一二三四五六", {"jieba": ["一二三四五六"]}))], n_chosen=1)
    assert "  [一  二  三  四>\n   一  二  三  四 \n\n  <五  六]\n   五  六 \n" in capsys.readouterr().out


def test_find_says_what_it_leaves_out(cli, tiny_cache, cache):
    n = sum("怎么" in pair.a or "怎么" in pair.b for pair in cache.pairs())
    output = cli("inspect", tiny_cache, "--find", "怎么", "--limit", 2).ok().stdout
    assert len(re.findall("^Pair ", output, re.MULTILINE)) == 2
    assert output.endswith(f"Showing 2 of {n} pairs. --limit N shows more.\n")
    assert cli("inspect", tiny_cache, "--find", "zzqx").ok().stdout == "No pair was found.\n"


def test_an_evaluation_and_its_comparison(cache, capsys):
    print_evaluation(*compared_runs(cache))
    lines, pairs = squeezed(capsys.readouterr().out), list(cache.pairs())
    assert {
        "at 0.5 at its threshold, 0.5500",
        "Accuracy 62.50% 62.50%",
        "At that threshold it has 1 false match and 2 misses.",
        "Thresholds 0.5500 against 0.5000",
        "AUC 62.50%",
        "Accuracy 62.50% against 50.00%",
        "Difference +12.50 points",
        "95% interval -25.00 to +50.00 points, by the paired bootstrap",
        "Reading The interval includes 0, so these pairs do not tell the runs apart.",
    } <= set(lines)
    assert [line for line in lines if re.match(r"\d \d |Fixed|Broken", line)] == [
        "Fixed: only this run is right 2 pairs",
        f"1 {pairs[1].label} 0.600 0.010 A {pairs[1].a}",
        f"0 {pairs[0].label} 0.900 0.450 A {pairs[0].a}",
        "Broken: only the other run is right 1 pair",
        f"3 {pairs[3].label} 0.050 0.800 A {pairs[3].a}",
    ]


@pytest.mark.parametrize(("thresholds", "reading"), [((0.5, 0.7), "better"), ((0.7, 0.5), "worse")])
def test_an_interval_clear_of_zero_names_the_better_run(cache, capsys, thresholds, reading):
    ours, other = (evaluation_of(cache, [1] * 8, [0.6] * 8, threshold=each) for each in thresholds)
    print_evaluation(ours, Comparison(ours, other, "accuracy"))
    assert f"This run is {reading}" in capsys.readouterr().out


def test_one_label_has_no_auc(cache, capsys):
    print_evaluation(evaluation_of(cache, [1], [0.9]), None)
    assert {"ours on 1 pair", "AUC n/a"} <= set(squeezed(capsys.readouterr().out))


def test_an_explanation(capsys):
    print_explanation(explanation_of(HOTEL, APPLE))
    output = capsys.readouterr().out
    assert {
        "Score 0.8125: match (threshold 0.6000)",
        "苹果 67% ███████··· -0.0200 {水果}",
        "33% ███······· -0.0100 {电脑,能}",
        "人 人和宾馆 50% 人 33%, 北京人 17%",
    } <= set(squeezed(output))
    assert "\n    苹  果   4   G\n北 10░ 20▒ 30▓ 40█\n" in output
    assert "hint and not a proof" in output


def test_a_wide_heat_map_comes_in_blocks(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "14")
    print_explanation(explanation_of(HOTEL, APPLE))
    rows = [line for line in capsys.readouterr().out.splitlines() if re.match("北 +[0-9]+[░▒▓█]", line)]
    assert rows == ["北 10░ 20▒ 30▓", "北 40█"]


def test_a_ranking_shows_the_other_columns(capsys):
    print_ranking(ranking(extra={"answer": "第一步\n第二步"}))
    output = capsys.readouterr().out
    assert squeezed(output)[-4:] == ["1 0.7500* 怎么退款", "answer: 第一步", "第二步", "2 0.2500 运费"]
    assert "no match" not in output


def test_no_match_still_lists_the_nearest(capsys):
    print_ranking(ranking(threshold=0.9))
    lines = squeezed(capsys.readouterr().out)
    assert lines[1] == "Result: no match. The nearest are below the threshold of 0.9000."
    assert lines[-2:] == ["1 0.7500 怎么退款", "2 0.2500 运费"]


def test_a_table_is_exact_in_a_pipe_and_harmless_in_a_terminal(capsys, monkeypatch):
    header, rows = ["a\x07", "score"], [["好\x1b[2J\t\n", 0.5], [["\u202e"], None]]
    print_table(header, rows)
    assert capsys.readouterr().out == format_tsv(header, rows)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_table(header, rows)
    assert capsys.readouterr().out == 'a\\x07\tscore\n好\\x1b[2J\\t\\n\t0.5\n"[""\\u202e""]"\t\n'


@pytest.mark.parametrize("has_colour", [False, True])
def test_users_text_stays_text(strangers_cache, capsys, monkeypatch, has_colour):
    monkeypatch.setenv("COLUMNS", "400")
    if has_colour:
        monkeypatch.setenv("FORCE_COLOR", "1")
    for show, times in (
        (lambda: print_summary(Findings(strangers_cache, strangers_cache.manifest.summary, overlap=1)), 4),
        (lambda: print_pairs([HOSTILE_PAIR], n_chosen=1), 2),
        (lambda: print_explanation(explanation_of(HOSTILE_TEXT, APPLE)), 2),
        (lambda: print_evaluation(*compared_runs(strangers_cache, HOSTILE, HOSTILE)), 2),
        (lambda: print_ranking(ranking(HOSTILE, {HOSTILE: HOSTILE})), 4),
    ):
        show()
        output = re.sub("\x1b\\[[0-9;]*m" if has_colour else "^$", "", capsys.readouterr().out)
        assert output.count(HOSTILE_SHOWN) == times
        assert output.replace("\n", "").isprintable()


def test_rank_prints_a_real_answer(cli, tiny_run):
    rows = write_pairs(
        "list.tsv", [("question", "answer"), ("快递到哪了", "查物流"), ("怎么申请退款", "点退款")]
    )
    arguments = ("rank", tiny_run, "怎么申请退款", rows, "--top", 1)
    (hit,) = cli(*arguments, "--json").json()["results"]
    output = cli(*arguments).ok().stdout
    assert all(part in output for part in (f"{hit['score']:.4f}", hit["text"], hit["extra"]["answer"]))
