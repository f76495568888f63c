"""What OpenAI's two APIs have in common."""

from onehead.core.model import Json, dig
from onehead.wire.probing.apis.base import Api, Terms
from onehead.wire.probing.reply import Overflow, Refusal

_ERROR_CODES = {404: "not_found", 429: "rate_limit_exceeded"}


class OpenAiApi(Api):
    def error(self, refusal: Refusal) -> Json:
        too_long = isinstance(refusal, Overflow)
        return {
            "error": {
                "message": refusal.message,
                "type": "requests" if refusal.status == 429 else "invalid_request_error",
                "param": self.dialect.fields[1] if too_long else None,
                "code": "context_length_exceeded" if too_long else _ERROR_CODES.get(refusal.status),
            }
        }


def openai_terms(body: Json, tools: dict[str, Json], answer_format: Json) -> Terms:
    choice = body.get("tool_choice")
    schema = dig(answer_format, "json_schema", "schema") or dig(answer_format, "schema") or {}
    wants_json = dig(answer_format, "type") in ("json_schema", "json_object")
    return Terms(
        tools,
        may_call=choice != "none",
        must_call=choice == "required" or dig(choice, "type") == "function",
        parallel=body.get("parallel_tool_calls") is not False,
        answer_schema=schema if wants_json else None,
    )
