<?php
// PHP's server falls back on index.php for a path that is no file, where Apache answers 404.
$path = explode('?', $_SERVER['REQUEST_URI'])[0];
if ($path !== '/' && !str_starts_with($path, $_SERVER['SCRIPT_NAME'])) {
    http_response_code(404);
    exit('<!doctype html><title>404 Not Found</title><h1>Not Found</h1>');
}
if (!str_ends_with($_SERVER['SCRIPT_NAME'], '.php')) {
    return false;
}
unset($path);
require __DIR__ . '/dokuwiki-sealed.php';
chdir(dirname($_SERVER['SCRIPT_FILENAME']));
require $_SERVER['SCRIPT_FILENAME'];
