"""Times Protego on a set of cases and counts its right answers: matcher.py CASES."""

import base64
import gzip
import json
import sys
from time import perf_counter_ns

from protego import Protego

files = checks = agreed = parse_ns = check_ns = 0
with gzip.open(sys.argv[1]) as lines:
    for line in lines:
        case = json.loads(line)
        text = base64.b64decode(case["robots_base64"]).decode("utf-8", "ignore")  # as Scrapy decodes it
        start = perf_counter_ns()
        robots = Protego.parse(text)
        parse_ns += perf_counter_ns() - start
        files += 1
        for agent, want in case["agents"].items():
            start = perf_counter_ns()
            got = [robots.can_fetch(url, agent) for url in case["urls"]]
            check_ns += perf_counter_ns() - start
            checks += len(got)
            agreed += sum(allowed == (letter == "A") for allowed, letter in zip(got, want["verdicts"]))

print(json.dumps({"ParseNs": parse_ns / files, "CheckNs": check_ns / checks, "Checks": checks, "Agreed": agreed}))
