"""Threads that take turns on one virtual clock. One runs until it sleeps or waits."""

import heapq
from itertools import count

from greenlet import getcurrent, greenlet


class Killed(BaseException):
    """Unwinds the threads of a process that has died."""


class Periodic(float):
    """A pause that repeats for ever. A fleet that waits only for these is at rest."""


class Process:
    """Threads that die together, and freeze together."""

    def __init__(self, name):
        self.name = name
        self.threads = []
        self.dead = False
        self.frozen_until = 0.0


class _Thread(greenlet):
    turn = None
    """Its number in the queue. An entry with another number is stale."""


class Scheduler:
    def __init__(self, random, on_error):
        self.now = 0.0
        self.latency = 0.02
        """The usual time for a message or a transaction, which decides what can overtake what."""
        self.running = None
        """The process whose thread has the turn."""
        self._random = random
        self._on_error = on_error
        self._numbers = count()
        self._due, self._periodic = [], []
        self._main = getcurrent()

    def start(self, process, work, after=0.0):
        if process.dead:
            raise Killed

        def run():
            try:
                self.check_alive()
                work()
            except Killed:
                pass
            except Exception as error:
                self._on_error(error)
            finally:
                process.threads.remove(thread)

        thread = _Thread(run, self._main)
        thread.process = process
        process.threads.append(thread)
        self._wake(thread, after)

    def kill(self, process):
        process.dead, process.frozen_until = True, 0.0
        for thread in process.threads:
            self._wake(thread, 0)

    def check_alive(self):
        if self.running and self.running.dead:
            raise Killed

    def sleep(self, seconds):
        """With None, until an event wakes this thread."""
        self.check_alive()
        thread = getcurrent()
        thread.turn = None
        if seconds is not None:
            self._wake(thread, seconds)
        self._main.switch()
        self.check_alive()

    def delay(self):
        """Mostly short, and now and then long enough for much else to happen."""
        return self.latency * (self._random.paretovariate(1.2) - 1) % 3

    def monotonic(self):
        return self.now

    def step(self, until=None):
        """Give one thread its turn. False at rest, or with `until`, once that time has come."""
        due, periodic = self._first(self._due), self._first(self._periodic)
        queue = self._periodic if periodic and (not due or periodic < due) else self._due
        if not due if until is None else not queue or queue[0][0] > until:
            self.now = max(self.now, until or 0)
            return False
        when, _, thread = heapq.heappop(queue)
        self.now = max(self.now, when)
        if thread.process.frozen_until > self.now:
            self._wake(thread, thread.process.frozen_until - self.now + self.delay())
        else:
            self.running = thread.process
            thread.switch()
            self.running = None
        return True

    def event(self):
        return Event(self)

    def _wake(self, thread, seconds):
        thread.turn = next(self._numbers)
        queue = self._periodic if isinstance(seconds, Periodic) else self._due
        heapq.heappush(queue, (self.now + seconds, thread.turn, thread))

    def _first(self, queue):
        while queue and (queue[0][2].turn != queue[0][1] or queue[0][2].dead):
            heapq.heappop(queue)
        return queue[0] if queue else None


class Event:
    """As `threading.Event`."""

    def __init__(self, scheduler):
        self._scheduler = scheduler
        self._flag = False
        self.waiters = []

    def is_set(self):
        return self._flag

    def clear(self):
        self._flag = False

    def set(self):
        self._flag = True
        waiters, self.waiters = self.waiters, []
        for thread in waiters:
            self._scheduler._wake(thread, self._scheduler.delay())

    def wait(self, timeout=None):
        if self._flag:
            return True
        thread = getcurrent()
        self.waiters.append(thread)
        self._scheduler.sleep(timeout)
        if thread in self.waiters:
            self.waiters.remove(thread)
            return False
        return True
