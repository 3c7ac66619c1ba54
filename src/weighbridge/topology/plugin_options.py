"""The plugin's options as the schedulers would get them, and against Prometheus's scrapes."""

import re
from collections.abc import Iterator, Mapping

from nova_loadaware import policies
from nova_loadaware.options import Settings, typed
from nova_loadaware.render import render
from weighbridge.campaign.definition import Campaign
from weighbridge.model.findings import Finding
from weighbridge.model.names import FIRST_REGION
from weighbridge.model.testbed import Testbed

_PLAIN = "nova-default"


def _for_review(options: Mapping[str, str]) -> dict[str, str]:
    """No message may show the password, and Kolla's address is not known before the deploy."""
    hidden = {name: re.sub(r"[^\n\r]", "x", text) for name, text in options.items() if "password" in name}
    return {"prometheus_url": "http://prometheus", **options, **hidden}


def of_inventory(testbed: Testbed) -> Iterator[Finding]:
    where, region = ("loadaware_options",), testbed.regions[FIRST_REGION]
    for name, text in region.options.items():
        if name.startswith("prometheus_") and not text:
            yield Finding("warning", "is empty", (*where, name))
    policy, scrape_s = testbed.declared.scheduler_policy or _PLAIN, _longest_scrape_s(testbed)
    yield from (found := list(_review(policy, region.options, scrape_s, where)))
    in_trials = _review(policy, region.trial_options, scrape_s, ("campaign_loadaware_options",))
    yield from (each for each in in_trials if each.cause not in {known.cause for known in found})


def of_campaign(campaign: Campaign, testbed: Testbed) -> Iterator[Finding]:
    """Without what the inventory's own options have drawn already."""
    scrape_s, own = _longest_scrape_s(testbed, campaign.region), testbed.regions[FIRST_REGION].trial_options
    known = {each.cause for each in _review(_PLAIN, own, scrape_s, ())}
    for arm in (arm for arm in campaign.policies if arm.options):
        for each in _review(arm.stated, own | arm.options, scrape_s, ()):
            if each.cause not in known:
                yield Finding(each.level, f"{arm.name}: {each.cause}", ("policies",))


def _review(
    policy: str | policies.Definition, options: Mapping[str, str], scrape_s: float, where: tuple[str, ...]
) -> Iterator[Finding]:
    try:
        render(policies.parse(policy), options := _for_review(options))
    except ValueError as error:
        named = [word for word in re.findall(r"\w+", str(error)) if word in options]
        yield Finding("error", str(error), (*where, *named[:1]))
        return
    settings, scrapes = Settings(**typed(options)), f"Prometheus scrapes every {scrape_s:g} s"
    if settings.rate_window < 2 * scrape_s:
        never = settings.rate_window <= scrape_s
        cause = (
            f"rate_window is {settings.rate_window} s and {scrapes}. A rate needs two scrapes, so load is "
            f"{'never' if never else 'not always'} known; make it {4 * scrape_s:g}, or scrape more often"
        )
        yield Finding("error" if never else "warning", cause, (*where, "rate_window"))
    oldest_s = scrape_s + settings.sample_delay + settings.sample_interval + settings.refresh_interval
    if scrape_s and settings.max_sample_age < oldest_s:
        cause = (
            f"max_sample_age is {settings.max_sample_age:g} s and {scrapes}. The newest sample may be "
            f"{oldest_s:g} s old, so load is not always known"
        )
        yield Finding("warning", cause, (*where, "max_sample_age"))


def _longest_scrape_s(testbed: Testbed, region: str | None = None) -> float:
    """0 where it is not known: an existing cloud's is not in its inventory."""
    return max((each.scrape_s for name, each in testbed.regions.items() if region in (None, name)), default=0)
