---
lab_images_debian_mirror: ""
lab_images_link: ""
lab_images_wanted: [host, guest]
