---
lab_machine_packages:
  # hosts and their network
  - podman
  - runc
  - iproute2
  - ethtool
  - procps
  - e2fsprogs
  - openssh-client
  - netcat-openbsd
  # images
  - mmdebstrap
  - debian-archive-keyring
  - ca-certificates
  - dosfstools
  - fdisk
  - mtools
  - qemu-utils
  - syslinux
  - syslinux-common
  # load generators
  - iperf3
  - sysbench
