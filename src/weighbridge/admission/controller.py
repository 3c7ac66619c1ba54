"""One decision: pure, and the same for simulated and live runs."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from weighbridge.admission.model import Accept, Algorithm, Offer, Refuse, Request, Strategy, Vm

OMEGA = 0.1
Finder = Callable[[Request, float, Sequence[Vm], Sequence[Offer]], Iterator[Accept]]


def candidate(
    strategy: Strategy,
    request: Request,
    offer: Offer,
    start_s: float,
    vm: str | None = None,
    position: int = 0,
) -> Accept:
    finish_s = start_s + offer.busy_s(request)
    cost = offer.job_cost(request) + request.penalty(finish_s) + (offer.startup_cost if vm is None else 0)
    return Accept(strategy, offer.name, vm, position, start_s, finish_s, cost, request.budget - cost)


def _end_of_queue(vm: Vm, now: float) -> float:
    return max(now, vm.free_s) + sum(map(vm.offer.busy_s, vm.queue))


def new_vm(request: Request, now: float, vms: Sequence[Vm], offers: Sequence[Offer]) -> Iterator[Accept]:
    for offer in offers:
        if not request.is_late(now + offer.startup_s + offer.busy_s(request)):
            yield candidate("new-vm", request, offer, now + offer.startup_s)


def wait(request: Request, now: float, vms: Sequence[Vm], offers: Sequence[Offer]) -> Iterator[Accept]:
    for vm in vms:
        if not request.is_late((start_s := _end_of_queue(vm, now)) + vm.offer.busy_s(request)):
            yield candidate("wait", request, vm.offer, start_s, vm.name, len(vm.queue))


def insert(request: Request, now: float, vms: Sequence[Vm], offers: Sequence[Offer]) -> Iterator[Accept]:
    for vm in (each for each in vms if each.queue):
        busy_s, start_s = vm.offer.busy_s(request), _end_of_queue(vm, now)
        # From the back: a job that cannot be pushed rules out every place before it.
        for position, pushed in reversed(list(enumerate(vm.queue))):
            if pushed.is_late(start_s + busy_s):
                break
            start_s -= vm.offer.busy_s(pushed)
            if not request.is_late(start_s + busy_s):
                yield candidate("insert", request, vm.offer, start_s, vm.name, position)


def penalty_delay(
    request: Request, now: float, vms: Sequence[Vm], offers: Sequence[Offer]
) -> Iterator[Accept]:
    for vm in vms if request.soft else ():
        if request.is_late((start_s := _end_of_queue(vm, now)) + vm.offer.busy_s(request)):
            yield candidate("penalty-delay", request, vm.offer, start_s, vm.name, len(vm.queue))


# Strategies in one round compete. A later round is tried only if no earlier one pays.
ROUNDS: dict[Algorithm, tuple[tuple[Finder, ...], ...]] = {
    "ProfminVM": ((wait,), (new_vm,)),
    "ProfRS": ((wait,), (insert,), (new_vm,)),
    "ProfPD": ((wait,), (insert,), (new_vm, penalty_delay)),
    "MinResTime": ((wait, new_vm),),
}


def pays(found: Accept, omega: float) -> bool:
    """The return and the expected return have the same divisor."""
    return found.profit >= omega * found.cost


def refusal(unpaid: Iterable[Accept], omega: float) -> Refuse:
    if not (best := max(unpaid, key=lambda each: each.profit, default=None)):
        return Refuse("no VM can finish it by its deadline")
    return Refuse(f"its best profit, {best.profit:.4g}, is less than {omega:g} of its cost, {best.cost:.4g}")


def decide(
    algorithm: Algorithm,
    request: Request,
    vms: Sequence[Vm],
    offers: Sequence[Offer],
    *,
    now: float | None = None,
    omega: float = OMEGA,
) -> Accept | Refuse:
    """`now` is by default the request's submission."""
    if algorithm not in ROUNDS:
        raise ValueError(f"{algorithm!r} does not decide on one request at a time; {', '.join(ROUNDS)} do")
    at = request.submit_s if now is None else now
    unpaid: list[Accept] = []
    for finders in ROUNDS[algorithm]:
        found = [each for finder in finders for each in finder(request, at, vms, offers)]
        if paying := [each for each in found if pays(each, omega)]:
            if algorithm == "MinResTime":
                return min(paying, key=lambda each: (each.finish_s, each.cost))
            return max(paying, key=lambda each: each.profit / (each.finish_s - request.submit_s))
        unpaid += found
    return refusal(unpaid, omega)


def rescue(request: Request, vms: Sequence[Vm], offers: Sequence[Offer], now: float) -> Accept | Refuse:
    """For a job that was accepted and lost its VM: any place that earns more than giving the budget back."""
    places = [
        *(each for finder in (wait, insert, penalty_delay) for each in finder(request, now, vms, offers)),
        *(candidate("new-vm", request, offer, now + offer.startup_s) for offer in offers),
    ]
    best = max(places, key=lambda each: (each.profit, -each.finish_s))
    return best if best.profit > 0 else Refuse("no place is left that earns more than it costs")
