---
prometheus_scrape_interval_s: 5
