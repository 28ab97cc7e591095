<?php
define('DOKU_CONF', dirname(__DIR__) . '/conf/');

// The page on syntax shows another site's feed. PHP's own function is disabled, and this one takes its place.
function fsockopen(string $host, int $port, &$code, &$message) {
    [$code, $message] = [111, 'no other host can be reached'];
    return false;
}
