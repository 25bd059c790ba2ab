"""A scripted model, and a fixture that runs an agent both ways."""

import asyncio

import pytest


class Script:
    """A model that gives these replies in turn, and keeps what it was asked."""

    def __init__(self, *replies):
        self.replies, self.asked = list(replies), []

    def __call__(self, messages, stop):
        self.asked.append(messages)
        self.stop = stop
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        return reply

    def last(self, call=-1):
        return self.asked[call][-1]["content"]


@pytest.fixture(params=["sync", "async"], name="run")
def run_both_ways(request):
    if request.param == "sync":
        return lambda agent, *args, **options: agent.run(*args, **options)
    return lambda agent, *args, **options: asyncio.run(agent.arun(*args, **options))


def stopped(reply, stop):
    """What a server that honours `stop` sends of a reply."""
    for word in stop or ():
        reply = reply.partition(word)[0]
    return reply


class Server:
    """A model with one reply to each prompt, however often it is asked. `size` makes it stream."""

    def __init__(self, *replies, honours=True, size=None):
        self.replies, self.honours, self.size = replies, honours, size
        self.prompts, self.stops = [], []

    def __call__(self, messages, stop):
        self.stops.append(stop)
        if str(messages) not in self.prompts:
            self.prompts.append(str(messages))
        reply = self.replies[min(len(self.prompts), len(self.replies)) - 1]
        reply = stopped(reply, stop) if self.honours else reply
        if not self.size:
            return reply
        return (reply[at : at + self.size] for at in range(0, len(reply), self.size))
