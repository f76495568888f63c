"""Stands in for Google's and Azure's sign-in, which their clients ask for a token first."""

import time

from onehead.core.model import Json

DUMMY_KEY = "onehead-dummy-key"
ROUTE = "/onehead/token"
_LIFETIME = 30 * 86_400
"""Seconds. Longer than any jump of the clock."""


def token() -> Json:
    """One answer fits both Google's token exchange and Azure's managed identity."""
    return {
        "access_token": DUMMY_KEY,
        "token_type": "Bearer",
        "expires_in": _LIFETIME,
        "expires_on": int(time.time()) + _LIFETIME,
    }


def google_credentials(url: str) -> Json:
    """Of Google's kinds of credentials, only this one lets every client be told where to ask."""
    return {
        "type": "external_account",
        "audience": "onehead",
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "token_url": url + ROUTE,
        "credential_source": {"url": url + ROUTE},
    }
