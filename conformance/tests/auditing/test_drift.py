"""The likely cause of a difference."""

from datetime import date

import pytest

from onehead.wire.auditing.clocks import present_time
from onehead.wire.auditing.drift import drift


@pytest.mark.parametrize(
    ("old", "new", "how"),
    [
        ("2031-05-06T09:59:59.998Z", "2031-05-06T10:00:00.004Z", "clock"),
        ("2031-05-06 09:59:59.998123+02:00", "2031-05-06 10:00:00+02:00", "clock"),
        ("Wednesday, April 30, 2031", "Thursday, May 1, 2031", "clock"),
        ("Wed Apr 30 2031 23:59:01 GMT+0200", "Thu May 01 2031 00:00:09 GMT+0200", "clock"),
        ("11:59 AM", "12:00 PM", "clock"),
        ("30.04.2031", "01.05.2031", "clock"),
        ("2031年4月30日", "2031年5月1日", "clock"),
        ("30-Apr-2031", "01-May-2031", "clock"),
        ("30. April 2031", "1. Mai 2031", "clock"),
        ("30 de abril de 2031", "1 de mayo de 2031", "clock"),
        ("20310430_2359", "20310501_0002", "clock"),
        ("April 2031", "May 2031", "clock"),
        ("April", "May", "clock"),
        ("23h", "0h", "clock"),
        ("11 PM", "12 AM", "clock"),
        ("model-20310430", "model-20310501", "id"),
        ("1935312000", "1935312007", "clock"),
        ("seen 59 seconds ago", "seen 2 minutes ago", "clock"),
        ("0f8fad5b-d9cb-469f-a165-70867728950e", "7c9e6679-7425-40de-944b-e07fc1f90ae7", "id"),
        ("cch=3fa91;", "cch=bceda;", "id"),
        ("step 9 of 20", "step 10 of 20", "counter"),
        ("1,950 tokens left", "812 tokens left", "counter"),
        ("cost $0.25", "cost $1.50", "counter"),
        ("red, green", "green, red", "order"),
        ("a\nb", "a\r\n b", "whitespace"),
        ("be brief", "be thorough", "edit"),
        ("09:00 and be brief", "09:01 and be thorough", "edit"),
        ("You may", "You march", "edit"),
    ],
)
def test_drift(old, new, how):
    lead = "Some rule. " * 20
    assert drift(f"{lead}{old}\n{lead}", f"{lead}{new}\n{lead}") == how


@pytest.mark.parametrize(
    ("text", "tells"),
    [
        ("Today's date is 2020-01-02.", True),
        ("Current date: Thursday, January 2, 2020", True),
        ("The current time is 09:15.", True),
        ("<current_datetime>2020-01-02T09:15:00Z</current_datetime>", True),
        ("Date: 2020-01-02", True),
        ("[Now: 09:15]", True),
        ("Session of 2031-05-06", True),
        ("Session of May 7, 2031", True),
        ("Be brief. Local time: 21:29.", True),
        ("Be brief. It is 21:29.", True),
        ("The time in Oslo is 9 PM.", True),
        ("Server date and time (UTC): 2020-01-02 09:15", True),
        ("The user's local time is 21:29", True),
        ("It is now 21:29.", True),
        ("The time is currently 21:29.", True),
        ("Closing is now 17:30.", False),
        ("<time>21:29</time>", True),
        ("Today is Monday.", True),
        ("Heute ist der 2. Januar 2020.", True),
        ("当前时间：2020-01-02 09:15", True),  # noqa: RUF001
        ("Closing time: 17:30", False),
        ("Check-in time is 15:00.", False),
        ("Release date: 2020-01-02", False),
        ("If it is 17:30 or later, say that we are closed.", False),
        ("Today we are open until 17:30.", False),
        ("Replies currently take 24h. The wait is now 48h.", False),
        ("Knowledge cutoff: 2020-01-02", False),
        ("We open at 09:00, Monday to Friday.", False),
        ("Now answer. Write dates like 2020-01-02.", False),
        ("We are now open from 09:00.", False),
    ],
)
def test_present_time(text, tells):
    assert (present_time(text, [date(2031, 5, 6)]) is not None) == tells
