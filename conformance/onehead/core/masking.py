"""Hides credentials. Everything that is printed or written as a report passes through here.

A secret is known by its issuer's prefix, by its shape, by the name in front of it, or by its name
in our environment. secrets.py has a target's own. A bare password in a sentence stays.
"""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from onehead.core.model import Json

HIDDEN = "[hidden]"
_SHORTEST = 8

_START = (
    # A key starts a word, or follows an escape such as \n or %3D.
    r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\\u[0-9a-f]{4})"
    # Joined to a word, it needs a long run to be one, and task-0f3a… is still an id.
    r"|(?=[\w.-]{0,30}[A-Za-z0-9]{20})(?!sk[-_][0-9a-f]{16}))"
)
_QUOTE = r"""\\{0,7}["']"""
_IS = rf"(?:{_QUOTE})?[ \t]{{0,9}}(?:=>|[:=])[ \t]{{0,9}}"

_ISSUERS = {
    # OpenAI, Anthropic, OpenRouter, DeepSeek, Groq, xAI, Perplexity, Cerebras, NVIDIA, Tavily
    r"[\w-]{16,}": "sk- gsk_ xai- pplx- csk- nvapi- tvly- "
    # Google, LangSmith, Pinecone, GitHub, GitLab, Stripe, Slack, PyPI
    "AIza GOCSPX- lsv2_ pcsk_ github_pat_ ghp_ gho_ ghu_ ghs_ ghr_ glpat- "
    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_ xapp- xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- "
    "pypi-AgE",
    # These also start ordinary names, such as hf_hub_download, so one long run must follow.
    # Hugging Face, Replicate, Fireworks, ElevenLabs, Jina, npm, DigitalOcean, Shopify, Notion
    r"[A-Za-z0-9]{20}[\w-]*": "hf_ api_org_ r8_ fw_ sk_ jina_ npm_ dop_v1_ shpat_ ntn_",
    r"[A-Z0-9]{16}": "AKIA ASIA",
    r"[\w+/=-]{30,}": "ABSK bedrock-api-key-",
    r"[\w-]{20}[\w.-]*": "ya29. SG.",
}

# The words that make a name a secret's, here and in a target's source.
_SECRET_WORDS = "secret password passwd passphrase passcode credential authorization"
_SECRET_WORDS_IN_CODE = "pass pwd pw pin auth bearer cookie creds dsn salt mnemonic otp jwt pat"
_KINDS_OF_KEY = "api access secret private account subscription auth master signing encryption"
# A name that has "key" or "token" is a secret's too, unless one of these says what else it is.
_OTHER_KINDS = (
    "end stop start begin eos bos eot pad sep unk mask special image sentinel "
    "max min num count total limit budget cache sort"
)
_ABOUT_A_SECRET = "pattern regex regexp re prefix prefixe placeholder marker"
_MARKER = re.compile(r"\s*(<.*>|\[.*\]|\{.*\}|/[a-z]+|\W*)\s*")
_FIELD = re.compile(r"_*[a-z]{1,12}(_[a-z]{1,12}|[A-Z][a-z]{1,12}){0,2}")

_OF_A_KIND = "|".join(f"(?<={kind})|(?<={kind}[_ -])" for kind in _KINDS_OF_KEY.split())
_NAME = (
    rf"(?:(?<=_)KEY|(?i:(?:{_OF_A_KIND}|(?<=--))key|token|credentials|(?<=[_-])auth"
    rf"|{_SECRET_WORDS.replace(' ', '|')}))"
)
_NAMES = "key secret token passw passp passc credential auth"
_BARE = r"""[^\s"'`\\,;&<>()\[\]{}]"""

_RULES = [
    # Each is (words, pattern), and the pattern's group is the secret. It is tried only where one
    # of the words starts, and compiled only then, which keeps start-up and long texts cheap.
    *(
        (starts.lower(), rf"{_START}((?:{'|'.join(map(re.escape, starts.split()))}){rest})")
        for rest, starts in _ISSUERS.items()
    ),
    ("eyj", r"(eyJ[\w-]{8,2048}\.[\w-]*\.(?:[\w.-]*[\w-])?)"),
    (":aa", r"(?<=\d{8}):(AA[\w-]{30,})"),  # A Telegram bot.
    ("hooks", r"(?:hooks\.slack\.com/\w+|(?<=/api/web)hooks)/([\w/-]{16,})"),
    ("-----begin", r"-+BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----((?:[\w\s+/=\\:,]|-(?!-))+)"),
    ("://", r"""://[^\s/:@"'<>]{0,256}:(?!\d+[/?#])([^\s"'<>]{1,256}?)@(?![^\s/"'<>]{0,256}@)"""),
    ("://", r"://([\w%-]{20,256})@"),
    ("? &", r"(?i)[?&](?=[\w.-]{1,50}=)[\w.-]*(?:key|token|secret|sig|signature|pass|password|pwd"
     rf"|auth|code|session|sid|credential)=({_BARE}+)"),
    ("? &", r"[?&][\w.-]{1,50}=((?=[\w%=-]{0,99}\d)[\w%=-]{20,})"),
    ("bearer", r"\w{6} ([\w.~+/=-]{12,})"),
    ("authorization", rf"\w{{13}}{_IS}(?:{_QUOTE})?[A-Za-z]{{3,12}} ([\w.~+/=-]{{8,}})"),
    ("cookie", rf"""\w{{6}}{_IS}(?:{_QUOTE})?([\w.-]+=[^\n"'\\]+)"""),
    (_NAMES, rf"""{_NAME}{_IS}{_QUOTE}([^\s"'\\]{{6,}}){_QUOTE}"""),
    # With no quotes, a value must look like one: `token = next_token` is code.
    (_NAMES, rf"{_NAME}{_IS}((?={_BARE}{{0,99}}\d){_BARE}{{7,}}|[A-Za-z+/]{{24,}}=*)"),
    (_NAMES, rf"{_NAME}{_IS}((?=\w{{1,40}}-\w){_BARE}{{12,}})"),
    (_NAMES, rf"(?:KEY|TOKEN|SECRET)=(?!\$)({_BARE}{{8,256}})(?![\w(\[.])"),
    ("passw", rf"(?i:passw(?:or)?d)=({_BARE}{{4,256}})(?![\w(\[.])"),
    ("--", rf"--(?=[a-z])[a-z-]{{0,30}}{_NAME}[ =]'?(?!-)({_BARE}{{6,}})"),
]  # fmt: skip
_BY_WORD = [(word.encode(), pattern) for words, pattern in _RULES for word in words.split()]

