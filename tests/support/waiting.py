import time


def until(condition, what="the condition", seconds=120):
    """Wait for a condition and return its value. The time only ends a test that hangs."""
    deadline = time.monotonic() + seconds
    while True:
        began = time.thread_time()
        if value := condition():
            return value
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        # Looking must not take the processor from what is waited for.
        time.sleep(min(max(0.05, 8 * (time.thread_time() - began)), 0.5))
