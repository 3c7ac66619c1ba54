"""A campaign's claim on a cloud, which every machine sees and which lapses unless it is renewed.

It is a private flavor that no VM uses. Nova refuses a second flavor of one name, so only one claim can be
made, and each has an ID of its own, so nobody renews or ends another's. Times are by the cloud's clock.
"""

import getpass
import socket
import time
import uuid
from dataclasses import dataclass
from functools import cache
from typing import Any

from openstack import exceptions
from openstack.connection import Connection
from pydantic import BaseModel, ValidationError

from weighbridge.campaign.flavors import CLAIM

RENEW_S, LAPSE_S = 15, 120
_DESCRIPTIONS = "2.55"  # the microversion


class Holder(BaseModel):
    testbed: str
    who: str
    renewed_at: float


@dataclass(frozen=True)
class Claim:
    id: str
    holder: Holder
    silent_s: float

    @property
    def has_lapsed(self) -> bool:
        return self.silent_s > LAPSE_S

    def __str__(self) -> str:
        return f"started by {self.holder.who} as the testbed {self.holder.testbed}"


def new_id() -> str:
    return str(uuid.uuid4())


def read(connection: Connection) -> Claim | None:
    flavor = next((each for each in connection.compute.flavors() if each.name == CLAIM), None)
    if flavor is None:
        return None
    try:
        holder = Holder.model_validate_json(flavor.description or "")
    except ValidationError:  # no campaign is renewing that
        holder = Holder(testbed="(unknown)", who="someone", renewed_at=0)
    return Claim(flavor.id, holder, max(0, time.time() + _ahead_s(connection) - holder.renewed_at))


def make(connection: Connection, id: str, testbed: str) -> bool:
    """False if there is a claim already."""
    size = {"vcpus": 1, "ram": 1, "disk": 0, "os-flavor-access:is_public": False}
    flavor = {"id": id, "name": CLAIM, "description": _describe(connection, testbed), **size}
    answer = connection.compute.post("/flavors", json={"flavor": flavor}, microversion=_DESCRIPTIONS)
    if answer.status_code != 409:
        exceptions.raise_from_response(answer)
    return answer.status_code != 409


def renew(connection: Connection, id: str, testbed: str) -> bool:
    """False if it is gone."""
    body = {"flavor": {"description": _describe(connection, testbed)}}
    answer = connection.compute.put(f"/flavors/{id}", json=body, microversion=_DESCRIPTIONS)
    if answer.status_code != 404:
        exceptions.raise_from_response(answer)
    return answer.status_code != 404


def end(connection: Connection, id: str) -> None:
    connection.compute.delete_flavor(id, ignore_missing=True)


def _describe(connection: Connection, testbed: str) -> str:
    who = f"{getpass.getuser()}@{socket.gethostname()}"
    return Holder(testbed=testbed, who=who, renewed_at=time.time() + _ahead_s(connection)).model_dump_json()


@cache
def _ahead_s(connection: Connection) -> float:
    """Of the cloud's clock, by a new token. Under uWSGI, as in Kolla, no answer has the header Date."""
    login: Any = connection.session.auth
    return float(login.get_auth_ref(connection.session).issued.timestamp() - time.time())
