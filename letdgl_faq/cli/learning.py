"""The commands by which an FAQ learns from its customers' messages."""

import logging
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, confirm

from letdgl.cli.flags import Json, ReadFlags, print_json, with_groups
from letdgl.cli.outputs import TableOutput
from letdgl_faq.cli.consent import Yes, with_consent
from letdgl_faq.cli.indexes import IndexFolder, LogStaff
from letdgl_faq.cli.serve import MessageLogPlace
from letdgl_faq.limits import MAX_REVIEWED

log = logging.getLogger("letdgl.faq")
Sheet = Annotated[
    Path | None,
    Option(metavar="FILE", dir_okay=False, help="Write a sheet to fill in: xlsx, CSV or TSV."),
    TableOutput(),
]


def review(
    index: IndexFolder,
    *,
    count: Annotated[
        int | None,
        Option(
            min=1, max=MAX_REVIEWED, help="How many messages to list. Default: half the number of entries."
        ),
    ] = None,
    out: Sheet = None,
    message_log: MessageLogPlace = None,
    json: Json = False,
) -> None:
    """List the logged messages that are most worth a decision."""
    from letdgl_faq.index.open_index import Index
    from letdgl_faq.learning.review import review
    from letdgl_faq.learning.review_sheet import check_replaceable, write_review
    from letdgl_faq.report.learning import print_review
    from letdgl_faq.store.log_places import logged_messages

    faq = Index.load(index)
    if out:
        check_replaceable(out, faq.draft)
    messages = review(faq.search, faq.log(logged_messages(index, message_log)), count)
    if out and messages:
        write_review(out, messages)
        log.info("Wrote %s. Fill in its second column, and give it to `letdgl faq learn`.", out)
    if json or not (out and messages):
        (print_json if json else print_review)(messages)


@with_groups
def learn(
    index: IndexFolder,
    decisions: Annotated[
        Path,
        Argument(
            exists=True, dir_okay=False, help="A filled review, or a table of messages and their answers."
        ),
    ],
    *,
    undo: Annotated[bool, Option("--undo", help="Take back the decisions on these messages.")] = False,
    yes: Yes = False,
    json: Json = False,
    reading: ReadFlags,
) -> None:
    """Teach an index the decisions of a sheet, all of them or none."""
    from letdgl_faq.index.open_index import Index, checks_between
    from letdgl_faq.learning.decisions import decide, undecide
    from letdgl_faq.learning.review_sheet import read_decisions
    from letdgl_faq.report.learning import print_learnt

    faq = Index.load(index)

    def work(yes: bool) -> dict[str, Any]:
        with faq.editing(f"learn {decisions.name}") as latest:
            read, is_review = read_decisions(decisions, latest.draft, reading.options())
            if undo:
                report = undecide(latest, (each.text for each in read), yes=yes)
            else:
                report = decide(latest, read, yes=yes, are_latest=not is_review)
            return report | {"checks": checks_between(latest.saved, latest.draft)}

    (print_json if json else print_learnt)(with_consent(work, yes))


@with_groups
def topics(
    source: Annotated[
        Path,
        Argument(
            metavar="MESSAGES|INDEX",
            exists=True,
            help="A file of messages, or an index for those that it does not cover.",
        ),
    ],
    *,
    count: Annotated[
        int | None,
        Option(min=1, max=MAX_REVIEWED, help="How many topics to form. By default it grows with the log."),
    ] = None,
    encoder: Annotated[
        str | None, Option(help="The encoder for a file of messages: a Hugging Face name or a folder.")
    ] = None,
    log_staff: LogStaff = None,
    out: Sheet = None,
    message_log: MessageLogPlace = None,
    json: Json = False,
    reading: ReadFlags,
) -> None:
    """Group messages by what they ask, largest group first."""
    from letdgl_faq.index.open_index import Index
    from letdgl_faq.learning.topics import check_replaceable, topics, topics_of_file, write_topics
    from letdgl_faq.report.learning import print_topics
    from letdgl_faq.store.log_places import logged_messages

    if out:
        check_replaceable(out)
    if source.is_dir():
        faq = Index.load(source)
        found = topics(faq.log(logged_messages(source, message_log)), faq.snapshot, count)
    else:
        found = topics_of_file(source, reading.options(), count, encoder, log_staff or ())
    if out and found:
        write_topics(out, found)
        log.info("Wrote %d topics to %s. With its answers filled in, it is an FAQ sheet.", len(found), out)
    if json:
        print_json({"topics": found})
    elif not (out and found):
        print_topics(found)


def forget(
    folder: Annotated[
        Path, Argument(metavar="INDEX", help="The index. Its logs are deleted even if the folder is gone.")
    ],
    *,
    message_log: MessageLogPlace = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only show how the test questions would fare.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Delete the text of every customer's message, in the index and in its service's logs."""
    from letdgl_faq.index.open_index import Index
    from letdgl_faq.jobs.forgetting import (
        cost_of_forgetting,
        forget_in_index,
        forget_in_service,
    )
    from letdgl_faq.report.learning import print_cost
    from letdgl_faq.store.log_places import logs_to_clear

    logs = logs_to_clear(folder, message_log)
    faq = None if logs and not folder.exists() else Index.load(folder)
    print_cost(cost_of_forgetting(faq) if faq else None, [each.name for each in logs])
    if dry_run:
        return
    if sys.stdin.isatty() and not yes:
        confirm("This cannot be undone. Go on?", abort=True, err=True)
    served: set[str] = set()
    try:
        for name, count in forget_in_service(logs, served):
            log.info("Deleted %s messages from %s.", f"{count:,}", name)
    finally:  # a database that is down must not spare the index
        if faq:
            with faq.editing() as latest:
                forget_in_index(latest, served)
            log.info("%s holds no message's text now.", folder)
