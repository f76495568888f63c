"""Reads many logs at once, each in one of a few processes."""

import multiprocessing
import signal
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial

from onehead.core.errors import CouldNotCheck
from onehead.wire.auditing.logs.files import LogFile
from onehead.wire.auditing.one_log import AuditSettings, Outcome, examine_file

_MOST_WORKERS = 61  # Windows allows no more.


def in_workers(files: list[LogFile], options: AuditSettings, workers: int) -> Iterator[Outcome]:
    """The outcomes, in the order of the files."""
    others = set(multiprocessing.active_children())
    # Not forked, because the progress line has a thread.
    context = multiprocessing.get_context("spawn")
    ignore_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(min(workers, _MOST_WORKERS), context, ignore_ctrl_c)
    batch = max(1, len(files) // (workers * 16))
    try:
        yield from pool.map(partial(examine_file, options=options), files, chunksize=batch)
    except BrokenProcessPool:
        raise CouldNotCheck("a process that was reading logs was killed: out of memory?") from None
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
