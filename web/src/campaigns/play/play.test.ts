import { afterEach, beforeEach, describe as group, expect, test, vi } from "vitest";
import { Outbox } from "./outbox";
import { PretendServer, pretendStorage } from "./pretend";
import { Sitting } from "./sitting";
import { callOf, leanOf } from "./swipe";
import { endName, weekName } from "./weeks";

let server: PretendServer, storage: Storage;
beforeEach(() => {
  vi.useFakeTimers();
  [server, storage] = [new PretendServer(), pretendStorage()];
});
afterEach(() => vi.clearAllTimers());

const wait = (seconds = 0.3) => vi.advanceTimersByTimeAsync(seconds * 1000);
const hand = (tab: Sitting) => tab.view.hand.map(({ ticket }) => ticket);

async function open(person = 1, campaign = 1): Promise<Sitting> {
  const tab = new Sitting(new Outbox(storage, person, campaign), server, () => {});
  tab.refresh();
  await wait();
  return tab;
}

function answer(tab: Sitting, times = 1): void {
  for (let done = 0; done < times; done++) tab.answer({ ticket: hand(tab)[0], choices: [1] });
}

group("the outbox", () => {
  test("play goes on offline, and the answers arrive in order, once", async () => {
    const tab = await open();
    server.line = "down";
    answer(tab, 3);
    expect(tab.view).toMatchObject({ status: "sending", waiting: 3, done: 3 });
    await wait(60);
    expect([tab.view.status, hand(tab), server.stored]).toEqual(["offline", [12], []]);
    server.line = "up";
    await wait(30);
    expect([tab.view.status, hand(tab)]).toEqual(["saved", [12, 13, 14, 15]]);
    expect(server.stored).toEqual([9, 10, 11]);
  });

  test("tries grow rarer but never stop, and one is made as soon as the network is back", async () => {
    const tab = await open();
    server.line = "down";
    answer(tab);
    await wait(600);
    expect(server.sent.length).toBeGreaterThan(24);
    expect(server.sent.length).toBeLessThan(48);
    server.line = "up";
    tab.refresh();
    await wait();
    expect(server.stored).toEqual([9]);
  });

  test("quick answers during a short outage do not make the wait long", async () => {
    const tab = await open();
    server.line = "down";
    for (let count = 0; count < 4; count++) {
      answer(tab);
      await wait();
    }
    server.line = "up";
    await wait(1);
    expect(server.stored).toHaveLength(4);
  });

  test("an answer is not called saved until its receipt has come", async () => {
    const tab = await open();
    server.line = "deaf";
    answer(tab);
    await wait(5);
    expect([server.stored, tab.view.status, tab.view.waiting]).toEqual([[9], "offline", 1]);
    server.line = "up";
    await wait(30);
    expect([server.stored, tab.view.status]).toEqual([[9], "saved"]);
  });

  test("answers outlast a reload and a log-in, and go out only as their own person's", async () => {
    const tab = await open();
    server.line = "logged-out";
    answer(tab, 3);
    await wait();
    expect(tab.view.status).toBe("logged-out");
    vi.clearAllTimers(); // the page is gone
    server.line = "up";
    await open(2);
    await open(1, 11);
    expect(server.stored).toEqual([]);
    expect(hand(await open())[0]).toBe(12);
    expect(server.stored).toEqual([9, 10, 11]);
  });

  test("it is still emptied after the person has gone to another page", async () => {
    const tab = await open();
    server.line = "down";
    answer(tab);
    tab.close();
    await wait(5);
    server.line = "up";
    await wait(600);
    expect([server.stored, server.turns]).toEqual([[9], 1]);
  });

  test("a refusal is reported, is not tried again, and holds nothing up", async () => {
    const tab = await open();
    server.refused = new Set([9, 10]);
    server.open = server.open.slice(2);
    answer(tab, 3);
    await wait(120);
    expect([server.sent, server.stored]).toEqual([[9, 10, 11], [11]]);
    expect(tab.view).toMatchObject({ alerts: ["lost"], lost: { count: 2 }, status: "saved" });
  });

  test("a full storage, or rubbish in it, loses nothing while the page is open", async () => {
    storage.setItem("outbox/1/1/7", "{");
    storage.setItem("outbox/1/1/settled", '"x"');
    storage.setItem = () => {
      throw new Error("QuotaExceededError");
    };
    const tab = await open();
    answer(tab, 2);
    expect([tab.view.durable, hand(tab)]).toEqual([false, [11, 12]]);
    await wait();
    expect([tab.view.durable, server.stored]).toEqual([true, [9, 10]]);
  });
});

