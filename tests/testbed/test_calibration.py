from weighbridge.testbed.calibration import capacities


def job(name, way, iops, bytes_s):
    idle = {"iops": 0, "bw_bytes": 0}
    return {"jobname": name, "read": idle, "write": idle, way: {"iops": iops, "bw_bytes": bytes_s}}


def test_the_weaker_direction_is_the_capacity_in_the_inventorys_units():
    jobs = [
        job("iops_read", "read", 900, 3.6e6),
        job("iops_write", "write", 400, 1.6e6),
        job("bytes_read", "read", 50, 52e6),
        job("bytes_write", "write", 80, 84e6),
    ]
    runs = [{"end": {"sum_received": {"bits_per_second": rate}}} for rate in (940e6, 910e6)]
    found = capacities({"fio": {"jobs": jobs}, "iperf3": runs})
    assert {key: ways.capacity for key, ways in found.items()} == {
        "disk_iops": 400,
        "disk_mbyte_s": 52,
        "net_mbit_s": 910,
    }
