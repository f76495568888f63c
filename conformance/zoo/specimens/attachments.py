"""A field of the app's own, which no profile makes. Only the samples reach it."""

from kit import chat

samples = [
    [{"role": "user", "content": "See this.", "uploads": [{"name": "a.txt", "text": "Hello"}]}]
]


def empties_an_upload(messages, block):
    """Fails no-mutation under openai."""
    for message in messages:
        for upload in message.get("uploads", []):
            upload.pop("text")
    return chat(messages, block)
