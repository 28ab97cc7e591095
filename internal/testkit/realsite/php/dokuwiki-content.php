<?php
require __DIR__ . '/prose.php';
$list = '';
for ($n = 1; $n <= $argv[1]; $n++) {
    $id = ['rivers', 'hills', 'coast'][$n % 3] . ":walk$n";
    $list .= "  * [[$id|Walk number $n]]\n";
    // A revision is named by its second, so saving several in a row would wait for the clock.
    for ($revision = 1; $revision <= 4; $revision++) {
        $time = strtotime("2024-01-01 +$n weeks +$revision hours");
        io_writeWikiPage(wikiFN($id), "====== Walk number $n ======\n\n" . prose(10 * $n + $revision) . "\n", $id);
        touch(wikiFN($id), $time);
        clearstatcache();
        saveOldRevision($id);
        addLogEntry($time, $id, $revision == 1 ? DOKU_CHANGE_TYPE_CREATE : DOKU_CHANGE_TYPE_EDIT, "Draft $revision");
    }
}
saveWikiText('start', rawWiki('start') . "\n$list", '');
