"""The fault that onehead began with: onehead check clock_appended.py:build_context"""

from datetime import datetime

from onehead_reference import with_system_block


def build_context(messages, block):
    clock = {"role": "user", "content": f"[Now: {datetime.now():%H:%M}]"}
    return [*with_system_block(messages, block), clock]
