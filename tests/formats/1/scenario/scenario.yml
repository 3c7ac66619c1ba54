format: 1
title: Two invented VMs
