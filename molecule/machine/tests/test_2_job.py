"""The README's two commands, with OpenStack, on the least lab that ends in a report."""

import json

MAKE_INVENTORY = """
    cp -rL molecule/machine/inventory mine
    sed -i 's/cpu_cores.*}/cpu_cores: 1, disk_iops: 2000, disk_mbyte_s: 200, net_mbit_s: 50}/' mine/hosts.yml
    echo 'prometheus_scrape_interval_s: 5' >mine/group_vars/all/slow_machine.yml
"""


def test_run_builds_the_lab_and_ends_in_a_report_that_the_user_owns(machine, docker_serves):
    machine.output(MAKE_INVENTORY)
    machine.weighbridge("run molecule/machine/campaign.yml --out results/first", inventory="mine")
    assert "<h1" in machine.output("cat results/first/report.html")
    for number in "01", "02":
        trial = json.loads(machine.output(f"cat results/first/trials/{number}/trial.json"))
        assert (trial["status"], trial["measurements"]["database"]["throughput"] > 0) == ("complete", True)
    assert machine.output("find . ! -user tester") == ""
    assert docker_serves()


def test_down_leaves_nothing_of_it(machine, docker_serves):
    assert machine.lab_parts()
    machine.weighbridge("down", inventory="mine")
    assert machine.lab_parts() == ""
    assert docker_serves()
