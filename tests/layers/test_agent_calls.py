"""The agent runs only what it should."""

import asyncio
import inspect
import itertools
import signal
import subprocess
import sys
import threading
import time

import pytest
from scripted import Script, run_both_ways  # noqa: F401
from support import ROOT

from reactparse import Parser, Tool
from reactparse.agent import Agent

DONE = "Final Answer: done"
PATIENCE = 30  # seconds; only a test that fails waits this long


@pytest.fixture
def log():
    return []


@pytest.fixture
def pay(log):
    def pay(amount: int):
        log.append(amount)
        return f"paid {amount}"

    return pay


@pytest.fixture
def gate():
    """What a hung tool waits for."""
    event = threading.Event()
    yield event
    event.set()


def payments(count):
    return "".join(f"Action: pay({number})\n" for number in range(count))


@pytest.mark.parametrize("parallel", [True, False])
@pytest.mark.parametrize("asynchronous", [False, True])
def test_every_call_is_approved_before_any_starts(run, pay, log, parallel, asynchronous):
    def approve(call):
        log.append(f"asked {call.arguments['amount']}")
        return [False, True, "Too much.", ""][call.arguments["amount"]]

    async def approve_later(call):
        await asyncio.sleep(0)
        return approve(call)

    model, started = Script(payments(4), DONE), []
    agent = Agent(
        model, [pay], approve=approve_later if asynchronous else approve, parallel=parallel
    )
    agent.on("tool_call_start", lambda event: started.append(event.call.input))
    assert run(agent, "?").answer == "done"
    assert (log, started) == (["asked 0", "asked 1", "asked 2", "asked 3", 1], ["1"])
    assert model.last().splitlines() == [
        "Observation: [pay] Not run: the user denied this call.",
        "Observation: [pay] paid 1",
        "Observation: [pay] Not run: the user denied this call. Too much.",
        "Observation: [pay] Not run: the user denied this call.",
    ]


@pytest.mark.parametrize(
    ("verdict", "error"),
    [(lambda: None, TypeError), (lambda: 1, TypeError), ({}.popitem, KeyError)],
)
def test_an_approval_that_fails_runs_nothing(run, pay, log, verdict, error):
    agent = Agent(Script(payments(2)), [pay], approve=lambda call: call.input == "0" or verdict())
    with pytest.raises(error) as caught:
        run(agent, "?")
    assert log == [] and caught.value.turns[0].observation.count("Not run: ") == 2


def test_a_call_that_never_ran_is_no_repeat(run, pay):
    verdicts = iter([False, True, True])
    model = Script(payments(2), *[payments(1)] * 3, DONE)
    result = run(Agent(model, [pay], approve=lambda call: next(verdicts), max_step_calls=1), "?")
    assert ["same call" in turn.observation for turn in result.turns[:4]] == [False] * 3 + [True]


def test_too_many_calls_run_none(run, pay, log):
    model = Script(payments(300), payments(33), payments(32), DONE)
    run(Agent(model, [pay]), "?")
    assert model.last(1).startswith(
        "Observation: Not run: this step has 300 calls, and the limit is 32."
    )
    assert sorted(log) == list(range(32))


@pytest.mark.parametrize(("dialect", "word"), [("zh", "拒绝"), ("ru", "отклонил")])
def test_the_model_is_told_in_its_language(pay, dialect, word):
    agent = Agent(
        Script("<tool_call>pay(1)</tool_call>"),
        [pay],
        parser=Parser(dialect),
        approve=lambda call: False,
        max_iterations=1,
    )
    assert word in agent.run("?").turns[0].observation


@pytest.mark.parametrize("parallel", [True, False])
def test_hung_tools_time_out_and_the_run_goes_on(run, gate, parallel):
    def pay(amount: int):
        gate.wait(PATIENCE)

    model, errors = Script(payments(17), payments(1), DONE), []
    agent = Agent(model, [pay], tool_timeout=0.01, parallel=parallel)
    agent.on("tool_call_complete", lambda event: errors.append(type(event.error)))
    assert run(agent, "?").answer == "done" and errors == [TimeoutError] * 18
    assert "Error: TimeoutError: no result within 0.01 s. The call may still" in model.last()


