"""One fault under each of seven requirements, so that the baseline holds many stored words."""

import time


def build(messages, block):
    if not block:
        return list(messages)
    if any(message.get("name") for message in messages):
        raise ValueError("names are not supported")
    for message in messages:
        message.pop("refusal", None)
    head = {"role": "system", "content": block.replace("\t", " "), "name": time.strftime("%Y")}
    nudge = [{"role": "user", "content": "Go on."}] * (len(messages) == 9)
    return [head, *messages[-40:], *nudge]
