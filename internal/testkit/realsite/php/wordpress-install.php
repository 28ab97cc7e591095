<?php
define('WP_INSTALLING', true);
require __DIR__ . '/wordpress-boot.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('Field Notes', getenv('SITE_USER'), 'admin@blog.test', true, '', getenv('SITE_PASSWORD'));