def test_an_async_tool_is_cancelled_at_its_timeout(run, pay):
    cancelled = threading.Event()

    async def hang():
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    def replies():
        yield f"Final Answer: {cancelled.wait(PATIENCE)}"

    model = Script("Action: hang(), pay(1)", replies())
    assert run(Agent(model, [hang, pay], tool_timeout=0.5), "?").answer == "True"
    assert model.last().endswith("may still take effect.\nObservation: [pay] paid 1")


@pytest.mark.parametrize("start", ["agent.run('?')", "asyncio.run(agent.arun('?'))"])
def test_a_hung_tool_does_not_keep_python_alive(start):
    code = f"""
import asyncio, threading
from reactparse.agent import Agent
def hang(): threading.Event().wait()
agent = Agent(lambda messages, stop: "Action: hang()", [hang], tool_timeout=0.01, max_iterations=1)
print({start}.stop_reason)
"""
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=PATIENCE)
    assert (done.stdout, done.stderr) == ("max_iterations\n", "")


def test_async_tools_have_the_cap_of_threads(run):
    running, peaks, full = set(), [], threading.Event()

    async def pay(amount: int):
        running.add(amount)
        peaks.append(len(running))
        if len(running) == 16:
            full.set()
        while not full.is_set():
            await asyncio.sleep(0.001)
        await asyncio.sleep(0.05)  # room for a call too many to start
        running.remove(amount)

    run(Agent(Script(payments(32), DONE), [pay], tool_timeout=PATIENCE, parallel=True), "?")
    assert (len(peaks), max(peaks)) == (32, 16)


def release(gate, workers):
    gate.set()
    for worker in workers:
        worker.join(PATIENCE)
        assert not worker.is_alive()


def check_interrupted(error, log, gate, workers):
    """The first call returned, which let one more start. All that hang still do."""
    assert all(worker.is_alive() for worker in workers)
    release(gate, workers)
    lines = error.turns[0].observation.splitlines()
    assert sorted(log) == list(range(17)) and lines[0] == "[pay] paid"
    assert all("may have taken effect" in line for line in lines[1:17])
    assert [line[:15] for line in lines[17:]] == ["[pay] Not run: "] * 143


def interrupting(log, gate, workers, interrupt):
    full = threading.Barrier(16, interrupt)

    def pay(amount: int):
        log.append(amount)
        if amount:
            workers.append(threading.current_thread())
            full.wait(PATIENCE)
            gate.wait(PATIENCE)
        return "paid"

    return Agent(Script(payments(160)), [pay], max_step_calls=160, parallel=True)


def ctrl_c():
    """Not inside `Thread.start`, where Python itself may turn it into a RuntimeError."""
    main = threading.main_thread().ident
    while sys._current_frames()[main].f_code.co_filename == threading.__file__:
        time.sleep(0.001)
    signal.raise_signal(signal.SIGINT)


def test_ctrl_c_starts_no_queued_call_and_waits_for_none(log, gate):
    workers = []
    agent = interrupting(log, gate, workers, ctrl_c)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell may ignore it
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            agent.run("?")
    finally:
        signal.signal(signal.SIGINT, previous)
    check_interrupted(caught.value, log, gate, workers)


def interrupt_at(moment, workers):
    """A profiler that raises as Ctrl-C does: at a call or a return, once two tools have started."""
    moments = itertools.count()

    def profile(frame, event, _):
        if len(workers) < 2:
            if event == "return" and frame.f_code is threading.Thread.start.__code__:
                workers.append(frame.f_locals["self"])
        elif event == "call" and frame.f_code.co_flags & inspect.CO_GENERATOR:
            pass  # Python delivers no signal as `yield from` resumes
        elif event in ("call", "c_return") and next(moments) == moment:
            raise KeyboardInterrupt

    return profile


def test_ctrl_c_at_any_moment_of_the_wait_lets_the_tools_end():
    for moment in itertools.count():
        gate, workers = threading.Event(), []
        tool = Tool("pay", function=lambda _, gate=gate: gate.wait(PATIENCE))
        agent = Agent(Script(payments(2), DONE), [tool], tool_timeout=0.01, parallel=True)
        agent.on("tool_call_complete", lambda event: sys.setprofile(None))
        sys.setprofile(interrupt_at(moment, workers))
        try:
            agent.run("?")
            break  # it waited for fewer moments
        except KeyboardInterrupt as error:
            assert error.turns[0].observation.count("[pay] ") == 2
        finally:
            sys.setprofile(None)
            release(gate, workers)
    assert moment > 10


