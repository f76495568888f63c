"""A page that loads nothing, and the pieces of one. Every text in it goes through `escape`."""

import html
from base64 import b64encode
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from onehead.core.masking import mask
from onehead.core.text import drawn, visible_lines
from onehead.reports.lines import no_inline_command


@lru_cache(maxsize=1024)
def escape(text: str) -> str:
    return escape_masked(mask(text))


def escape_masked(text: str) -> str:
    """The page may go to a CI log too, where a runner must find no command in it."""
    return no_inline_command(html.escape(drawn(text)), "&#91;").replace("::", "&#58;:")


def page(title: str, body: str, script: str = "") -> str:
    """The page's policy lets our script run, by its hash, and no other."""
    style, script = _beside("page.css"), f"\n{_beside('page.js')}{script}"
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"<title>{escape(title)}</title>\n<style>\n{style}</style>\n</head>\n"
        f"<body>\n{body}\n<script>{script}</script>\n</body>\n</html>\n"
    )


def badge(status: str) -> str:
    return f'<span class="badge {escape(status)}">{escape(status)}</span>'


def pre(text: str) -> str:
    return "<pre>" + "\n".join(map(escape_masked, visible_lines(text))) + "</pre>"


def _beside(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")
