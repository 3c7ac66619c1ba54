"""Finds the ports of another host that a firewall keeps this one from. Nothing need listen there."""

import socket
from concurrent.futures import ThreadPoolExecutor


def is_blocked(address: str, port: int, wait_s: float = 4) -> bool:
    """An admitted but unused port is refused. A firewall stays silent, or calls the host unreachable."""
    try:
        socket.create_connection((address, port), timeout=wait_s).close()
    except OSError as error:
        return not isinstance(error, ConnectionRefusedError)
    return False


def blocked_ports(address: str, ports: list[int]) -> dict:
    with ThreadPoolExecutor() as pool:
        verdicts = pool.map(lambda port: is_blocked(address, port), ports)
    return {"blocked": [port for port, no in zip(ports, verdicts, strict=True) if no]}
