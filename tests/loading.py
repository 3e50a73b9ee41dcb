"""Many simulated volunteers at once, on loopback.

A general HTTP client takes more time for a request than the server does, so this one is bare.
"""

import asyncio
import json
import random
import time
from dataclasses import dataclass, field

import httptools


class Browser:
    """One connection that is kept open."""

    def __init__(self, port, cookies):
        self._port, self._streams = port, None
        self._cookie = "; ".join(f"{name}={value}" for name, value in cookies.items())

    def on_body(self, part):
        self._body += part

    def on_message_complete(self):
        self._complete = True

    async def request(self, method, path, content=None):
        """Return the status and the body."""
        body = json.dumps(content) if content else ""
        try:
            self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self._port)
            reader, writer = self._streams
            writer.write(
                f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self._port}\r\n"
                "Accept-Encoding: gzip\r\n"
                f"Cookie: {self._cookie}\r\nContent-Type: application/json\r\n"
                f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            self._body, self._complete, parser = b"", False, httptools.HttpResponseParser(self)
            while not self._complete:
                if not (received := await reader.read(1 << 16)):
                    raise ConnectionResetError
                parser.feed_data(received)
        except OSError:
            self.close()
            raise
        return parser.get_status_code(), self._body

    def close(self):
        if self._streams:
            self._streams[1].close()
        self._streams = None


@dataclass
class Load:
    """Volunteers who play until `stopped`, and send an answer again if no reply came."""

    port: int
    campaign: int
    pause: float = 0  # the mean seconds from one of a person's answers to their next
    pictures: bool = False
    stopped: bool = False
    acknowledged: dict = field(default_factory=dict)  # a ticket's choice and points
    seconds: list = field(default_factory=list)
    dropped: int = 0
    refused: list = field(default_factory=list)

    async def _post(self, browser, path, content=None):
        while True:
            try:
                status, body = await browser.request(
                    "POST", f"/api/campaigns/{self.campaign}/{path}", content
                )
            except OSError:
                self.dropped += 1
            else:
                if status == 200:
                    return json.loads(body)
                self.refused.append((status, body))
                if self.stopped:
                    raise RuntimeError(body)
            await asyncio.sleep(0.1)

    async def play(self, cookies, seed):
        browser, chance = Browser(self.port, cookies), random.Random(seed)
        turn, due = await self._post(browser, "turn"), time.perf_counter()
        while not self.stopped and turn["tickets"]:
            due += self.pause * chance.uniform(0.2, 1.8)
            await asyncio.sleep(due - time.perf_counter())
            ticket, choice = turn["tickets"][0]["ticket"], int(chance.random() < 0.15)
            answer = {"ticket": ticket, "choices": [choice], "seconds": chance.uniform(1, 4)}
            start = time.perf_counter()
            if self.pictures:
                path = f"/api/campaigns/{self.campaign}/sights/{ticket}/picture.jpg"
                status, body = await browser.request("GET", path)
                self.refused += [(status, body)] * (status != 200)
            receipt = await self._post(browser, "answers", answer)
            self.seconds.append(time.perf_counter() - start)
            self.acknowledged[ticket], turn = (choice, receipt["points"]), receipt["turn"]
        browser.close()
        return turn
