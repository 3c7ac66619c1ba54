---
prometheus_scrape_interval_s: 5
prometheus_interface: data
prometheus_container_guests: false
