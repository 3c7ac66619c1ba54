---
rabbitmq_files:
  /etc/rabbitmq/rabbitmq.conf: |
    default_user = openstack
    default_pass = {{ rabbitmq_password }}
  # Erlang's schedulers otherwise spin, taking CPU from the hosts under test.
  /etc/rabbitmq/rabbitmq-env.conf: |
    NODENAME=rabbit@localhost
    SERVER_ADDITIONAL_ERL_ARGS="+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none"
