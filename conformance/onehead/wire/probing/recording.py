"""Writes what the fake provider saw as a log that `audit` reads. Headers are never kept."""

import json
from collections.abc import Iterable
from pathlib import Path

from onehead.core.files import write_text
from onehead.wire.auditing.exchange import LOG_FORMAT, Exchange


def record(path: Path, exchanges: Iterable[Exchange]) -> None:
    lines = (
        {
            "format": LOG_FORMAT,
            "path": exchange.path,
            "body": exchange.body,
            "status": exchange.status,
            "response": exchange.response,
            "turn": exchange.turn,
        }
        for exchange in exchanges
    )
    write_text(path, "".join(f"{json.dumps(line)}\n" for line in lines))
