import asyncio
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from accounts import log_in
from browsing import Server
from campaigning import Player, make_campaign
from loading import Load

from landloom.project.campaigns import tables
from landloom.project.campaigns.members import members_of

KILLS, PEOPLE = 20, 30


def test_twenty_kills_under_load_lose_and_double_no_answer(empty):
    campaign = make_campaign(empty, 8_000, kind="game", uses={"gold": 20})
    crowd = [Player(empty, campaign, f"Simulated {n}").person for n in range(PEOPLE)]
    cookies, server = [log_in(empty, person) for person in crowd], Server(empty.folder)
    load, chance = Load(server.port, campaign.id), random.Random(0)

    async def run():
        playing = asyncio.gather(*map(load.play, cookies, range(PEOPLE)))
        for _ in range(KILLS):
            enough = len(load.acknowledged) + chance.randint(30, 150)
            while len(load.acknowledged) < enough and not playing.done():
                await asyncio.sleep(0.003)
            server.kill()
            await asyncio.to_thread(server.start)
        load.stopped = True
        return await playing

    try:
        with ThreadPoolExecutor(1) as pool:  # Playwright may hold this thread's event loop
            turns = pool.submit(asyncio.run, asyncio.wait_for(run(), 400)).result()
    finally:
        server.kill()
    stored = empty.store.where(tables.ratings)
    assert (load.refused, {turn["stage"] for turn in turns}) == ([], {"work"})
    assert load.dropped >= KILLS * PEOPLE
    assert len(stored) == len(load.acknowledged) >= KILLS * 30
    assert {r.ticket: (*r.choices, r.points) for r in stored} == load.acknowledged
    firsts = Counter(r.task_id for r in stored if not r.again)
    assert {
        t.id: n for t in empty.store.where(tables.tasks) if (n := sum(t.tally.values()))
    } == firsts
    for member in members_of(campaign):
        own, progress = [r.points for r in stored if r.member_id == member.id], member.progress
        assert (progress.answered, sum(progress.points.values())) == (
            len(own),
            sum(own) + progress.bonus,
        )
