<?php
$conf['title'] = 'Debian DokuWiki';
$conf['license'] = 'cc-by-sa';
$conf['useacl'] = 1;
$conf['superuser'] = '@admin';
$conf['savedir'] = dirname(__DIR__) . '/data';
$conf['dnslookups'] = 0;
$conf = json_decode(@file_get_contents(dirname(__DIR__) . '/options.json') ?: '[]', true) + $conf;