_HEADERS = rf"(?i:headers)({_QUOTE}|)\s{{0,9}}[:=]\s{{0,9}}(?=[{{\[])"
_IN_HEADERS = rf"({_QUOTE})(.{{0,4096}}?)(?<!\\)\1(\s*:)?|([{{\[])|([}}\]])"
_NOT_A_CREDENTIAL = {"type", "description", "title", "name", "content-type", "accept"}


def mask(text: str) -> str:
    """The text with each secret replaced. Masking it twice changes nothing."""
    if len(text) < _SHORTEST:
        return text
    pieces, done = [], 0
    for start, end in sorted(_secrets(text)):
        if start >= done:
            pieces += [text[done:start], HIDDEN]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def mask_json(value: Json) -> Json:
    """A copy of a JSON value with its strings masked."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, list | tuple):
        return [mask_json(item) for item in value]
    if isinstance(value, dict):
        return {mask(key): mask_json(item) for key, item in value.items()}
    return value


def is_secret(name: str, value: str | None = None) -> bool:
    """Whether a value that is bound to this name in code is a secret. With none: whether any is."""
    kind = kind_of_name(name)
    if value is None or kind in ("", "secret"):
        return bool(kind)
    # Neither END = "<|end|>" under any such name, nor HIDDEN_KEY = "hidden".
    return not (_MARKER.fullmatch(value) or (kind == "key" and _FIELD.fullmatch(value)))


def is_no_word(secret: str) -> bool:
    """A password of `postgres` is left alone, or it would hide that word everywhere."""
    return len(secret) >= (2 * _SHORTEST if re.fullmatch(r"[A-Za-z_ -]*", secret) else _SHORTEST)


def is_word_for_a_secret(text: str) -> bool:
    return text.replace("_", "").removesuffix("s") in _secret_words() | {"key", "token"}


@cache
def _secret_words() -> frozenset[str]:
    joined = (kind + word for kind in _KINDS_OF_KEY.split() for word in ("key", "token"))
    return frozenset([*_SECRET_WORDS.split(), *_SECRET_WORDS_IN_CODE.split(), *joined])


@cache
def kind_of_name(name: str) -> str:
    """One of "secret", "token" and "key", or nothing."""
    found = [word.lower() for word in re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+", name[:80])]
    words = {*found, *(word.removesuffix("s") for word in found), *map("".join, pairwise(found))}
    if not found or found[-1].removesuffix("s") in _ABOUT_A_SECRET.split():
        return ""
    long_words = (word for word in _secret_words() if len(word) > 5)
    if words & _secret_words() or any(word in "".join(found) for word in long_words):
        return "secret"
    if words.isdisjoint(_OTHER_KINDS.split()):
        return next((kind for kind in ("token", "key") for w in words if w.endswith(kind)), "")
    return ""


def _secrets(text: str) -> Iterator[tuple[int, int]]:
    # As bytes, so that lowering moves no character from its place.
    lowered = text.encode("latin-1", "replace").lower()
    for word, pattern in _BY_WORD:
        start = lowered.find(word)
        while start >= 0:
            if found := _compiled(pattern).match(text, start):
                yield found.span(1)
            start = lowered.find(word, found.end() if found else start + 1)
    if b"headers" in lowered:
        yield from _header_values(text)
    for value in _in_environment():
        if value in text:
            yield from (found.span() for found in re.finditer(re.escape(value), text))


def _header_values(text: str) -> Iterator[tuple[int, int]]:
    """A header of any name may carry a key, so every value under `headers` is hidden."""
    position = 0
    while opening := _compiled(_HEADERS).search(text, position):
        depth, key, position = 0, "", len(text)
        for token in _compiled(_IN_HEADERS).finditer(text, opening.end()):
            _, string, is_key, opens, closes = token.groups()
            depth += bool(opens) - bool(closes)
            if is_key:
                key = string.lower()
            elif string and key not in _NOT_A_CREDENTIAL:
                yield token.span(2)
            if not depth:
                position = token.end()
                break


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


@cache
def _in_environment() -> tuple[str, ...]:
    return tuple(
        value
        for name, value in os.environ.items()
        if name.lower().endswith(("key", "token", *_SECRET_WORDS.split())) and is_no_word(value)
    )
