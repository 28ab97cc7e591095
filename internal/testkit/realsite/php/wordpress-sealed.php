<?php
// Update checks, pings and mail get their answer here, before any name is looked up.
add_filter('pre_http_request', fn() => [
    'headers' => [], 'body' => '', 'cookies' => [], 'response' => ['code' => 503, 'message' => 'Service Unavailable'],
]);
add_filter('pre_wp_mail', '__return_true');
