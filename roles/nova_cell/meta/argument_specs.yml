---
argument_specs:
  main:
    short_description: Run a further cell's conductor, beside that cell's own MariaDB and RabbitMQ
    description: Takes the region and the passwords from the variables of openstack_service.
    options:
      nova_cell_address: {type: str, required: true, description: This host's management address.}
