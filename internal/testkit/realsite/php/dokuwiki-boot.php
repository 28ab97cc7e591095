<?php
require __DIR__ . '/dokuwiki-sealed.php';
define('NOSESSION', true);
$_SERVER['HTTP_HOST'] = substr(getenv('SITE_URL'), strlen('http://'));
$_SERVER['REMOTE_ADDR'] = '127.0.0.1';
require '/usr/share/dokuwiki/inc/init.php';