group("a ticket is shown once", () => {
  test("though a receipt still lists those whose answers are on their way", async () => {
    const shown: number[] = [];
    const tab = new Sitting(new Outbox(storage, 1, 1), server, ({ hand: [top] }) => {
      if (top && top.ticket !== shown.at(-1)) shown.push(top.ticket);
    });
    tab.refresh();
    while (shown.length < 20) {
      await wait(0.007);
      if (hand(tab).length) answer(tab);
    }
    expect(shown).toEqual(shown.map((_, place) => 9 + place));
  });

  test("with two tabs, even if one has not heard of the other's answer", async () => {
    const [one, other] = [await open(), await open()];
    answer(one);
    await wait();
    other.answer({ ticket: 9, choices: [0] });
    expect(hand(other)[0]).toBe(10);
    answer(one);
    other.noticed("outbox/1/1/10");
    expect(hand(other)[0]).toBe(11);
    await wait(5);
    expect(server.sent).toEqual([9, 10]);
  });

  test("but again if the server has lost it, as after a restore", async () => {
    answer(await open());
    await wait();
    server = new PretendServer();
    expect(hand(await open())[0]).toBe(9);
  });

  test("and stays on the screen when its lease runs out, until the page is left", async () => {
    const tab = await open();
    server.open = server.open.slice(4);
    answer(tab);
    await wait();
    expect(hand(tab)).toEqual([10, 13, 14, 15, 16]);
    tab.watch(true, false);
    await wait();
    expect(hand(tab)).toEqual([13, 14, 15, 16]);
  });
});

group("training", () => {
  test("a practice point stays until its feedback has been read", async () => {
    server.state = { stage: "practice", total: 1 };
    server.extra = { feedback: { right: false, gold: [0], note: "Pasture." } };
    const tab = await open();
    server.state = { stage: "exam", total: 4 };
    answer(tab, 2);
    tab.goOn();
    await wait(100);
    expect([hand(tab)[0], tab.view.turn?.stage, server.sent]).toEqual([9, "practice", [9]]);
    expect(tab.view.review?.feedback?.note).toBe("Pasture.");
    tab.goOn();
    expect([hand(tab)[0], tab.view.turn?.stage, tab.view.news]).toEqual([10, "exam", {}]);
  });

  test("each exam's mark is announced, also between two exams", async () => {
    server.state = { stage: "exam", total: 1 };
    const tab = await open();
    expect(tab.view.news).toEqual({});
    tab.goOn();
    server.state = { stage: "exam", step: 1, total: 1, marks: [0] };
    answer(tab);
    await wait();
    expect([tab.view.news, tab.view.last]).toEqual([{ mark: 0 }, undefined]);
  });

  test("a lesson that cannot be left says so, and can be left later", async () => {
    server.state = { stage: "lesson", tickets: [] };
    const tab = await open();
    server.line = "down";
    tab.finishLesson();
    await wait();
    expect(tab.view).toMatchObject({ alerts: ["unsent"], busy: false });
    server.line = "up";
    tab.finishLesson();
    await wait();
    expect(tab.view).toMatchObject({ alerts: [], turn: { stage: "test" } });
  });

  test("waiting asks less and less often, and not at all while nobody looks", async () => {
    server.state = { stage: "waiting", tickets: [] };
    const tab = await open();
    await wait(600);
    expect(server.turns).toBeGreaterThan(9);
    expect(server.turns).toBeLessThan(20);
    tab.watch(false);
    await wait();
    [server.turns, server.state] = [0, {}];
    await wait(600);
    expect(server.turns).toBe(0);
    tab.watch(true);
    await wait(600);
    expect([server.turns, hand(tab)[0]]).toEqual([1, 9]);
  });
});

group("a sitting", () => {
  test("undo waits for its answer, and takes the server's new hand", async () => {
    const tab = await open();
    answer(tab);
    tab.undo();
    answer(tab);
    await wait();
    expect([server.sent, server.stored, hand(tab)[0]]).toEqual([[9], [], 109]);
    expect(tab.view).toMatchObject({ alerts: ["undone"], last: undefined });
  });

  test("a rest that was declined is suggested again a quarter of an hour later", async () => {
    server.state = { rest: true };
    const [tab, alerts] = [await open(), [] as string[][]];
    for (const minutes of [0, 14, 2]) {
      await wait(60 * minutes);
      answer(tab);
      await wait();
      alerts.push(tab.view.alerts);
      if (!minutes) tab.dismiss("rest");
    }
    expect(alerts).toEqual([["rest"], [], ["rest"]]);
  });

  test("the warning on haste stays for five calm answers", async () => {
    const [tab, warned] = [await open(), [] as number[]];
    for (let count = 0; count < 7; count++) {
      server.state = { hasty: count === 0 };
      answer(tab);
      await wait();
      warned.push(tab.view.alerts.length);
    }
    expect(warned).toEqual([1, 1, 1, 1, 1, 0, 0]);
  });
});

test("a swipe is long or quick, and clearly one way", () => {
  const calls = [callOf(100, 20, 900), callOf(-40, 5, 60), callOf(-20, 95, 900)];
  expect(calls).toEqual(["yes", "no", "maybe"]);
  const none = [callOf(60, 0, 900), callOf(20, 0, 1), callOf(0, -200, 50), callOf(99, 99, 50)];
  expect(none.filter(Boolean)).toEqual([]);
  expect(leanOf(45, 0)).toEqual({ call: "yes", reach: 0.5 });
});

test("a week is named from Saturday to Friday, and its time left is rounded down", () => {
  expect(weekName("2026-02-28")).toMatch(/^Feb 28\s.\sMar 6, 2026$/);
  const ends = [2.9 * 86_400, 47.9 * 3_600, 100].map((left) => endName(left, "UTC", 0));
  expect(ends.map((text) => text.split(",")[0])).toEqual([
    "Ends in 2 days",
    "Ends in 47 hours",
    "Ends in 1 minute",
  ]);
});
