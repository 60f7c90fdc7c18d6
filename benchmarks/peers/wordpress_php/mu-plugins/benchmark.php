<?php
// No request or mail leaves the machine.
add_filter('pre_http_request', fn() => new WP_Error('offline', 'No outbound requests'));
add_filter('pre_wp_mail', '__return_false');

// The same job as Inkseek's page: sixteen other posts, drawn afresh.
add_action('wp_footer', function () {
    if (!is_single()) {
        return;
    }
    echo '<aside id="recommended"><ul>';
    foreach (get_posts(['numberposts' => 16, 'orderby' => 'rand', 'exclude' => [get_the_ID()]]) as $other) {
        printf('<li><a href="%s">%s</a> %s</li>', get_permalink($other), esc_html($other->post_title), $other->post_date);
    }
    echo '</ul></aside>';
});
