---
argument_specs:
  main:
    short_description: Run RabbitMQ with one account, openstack
    options:
      rabbitmq_password: {type: str, required: true, no_log: true, description: Set when the broker first starts.}
