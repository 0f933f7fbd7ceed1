"""The commands by which an FAQ learns from its customers' messages."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from letdgl.cli.flags import Json, ReadFlags, print_json, with_groups
from letdgl_faq.cli.indexes import IndexFolder
from letdgl_faq.cli.serve import MessageLogPlace
from letdgl_faq.limits import MAX_REVIEWED

log = logging.getLogger("letdgl.faq")
Sheet = Annotated[
    Path | None, Option(metavar="FILE", dir_okay=False, help="Write a sheet to fill in: xlsx, CSV or TSV.")
]


def review(
    index: IndexFolder,
    *,
    count: Annotated[
        int | None, Option(min=1, max=MAX_REVIEWED, help="Default: half as many as there are entries.")
    ] = None,
    out: Sheet = None,
    message_log: MessageLogPlace = None,
    json: Json = False,
) -> None:
    """List the logged messages that are most worth a decision."""
    from letdgl_faq.index import Index
    from letdgl_faq.learning.decisions import check_replaceable, write_review
    from letdgl_faq.learning.review import review
    from letdgl_faq.report.learning import print_review

    faq = Index.load(index)
    if out:
        check_replaceable(out, faq.contents.decisions())
    messages = review(faq.search, faq.log(_served_messages(index, message_log)), count)
    if out and messages:
        write_review(out, messages)
        log.info("Wrote %s. Fill in its second column, and give it to `letdgl faq learn`.", out)
    if json or not (out and messages):
        (print_json if json else print_review)(messages)


@with_groups
def learn(
    index: IndexFolder,
    decisions: Annotated[
        Path, Argument(exists=True, dir_okay=False, help="A filled review, or messages and answers.")
    ],
    *,
    undo: Annotated[
        bool, Option("--undo", help="Take back the decisions on the sheet's decided messages.")
    ] = False,
    json: Json = False,
    reading: ReadFlags,
) -> None:
    """Teach an index the decisions of a sheet, all of them or none."""
    from letdgl_faq.index import Index
    from letdgl_faq.learning.decisions import read_decisions
    from letdgl_faq.report.learning import print_learnt

    with Index.load(index).editing() as faq:
        read = read_decisions(decisions, faq.contents, reading.options())
        report = faq.unlearn(each.text for each in read) if undo else faq.learn(read)
    (print_json if json else print_learnt)(report)


@with_groups
def topics(
    source: Annotated[
        Path,
        Argument(metavar="MESSAGES|INDEX", exists=True, help="Of an index: only what it does not cover."),
    ],
    *,
    count: Annotated[
        int | None, Option(min=1, max=MAX_REVIEWED, help="Default: by the size of the log.")
    ] = None,
    encoder: Annotated[str | None, Option(help="For a bare log: a Hugging Face name or a folder.")] = None,
    out: Sheet = None,
    message_log: MessageLogPlace = None,
    json: Json = False,
    reading: ReadFlags,
) -> None:
    """Group messages by what they ask, largest group first."""
    from letdgl_faq.index import Index
    from letdgl_faq.learning.topics import check_replaceable, topics, topics_of_file, write_topics
    from letdgl_faq.report.learning import print_topics

    if out:
        check_replaceable(out)
    if source.is_dir():
        faq = Index.load(source)
        found = topics(faq.log(_served_messages(source, message_log)), faq.search, count)
    else:
        found = topics_of_file(source, reading.options(), count, encoder)
    if out and found:
        write_topics(out, found)
        log.info("Wrote %d topics to %s. With its answers filled in, it is an FAQ sheet.", len(found), out)
    if json:
        print_json({"topics": found})
    elif not (out and found):
        print_topics(found)


def forget(index: IndexFolder, *, message_log: MessageLogPlace = None) -> None:
    """Delete an index's log with its graph, and its service's log. The decided messages stay."""
    from letdgl_faq.index import Index
    from letdgl_faq.store.message_log import open_log

    faq = Index.load(index)
    if faq.has_log:
        with faq.editing() as draft:
            draft.clear_log()
    log.info("Deleted the log of %s.", index)
    if (served := open_log(index, message_log)) and served.clear():
        log.info("Deleted the service's messages in %s.", served.name)


def _served_messages(index: Path, place: str | None) -> list[str] | None:
    from letdgl_faq.store.message_log import logged_messages

    if messages := logged_messages(index, place):
        log.info("Reading %s messages of the service's log.", f"{len(messages):,}")
    return messages or None
