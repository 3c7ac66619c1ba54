"""Users who ask again as soon as they are answered, so that throughput is the server's limit."""

import time

from locust import FastHttpUser, events, task


@events.init.add_listener
def refresh_the_event_loops_clock(**_: object) -> None:
    """--run-time counts from the loop's last turn, and so would include Locust's own imports."""
    time.sleep(0.01)


class Reader(FastHttpUser):
    # A server that hangs must show as failures before the run ends.
    connection_timeout = 10.0
    network_timeout = 10.0

    @task
    def front_page(self) -> None:
        self.client.get("/")
