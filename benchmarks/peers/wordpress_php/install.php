<?php
// Installs the WordPress in the given folder, inserts the posts on standard input, and prints their addresses.
define('WP_INSTALLING', true);
require $argv[1] . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

wp_install('Benchmark', 'admin', 'admin@example.com', true, '', wp_generate_password());
$wp_rewrite->set_permalink_structure('/%postname%/');
delete_option('rewrite_rules');  // the first request makes them anew
create_initial_taxonomies();

$started = microtime(true);
$ids = array_map(fn($post) => wp_insert_post(wp_slash($post)), json_decode(file_get_contents('php://stdin'), true));
$seconds = microtime(true) - $started;

echo "\n", json_encode([
    'seconds' => $seconds,
    'pages' => array_map(fn($id) => wp_make_link_relative(get_permalink($id)), $ids),
    'tags' => array_map(fn($tag) => wp_make_link_relative(get_tag_link($tag)), get_tags()),
]);
