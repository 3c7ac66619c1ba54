---
argument_specs:
  main:
    short_description: Install sysbench, iperf3 and Locust on a Debian or Ubuntu host that makes load
    options: {}
