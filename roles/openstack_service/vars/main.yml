---
openstack_service_etc: /etc/{{ openstack_service_name }}
openstack_service_conf: "{{ openstack_service_etc }}/{{ openstack_service_conf_name }}"
openstack_service_api_command: >-
  gunicorn --workers 1 --threads 8 --timeout 300 --graceful-timeout 5
  --keep-alive {{ openstack_service_api.keep_alive_s | default(75) }}
  --bind {{ openstack_service_controller }}:{{ openstack_service_api.port }}
  --pythonpath {{ openstack_service_etc }} service_wsgi:application
openstack_service_units: >-
  {{ openstack_service_daemons
     | combine({openstack_service_name ~ '-api': openstack_service_api_command} if openstack_service_api is defined else {}) }}
