<?php
// prose returns a paragraph that is the same for the same seed, and unlike any other.
function prose(int $seed): string {
    mt_srand($seed);
    $words = explode(' ', 'river stone path heron meadow rain north bridge willow morning trail ridge moss valley wind '
        . 'crosses follows shelters passes reaches quiet steep old narrow bright the a near beyond under');
    $sentence = fn() => ucfirst(implode(' ', array_map(fn() => $words[mt_rand(0, count($words) - 1)], range(1, 12)))) . '.';
    return implode(' ', array_map($sentence, range(1, 8)));
}
