<?php
require __DIR__ . '/prose.php';
require_once ABSPATH . 'wp-admin/includes/taxonomy.php';
$categories = array_map('wp_create_category', ['Rivers', 'Hills', 'Coast']);
for ($n = 1; $n <= $argv[1]; $n++) {
    $post = wp_insert_post([
        'post_title' => "Walk number $n", 'post_content' => '<p>' . prose($n) . '</p>', 'post_status' => 'publish', 'post_author' => 1,
        'post_date' => date('Y-m-d 09:00:00', strtotime("2024-01-01 +$n weeks")),
        'post_category' => [$categories[$n % 3]], 'tags_input' => [['short', 'long'][$n % 2]],
    ]);
    $parent = 0;
    foreach (['Which way did you start?', 'From the bridge.', 'Thank you.'] as $i => $text) {
        $parent = wp_insert_comment([
            'comment_post_ID' => $post, 'comment_parent' => $parent, 'comment_author' => 'Reader ' . ($i % 2 + 1), 'comment_content' => $text,
        ]);
    }
}
