"""Users who ask again as soon as they are answered, so that throughput is the server's limit."""

from locust import FastHttpUser, task


class Reader(FastHttpUser):
    # A server that hangs must show as failures before the run ends.
    connection_timeout = 10.0
    network_timeout = 10.0

    @task
    def front_page(self) -> None:
        self.client.get("/")
