"""Users who ask again as soon as they are answered, so that throughput is the server's limit."""

import time

from locust import FastHttpUser, events, stats, task


@events.init.add_listener
def refresh_the_event_loops_clock(**_: object) -> None:
    """--run-time counts from the loop's last turn, and so would include Locust's own imports."""
    time.sleep(0.01)


@events.quitting.add_listener
def let_the_last_answers_reach_the_csv(**_: object) -> None:
    """Older releases, such as a distribution's on a load generator, write it on a timer and not at exit."""
    time.sleep(1.1 * stats.CSV_STATS_INTERVAL_SEC)


class Reader(FastHttpUser):
    # A server that hangs must show as failures before the run ends.
    connection_timeout = 10.0
    network_timeout = 10.0

    @task
    def front_page(self) -> None:
        self.client.get("/")
