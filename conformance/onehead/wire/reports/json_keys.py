"""What the JSON report says of requests."""

from collections.abc import Sequence

from onehead.core.masking import mask_json
from onehead.core.model import Json
from onehead.reports.json_report import present
from onehead.wire.reports.bars import Strip


def cost(strips: Sequence[Strip]) -> dict[str, Json]:
    bars = [bar for strip in strips for bar in strip.bars]
    reported = [bar.input_tokens for bar in bars if bar.input_tokens is not None]
    cached, reread = sum(bar.cached_tokens or 0 for bar in bars), sum(s.cost for s in strips)
    usage = {"input_tokens": sum(reported), "cached_tokens": cached}
    return {"tokens_read_again": reread} | ({"usage": usage} if reported else {})


def conversation(strip: Strip) -> Json:
    requests = [
        present(
            {
                "request": bar.request,
                "parent": bar.parent,
                **bar.characters._asdict(),
                "input_tokens": bar.input_tokens,
                "cached_tokens": bar.cached_tokens,
                "tokens_read_again": bar.tokens.reread,
                "note": bar.note,
                "breaks": [cause.requirement for cause in bar.causes] or None,
            }
        )
        for bar in strip.bars
    ]
    return {"file": mask_json(strip.file), "tokens_read_again": strip.cost, "requests": requests}
