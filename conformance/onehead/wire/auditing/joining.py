"""Joins the files of a recorder that writes one for each request."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from onehead.core.model import Progress
from onehead.wire.auditing.findings import Naming
from onehead.wire.auditing.logs.files import LogFile, by_name, with_unique_labels
from onehead.wire.auditing.one_log import AuditSettings, Outcome, examine


def with_pieces_joined(
    apart: dict[LogFile, Outcome], options: AuditSettings, progress: Progress
) -> Iterator[Outcome]:
    """Takes what each file gave by itself. That stands, unless joining links some requests."""
    groups = _one_request_a_file(apart)
    replaced: set[LogFile] = set()
    for folder, files in zip(with_unique_labels(list(groups)), groups.values(), strict=True):
        # What a file shows by itself keeps its name in a baseline, joined or not.
        own = {(one.file, one.cause.kind): one.cause for f in files for one in apart[f].findings}
        naming = Naming(folder.label, own)
        joined = examine(by_name(files), folder.name, naming, options, progress)
        if joined.counts["pairs"]:
            joined.notes.append(
                f"{len(files):,} files in {folder.name} hold one request each, and were read as "
                "one log."
            )
            replaced.update(files)
            yield joined
    yield from (outcome for file, outcome in apart.items() if file not in replaced)


def _one_request_a_file(apart: dict[LogFile, Outcome]) -> dict[LogFile, list[LogFile]]:
    # A pipe cannot be read a second time.
    logs = [f for f, its in apart.items() if its.counts["requests"] and os.path.isfile(f.path)]
    neighbours = Counter(Path(file.path).parent for file in logs)
    groups: dict[Path, list[LogFile]] = defaultdict(list)
    labels: dict[Path, str] = {}
    for file in logs:
        folder, label = Path(file.path).parent, PurePosixPath(file.label).parent
        if neighbours[folder] == 1 and (label.name or file.named):
            # Some recorders make a folder for each request.
            folder, label = folder.parent, label.parent
        groups[folder].append(file)
        labels[folder] = str(label) if label.name else ""
    return {
        LogFile(str(folder), labels[folder], named=False): files
        for folder, files in groups.items()
        if len(files) > 1 and all(apart[file].counts["requests"] == 1 for file in files)
    }
