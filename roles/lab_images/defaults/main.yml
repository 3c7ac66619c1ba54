---
lab_images_debian_mirror: ""