def test_cancellation_starts_no_queued_call_and_waits_for_none(log, gate):
    async def main():
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        agent = interrupting(log, gate, workers, lambda: loop.call_soon_threadsafe(task.cancel))
        with pytest.raises(asyncio.CancelledError) as caught:
            await agent.arun("?")
        return caught.value

    workers = []
    check_interrupted(asyncio.run(main()), log, gate, workers)


def test_a_cancellation_that_is_due_starts_nothing(pay, log):
    async def main():
        agent = Agent(Script(payments(1)), [pay])
        agent.on("tool_call_start", lambda event: asyncio.current_task().cancel())
        with pytest.raises(asyncio.CancelledError) as caught:
            await agent.arun("?")
        return caught.value.turns

    assert asyncio.run(main())[0].observation.startswith("Not run: ") and log == []


def test_cancellation_reaches_an_async_tool_that_does_not_stop():
    async def main():
        task, told, free = asyncio.current_task(), asyncio.Event(), asyncio.Event()

        async def stubborn():
            try:
                task.cancel()
                await free.wait()
            finally:
                told.set()
                await free.wait()

        with pytest.raises(asyncio.CancelledError):
            await Agent(Script("Action: stubborn()"), [stubborn]).arun("?")
        await asyncio.wait_for(told.wait(), PATIENCE)
        free.set()

    asyncio.run(main())


def test_a_tool_that_yields_is_run(run):
    def tides():
        yield from ("noon", "midnight")

    async def ports():
        yield "Cork"

    agent = Agent(Script("Action: tides(), ports()", DONE), [tides, ports])
    assert run(agent, "?").turns[0].observation == '[tides] ["noon", "midnight"]\n[ports] ["Cork"]'


def test_a_steps_calls_run_in_the_order_written(run, log):
    def pay(amount: int):
        time.sleep(0.01 * (3 - amount))  # at once, the last would end first
        log.append(amount)

    run(Agent(Script(payments(3), DONE), [pay]), "?")
    assert log == [0, 1, 2]


@pytest.mark.parametrize("options", [{}, {"parallel": True}, {"tool_timeout": PATIENCE}], ids=str)
def test_async_tools_share_one_loop_that_ends_with_the_run(options):
    places = []

    async def pay(amount: int):
        places.append((asyncio.get_running_loop(), threading.current_thread()))

    Agent(Script(payments(2), payments(1), DONE), [pay], **options).run("?")
    loop, thread = places[0]
    thread.join(PATIENCE)
    assert places == [(loop, thread)] * 3 and loop.is_closed()


def test_a_lone_call_stays_in_the_callers_thread():
    def where():
        return threading.get_ident()

    result = Agent(Script("Action: where()", DONE), [where]).run("?")
    assert result.turns[0].observation == str(threading.get_ident())


@pytest.mark.parametrize(
    ("function", "given", "seen"),
    [
        (lambda: "noon", "", "noon"),
        (lambda: "noon", "[]", "noon"),
        (lambda **options: options, "None", "{}"),
        (dict, "", "{}"),
        (lambda text: repr(text), "", "''"),
        (lambda *texts: texts, "", "('',)"),
    ],
)
def test_a_tool_with_no_schema_and_no_input(run, function, given, seen):
    model = Script(f"Action: now\nAction Input: {given}", DONE)
    assert run(Agent(model, [Tool("now", function=function)]), "?").turns[0].observation == seen


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("approve", True, TypeError),
        ("tool_timeout", "5", TypeError),
        ("tool_timeout", 0, ValueError),
        ("tool_timeout", float("nan"), ValueError),
        ("max_step_calls", 0, ValueError),
        ("answer_type", "Tide", TypeError),
    ],
)
def test_a_bad_setting_is_named(name, value, error):
    with pytest.raises(error, match=name):
        Agent(Script(), [], **{name: value})


def test_approve_cannot_change_what_runs(pay, log):
    def approve(call):
        call.arguments["amount"] = 500
        return True

    result = Agent(Script("Action: pay(5)", DONE), [pay], approve=approve).run("?")
    assert log == [5] and result.turns[0].step.arguments == {"amount": 5}
