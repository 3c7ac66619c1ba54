---
argument_specs:
  main:
    short_description: Measure an idle compute's disk with fio and its network with iperf3
    options:
      calibrate_address: {type: str, required: true, description: "A free ADDRESS/PREFIX on the guests' network, held meanwhile."}
      calibrate_output_dir: {type: path, required: true, description: A folder on this machine for HOST.json.}
      calibrate_interface: {type: str, default: data, description: The interface on the guests' network.}
      calibrate_folder: {type: path, default: /var/lib/nova/instances, description: A folder on the guests' disk.}
      calibrate_seconds: {type: int, default: 4, description: The length of each of the six measurements.}
      calibrate_client_prefix: {type: list, elements: str, default: [], description: Leads iperf3 here onto that network.}
