"""The baseline that knows every request: the most profitable first, each to its most profitable place."""

import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from weighbridge.admission import controller
from weighbridge.admission.books import Books, Job, Lease
from weighbridge.admission.model import Accept, Offer, Request


@dataclass
class Timeline:
    lease: Lease
    until_s: float  # the end of the last period that its jobs make it pay for
    slots: list[tuple[float, float, str]] = field(default_factory=list)  # start, finish and request

    def first_gap(self, request: Request) -> Accept | None:
        """No job that is placed is moved."""
        offer = self.lease.offer
        busy_s = offer.busy_s(request)
        start_s = max(request.submit_s, self.lease.launched_s + offer.startup_s)
        position = bisect.bisect_right(self.slots, start_s, key=lambda slot: slot[1])
        while not request.is_late(start_s + busy_s) and start_s < self.until_s:
            if position == len(self.slots):
                return controller.candidate("wait", request, offer, start_s, self.lease.vm, position)
            if start_s + busy_s <= self.slots[position][0]:
                return controller.candidate("insert", request, offer, start_s, self.lease.vm, position)
            start_s, position = self.slots[position][1], position + 1
        return None


def _on_new_vms(request: Request, offers: Sequence[Offer]) -> Iterator[Accept]:
    """Knowing the request, it has the VM ready for it."""
    for offer in offers:
        if not request.is_late((start_s := max(request.submit_s, offer.startup_s)) + offer.busy_s(request)):
            yield controller.candidate("new-vm", request, offer, start_s)


def plan(
    requests: Sequence[Request], offers: Sequence[Offer], omega: float, period_s: float
) -> tuple[Books, list[Timeline]]:
    books = Books(period_s, {request.name: Job(request) for request in requests})
    by_name = {offer.name: offer for offer in offers}
    timelines: dict[str, Timeline] = {}
    # By stretch of time, so that a request looks only at the VMs that are rented near it.
    stretch_s = max([period_s, *(request.deadline_s / 50 for request in requests)])
    rented: dict[int, dict[str, Timeline]] = defaultdict(dict)

    def stretches(start_s: float, end_s: float) -> range:
        return range(int(start_s // stretch_s), int(end_s // stretch_s) + 1)

    def most_profit(request: Request) -> float:
        return max((each.profit for each in _on_new_vms(request, offers)), default=0)

    for request in sorted(requests, key=most_profit, reverse=True):
        near = {
            name: each for n in stretches(request.submit_s, request.due_s) for name, each in rented[n].items()
        }
        found = [
            *filter(None, (each.first_gap(request) for each in near.values())),
            *_on_new_vms(request, offers),
        ]
        best = max(found, key=lambda each: (each.profit, -each.finish_s), default=None)
        job = books.jobs[request.name]
        if not best or not controller.pays(best, omega):
            job.why_not = controller.refusal(found, omega).why
            continue
        if not (name := best.vm):
            name, offer = f"vm{len(timelines) + 1}", by_name[best.offer]
            lease = books.leases[name] = Lease(name, offer, best.start_s - offer.startup_s)
            timelines[name] = Timeline(lease, lease.launched_s)
        timeline = timelines[name]
        timeline.slots.insert(best.position, (best.start_s, best.finish_s, request.name))
        until_s = max(timeline.until_s, timeline.lease.paid_until(best.finish_s, period_s))
        for n in stretches(timeline.until_s, until_s):
            rented[n][name] = timeline
        timeline.until_s, job.vm, job.plans = until_s, name, [best]
    return books, list(timelines.values())
