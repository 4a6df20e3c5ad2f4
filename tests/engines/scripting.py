"""What only these tests ask of the scripted model."""

from promptctl.adapters.engines.scripted_model import Step, text_of


def usage_limit(resets_at):
    """A subscription's limit, which ends at this Unix time."""
    limit = {"status": "rejected", "reset": str(resets_at), "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
    return Step(text="Rate limited", status=429, headers=headers | {"x-should-retry": "false"})


def sent_to(model):
    """The system prompt and the messages of the latest request, tool results aside."""
    request = model.requests[-1]
    parts = [request.get("system", ""), *(message["content"] for message in request["messages"])]
    return "\n".join(map(text_of, parts))
