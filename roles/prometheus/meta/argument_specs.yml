---
argument_specs:
  main:
    short_description: Run Prometheus on port 9090, scraping each host's exporters under the label host
    options:
      prometheus_hosts: {type: dict, required: true, description: Each host's address.}
      prometheus_scrape_interval_s: {type: int, default: 5, description: Seconds between scrapes.}
