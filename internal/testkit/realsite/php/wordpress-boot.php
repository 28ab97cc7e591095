<?php
define('ABSPATH', dirname(__DIR__) . '/www/');
$_SERVER['HTTP_HOST'] = substr(getenv('SITE_URL'), strlen('http://'));
require ABSPATH . 'wp-load.php';
