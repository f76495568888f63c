"""An adapter in Python: onehead check -- python adapter.py"""

import json
import sys
import traceback

from onehead_reference import with_system_block  # Your function goes here.

for line in sys.stdin.buffer:
    request = json.loads(line)
    messages = request["messages"]
    size = len(messages)
    try:
        result = with_system_block(messages, request["block"])
    except Exception:
        print(json.dumps({"id": request["id"], "error": traceback.format_exc()}), flush=True)
        continue
    spoil = request.get("spoil", False) and len(result) > size
    reply = {"id": request["id"], "result": result, "input": messages}
    print(json.dumps({**reply, "same_list": result is messages, "spoiled": spoil}), flush=True)
    if spoil:
        result[0]["content"] = "edited by the caller"
