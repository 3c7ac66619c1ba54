format: 1
description: nginx under Locust, 4 users fetching the front page without pause
parser: locust
judged_by: p95_ms
setup: nginx
outside: >-
  $PYTHON -m locust --locustfile $HERE/../locustfiles/front_page.py --host http://$ADDRESS
  --headless --users 4 --spawn-rate 4 --run-time $DURATION --stop-timeout 15
  --only-summary --exit-code-on-error 0 --csv $OUTPUT
