---
argument_specs:
  main:
    short_description: Run Prometheus on port 9090, scraping each host's exporters under the label host
    options:
      prometheus_hosts: {type: dict, required: true, description: Each host's address.}
      prometheus_scrape_interval_s: {type: int, default: 5, description: Seconds between scrapes.}
  exporters:
    short_description: Export a lab host's own load, and its guests', under node-exporter's names
    options:
      prometheus_interface: {type: str, default: data, description: The interface on the guests' network.}
      prometheus_container_guests: {type: bool, default: false, description: "The guests are containers, which the libvirt exporter cannot read."}
