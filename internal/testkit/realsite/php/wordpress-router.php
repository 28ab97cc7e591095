<?php
// What WordPress's .htaccess does: files are served, and all else is index.php's.
define('ABSPATH', $_SERVER['DOCUMENT_ROOT'] . '/');
$path = rawurldecode(explode('?', $_SERVER['REQUEST_URI'])[0]);
$path .= str_ends_with($path, '/') ? 'index.php' : '';
if (str_contains($path, '..') || !is_file(ABSPATH . $path)) {
    $path = '/index.php';
}
if (!str_ends_with($path, '.php')) {
    return false;
}
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = $path;
$_SERVER['SCRIPT_FILENAME'] = $_SERVER['DOCUMENT_ROOT'] . $path;
unset($_SERVER['PATH_INFO'], $path);
chdir(dirname($_SERVER['SCRIPT_FILENAME']));
require $_SERVER['SCRIPT_FILENAME'];
