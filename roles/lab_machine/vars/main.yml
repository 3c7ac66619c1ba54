---
lab_machine_host_packages: [podman, runc, iproute2, ethtool, procps, openssh-client, netcat-openbsd]
lab_machine_image_packages:
  [mmdebstrap, debian-archive-keyring, ca-certificates, dosfstools, e2fsprogs, fdisk, mtools, qemu-utils, syslinux, syslinux-common]
lab_machine_generator_packages: [iperf3, sysbench]
