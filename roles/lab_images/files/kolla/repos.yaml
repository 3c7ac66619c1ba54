---
debian:
  docker-ce: {distro: true}
  erlang: {distro: true}
  mariadb: {distro: true}
  rabbitmq: {distro: true}
