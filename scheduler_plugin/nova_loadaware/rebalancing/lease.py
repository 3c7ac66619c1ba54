"""A lease in Placement, so that of all the rebalancers of a region only one acts at a time.

Placement is the one store that every controller shares and that refuses a write over somebody else's. The
lease is a resource provider with no inventory, which exists only while moves are made. The UUID of its one
aggregate holds the time at which the lease ends. A controller whose clock is wrong may take it early, and
then its holder finds that out before its next move.
"""

import contextlib
import time
import uuid
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from nova_loadaware.rebalancing.view import CloudError, TakenError
from nova_loadaware.scheduling.placement import LEASE

LEASE_S = 60
_PATH = f"/resource_providers/{LEASE}"
_TAKEN = "another rebalancer is moving VMs"


class Lease:
    def __init__(self, placement: Any) -> None:
        """`placement` is a keystoneauth adapter."""
        self._placement, self._holder, self._mine = placement, uuid.uuid4().int >> 64, ""

    @contextlib.contextmanager
    def held(self) -> Iterator["Lease"]:
        """Raises TakenError. After a kill it ends by itself."""
        self._ask("POST", "/resource_providers", {"uuid": LEASE, "name": "loadaware-rebalancer"})
        self.renew()
        try:
            yield self
        finally:
            with contextlib.suppress(CloudError):
                self.renew()  # so that what is deleted is not somebody else's
                self._ask("DELETE", _PATH)

    def renew(self) -> None:
        answer = self._ask("GET", f"{_PATH}/aggregates")
        if not answer.ok:
            raise TakenError(_TAKEN)
        now, found = time.time(), answer.json()
        # Once somebody else has had it, what was planned under it is out of date.
        is_lost = self._mine and found["aggregates"] != [self._mine]
        others = [uuid.UUID(each).int >> 64 for each in found["aggregates"] if each != self._mine]
        if is_lost or any(now < ends <= now + 2 * LEASE_S for ends in others):
            raise TakenError(_TAKEN)
        mine = str(uuid.UUID(int=int(now + LEASE_S) << 64 | self._holder))
        if not self._ask("PUT", f"{_PATH}/aggregates", found | {"aggregates": [mine]}).ok:
            raise TakenError(_TAKEN)
        self._mine = mine

    def _ask(self, method: str, path: str, body: object = None) -> Any:
        """The answer is a success, or says that somebody else was quicker."""
        headers = {"Accept": "application/json", "OpenStack-API-Version": "placement 1.19"}
        try:
            answer = self._placement.request(
                path, method, json=body, headers=headers, raise_exc=False, log=False
            )
        except Exception as error:
            raise CloudError(f"Placement cannot be reached: {error}") from error
        if not answer.ok and answer.status_code not in (HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND):
            raise CloudError(f"Placement answered HTTP {answer.status_code} to {method} {path}")
        return answer
